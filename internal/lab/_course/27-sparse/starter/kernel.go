package main

import (
	"fmt"
	"gpu"
)

// multiply stores in y the product of a matrix in CSR and x. It runs with at least one warp for each row.
func multiply(y []float32, starts, columns []int32, values, x []float32) {
	row, lane := gpu.GlobalIdx().Y, gpu.LaneID()
	if row >= len(y) {
		return // the whole warp leaves together
	}
	start, end := int(starts[row]), int(starts[row+1])
	var sum float32
	// TODO: this is right, but 31 lanes only watch.
	if lane == 0 {
		for k := start; k < end; k++ {
			sum += values[k] * x[columns[k]]
		}
		y[row] = sum
	}
}

// main is yours to play with: gpurepl run kernel.go. The check does not call it.
func main() {
	starts, columns := []int32{0, 2, 2, 5, 6}, []int32{0, 2, 1, 2, 3, 0}
	values, x, y := []float32{3, 1, 2, 4, 1, 5}, []float32{1, 10, 100, 1000}, make([]float32, 4)
	gpu.Launch(multiply, gpu.Cover(gpu.WarpSize, len(y)).Block(gpu.WarpSize, 4), y, starts, columns, values, x)
	fmt.Println(y)
}
