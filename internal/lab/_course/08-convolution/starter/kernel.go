package main

import (
	"fmt"
	"gpu"
)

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
	// TODO: this is right, but makes 50 global reads for each pixel.
	if row < rows && col < cols {
		var sum float32
		for y := range span {
			for x := range span {
				sum += weights[y*span+x] * pixel(image, rows, cols, row+y-radius, col+x-radius)
			}
		}
		out[row*cols+col] = sum
	}
}

// main is yours to play with: gpurepl run kernel.go. The check does not call it.
func main() {
	const rows, cols = 3, 4
	image := []float32{0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0}
	weights, out := make([]float32, span*span), make([]float32, rows*cols)
	gpu.Sequence(weights, 1, 1)
	gpu.Launch(convolve, gpu.Cover(cols, rows).Block(tile, tile), out, image, weights, rows, cols)
	fmt.Println(out)
}
