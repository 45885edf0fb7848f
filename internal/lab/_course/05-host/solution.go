package main

import "gpu"

const width, height = 16, 8 // of a block

// smear stores in dst the mean of each pixel of src and the one to its left.
func smear(dst, src []float32, rows, cols int) {
	if row, col := gpu.GlobalIdx().Y, gpu.GlobalIdx().X; row < rows && col < cols {
		dst[row*cols+col] = (src[row*cols+col] + src[row*cols+max(col-1, 0)]) / 2
	}
}

// develop runs on the host. It stores in out what image becomes when it is smeared that many times.
func develop(out, image []float32, rows, cols, times int) {
	src, dst := gpu.ToDevice(image), gpu.Alloc[float32](len(image))
	defer src.Free()
	defer dst.Free()
	grid := gpu.Grid((cols+width-1)/width, (rows+height-1)/height).Block(width, height)
	for range times {
		gpu.Launch(smear, grid, dst, src, rows, cols)
		src, dst = dst, src
	}
	src.CopyTo(out)
}
