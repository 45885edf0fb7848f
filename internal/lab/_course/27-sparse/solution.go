package main

import "gpu"

// multiply stores in y the product of a matrix in CSR and x. It runs with at least one warp for each row.
func multiply(y []float32, starts, columns []int32, values, x []float32) {
	row, lane := gpu.GlobalIdx().Y, gpu.LaneID()
	if row >= len(y) {
		return // the whole warp leaves together
	}
	start, end := int(starts[row]), int(starts[row+1])
	var sum float32
	for k := start + lane; k < end; k += gpu.WarpSize {
		sum += values[k] * x[columns[k]]
	}
	for delta := gpu.WarpSize / 2; delta > 0; delta /= 2 {
		sum += gpu.ShuffleDown(sum, delta)
	}
	if lane == 0 {
		y[row] = sum
	}
}
