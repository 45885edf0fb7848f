package main

import "gpu"

const (
	tile   = 8            // a block is tile x tile threads
	radius = 2            // how far the weights reach from their centre
	span   = 2*radius + 1 // there are span x span of them
)

// pixel returns a pixel of the image, or 0 outside it.
func pixel(image []float32, rows, cols, row, col int) float32 {
	if row < 0 || row >= rows || col < 0 || col >= cols {
		return 0
	}
	return image[row*cols+col]
}

// convolve stores in out the weighted sum around each pixel. It runs with at least one thread for each.
func convolve(out, image, weights []float32, rows, cols int) {
	row, col := gpu.GlobalIdx().Y, gpu.GlobalIdx().X
	const side = tile + 2*radius
	patch, w := gpu.Shared[[side][side]float32](), gpu.Shared[[span * span]float32]()
	t := gpu.ThreadIdx()
	top, left := row-t.Y-radius, col-t.X-radius
	mover := t.Y*tile + t.X
	for k := mover; k < side*side; k += tile * tile {
		patch[k/side][k%side] = pixel(image, rows, cols, top+k/side, left+k%side)
	}
	if mover < span*span {
		w[mover] = weights[mover]
	}
	gpu.SyncThreads()
	if row < rows && col < cols {
		var sum float32
		for y := range span {
			for x := range span {
				sum += w[y*span+x] * patch[t.Y+y][t.X+x]
			}
		}
		out[row*cols+col] = sum
	}
}
