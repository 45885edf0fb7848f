package main

import (
	"fmt"
	"gpu"
)

const tile = 16 // a block is tile x tile threads

// at returns an element of a matrix, or 0 beyond its last row or column.
func at(m []float32, rows, cols, row, col int) float32 {
	if row >= rows || col >= cols {
		return 0
	}
	return m[row*cols+col]
}

// matmul stores in c the product of a and b. It runs with at least one thread for each element of c.
func matmul(c, a, b []float32, rows, inner, cols int) {
	row, col := gpu.GlobalIdx().Y, gpu.GlobalIdx().X
	var sum float32
	// TODO: this is right, but makes two global reads for each product.
	for k := range inner {
		sum += at(a, rows, inner, row, k) * at(b, inner, cols, k, col)
	}
	if row < rows && col < cols {
		c[row*cols+col] = sum
	}
}

// main is yours to play with: gpurepl run kernel.go. The check does not call it.
func main() {
	a, b, c := []float32{1, 2, 3, 4, 5, 6}, []float32{1, 0, 0, 1, 1, 1}, make([]float32, 4)
	gpu.Launch(matmul, gpu.Cover(2, 2).Block(tile, tile), c, a, b, 2, 3, 2)
	fmt.Println(c)
}
