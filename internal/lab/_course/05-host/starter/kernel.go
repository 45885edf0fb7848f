package main

import (
	"fmt"
	"gpu"
)

const width, height = 16, 8 // of a block

// smear stores in dst the mean of each pixel of src and the one to its left.
func smear(dst, src []float32, rows, cols int) {
	if row, col := gpu.GlobalIdx().Y, gpu.GlobalIdx().X; row < rows && col < cols {
		dst[row*cols+col] = (src[row*cols+col] + src[row*cols+max(col-1, 0)]) / 2
	}
}

// develop runs on the host. It stores in out what image becomes when it is smeared that many times.
func develop(out, image []float32, rows, cols, times int) {
	// TODO: this smears only once, and its grid misses the edges.
	gpu.Launch(smear, gpu.Grid(cols/width, rows/height).Block(width, height), out, image, rows, cols)
}

// main is yours to play with: gpurepl run kernel.go. The check does not call it.
func main() {
	const rows, cols = 8, 20
	image, out := make([]float32, rows*cols), make([]float32, rows*cols)
	image[14] = 8
	develop(out, image, rows, cols, 3)
	fmt.Println(out[:cols])
}
