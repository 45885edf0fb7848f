package main

import (
	"fmt"
	"gpu"
)

const tile = 32 // a block is tile x tile threads

// transpose stores in out, which has cols rows, the mirror image of in, which has rows rows.
// It runs with at least one thread for each element of in.
func transpose(out, in []float32, rows, cols int) {
	// TODO: this reads along rows, but writes down columns.
	if row, col := gpu.GlobalIdx().Y, gpu.GlobalIdx().X; row < rows && col < cols {
		out[col*rows+row] = in[row*cols+col]
	}
}

// main is yours to play with: gpurepl run kernel.go. The check does not call it.
func main() {
	const rows, cols = 2, 3
	in, out := []float32{1, 2, 3, 4, 5, 6}, make([]float32, rows*cols)
	gpu.Launch(transpose, gpu.Cover(cols, rows).Block(tile, tile), out, in, rows, cols)
	fmt.Println(out)
}
