package main

import "gpu"

// rowSums stores in sums[row] the sum of that row of m. It runs with at least one warp for each row.
func rowSums(sums, m []float32, cols int) {
	row, lane := gpu.GlobalIdx().Y, gpu.LaneID()
	if row >= len(sums) {
		return // the whole warp leaves together
	}
	var sum float32
	for col := lane; col < cols; col += gpu.WarpSize {
		sum += m[row*cols+col]
	}
	for delta := gpu.WarpSize / 2; delta > 0; delta /= 2 {
		sum += gpu.ShuffleDown(sum, delta)
	}
	if lane == 0 {
		sums[row] = sum
	}
}
