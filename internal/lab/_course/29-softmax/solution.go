package main

import (
	"gpu"
	"math"
)

// softmax stores in each row of out the shares of that row of x. It runs with at least one warp for each row.
func softmax(out, x []float32, rows, cols int) {
	row, lane := gpu.GlobalIdx().Y, gpu.LaneID()
	if row >= rows {
		return // the whole warp leaves together
	}
	scores, shares := x[row*cols:][:cols], out[row*cols:][:cols]
	top, sum := float32(-math.MaxFloat32), float32(0)
	for col := lane; col < cols; col += gpu.WarpSize {
		top = max(top, scores[col])
	}
	for away := gpu.WarpSize / 2; away > 0; away /= 2 {
		top = max(top, gpu.ShuffleXor(top, away))
	}
	for col := lane; col < cols; col += gpu.WarpSize {
		sum += gpu.FastExp(scores[col] - top)
	}
	for away := gpu.WarpSize / 2; away > 0; away /= 2 {
		sum += gpu.ShuffleXor(sum, away)
	}
	for col := lane; col < cols; col += gpu.WarpSize {
		shares[col] = gpu.FastExp(scores[col]-top) / sum
	}
}
