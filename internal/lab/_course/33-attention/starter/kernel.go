package main

import (
	"fmt"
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
	// TODO: this is right, but works out each score twice, and every warp fetches all keys and values.
	if row >= n {
		return
	}
	query := q[row*width+lane]
	for j := range n {
		top = max(top, scale*warpSum(query*k[j*width+lane]))
	}
	for j := range n {
		weight := gpu.FastExp(scale*warpSum(query*k[j*width+lane]) - top)
		sum += weight
		acc += weight * v[j*width+lane]
	}
	out[row*width+lane] = acc / sum
}

// main is yours to play with: gpurepl run kernel.go. The check does not call it.
func main() {
	const n = 3
	q, v, out := make([]float32, n*width), make([]float32, n*width), make([]float32, n*width)
	gpu.Random(q, 1, -1, 1)
	gpu.Sequence(v, 0, 1)
	gpu.Launch(attend, gpu.Cover(width, n).Block(width, tile), out, q, q, v, n, float32(1))
	fmt.Println(out[0], out[width], out[2*width]) // each word attends mostly to itself
}
