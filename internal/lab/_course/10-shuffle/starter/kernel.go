package main

import (
	"fmt"
	"gpu"
)

// rowSums stores in sums[row] the sum of that row of m. It runs with at least one warp for each row.
func rowSums(sums, m []float32, cols int) {
	row, lane := gpu.GlobalIdx().Y, gpu.LaneID()
	if row >= len(sums) {
		return // the whole warp leaves together
	}
	var sum float32
	// TODO: this is right, but 31 lanes only watch.
	if lane == 0 {
		for col := range cols {
			sum += m[row*cols+col]
		}
		sums[row] = sum
	}
}

// main is yours to play with: gpurepl run kernel.go. The check does not call it.
func main() {
	m, sums := []float32{1, 2, 3, 10, 20, 30}, make([]float32, 2)
	gpu.Launch(rowSums, gpu.Cover(gpu.WarpSize, len(sums)).Block(gpu.WarpSize, 4), sums, m, 3)
	fmt.Println(sums)
}
