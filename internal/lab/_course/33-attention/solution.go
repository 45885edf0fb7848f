package main

import (
	"gpu"
	"math"
)

const (
	width = gpu.WarpSize // of a query, a key and a value
	tile  = 8            // a block is width x tile threads
)

// warpSum returns the sum of x over the warp, to every lane. All of them must call it.
func warpSum(x float32) float32 {
	for away := gpu.WarpSize / 2; away > 0; away /= 2 {
		x += gpu.ShuffleXor(x, away)
	}
	return x
}

// attend stores in each row of out the attention of that row of q. All four matrices are n x width.
// It runs with at least one warp for each row.
func attend(out, q, k, v []float32, n int, scale float32) {
	row, lane := gpu.GlobalIdx().Y, gpu.LaneID()
	top, sum, acc := float32(-math.MaxFloat32), float32(0), float32(0)
	keys, values := gpu.Shared[[tile][width]float32](), gpu.Shared[[tile][width]float32]()
	var query float32
	if row < n {
		query = q[row*width+lane]
	}
	for first := 0; first < n; first += tile {
		if y := gpu.ThreadIdx().Y; first+y < n {
			keys[y][lane], values[y][lane] = k[(first+y)*width+lane], v[(first+y)*width+lane]
		}
		gpu.SyncThreads()
		for j := range min(tile, n-first) {
			score := scale * warpSum(query*keys[j][lane])
			larger := max(top, score)
			shrink, weight := gpu.FastExp(top-larger), gpu.FastExp(score-larger)
			sum = sum*shrink + weight
			acc = acc*shrink + weight*values[j][lane]
			top = larger
		}
		gpu.SyncThreads() // all have finished with these tiles
	}
	if row < n {
		out[row*width+lane] = acc / sum
	}
}
