package main

import (
	"math"

	"github.com/gpurepl/gpurepl/stdlib/gpu"
	"github.com/gpurepl/gpurepl/stdlib/gpu/tiles"
)

type half = gpu.BFloat16

// A block of 256 threads takes 128 queries of one head, and goes through its keys 128 at a time.
const queries, keys, width = 128, 128, 128

// A softmax is a row's state so far: its largest score, and its sum of 2 to the power of score - peak.
type softmax struct{ peak, weight float32 }

// Each tensor's axes are the head, the position, and up to width features.
func attention(out, q, k, v gpu.Tensor[half], causal bool) {
	head, length := gpu.BlockIdx().Y, k.Dim(1)
	first := queries * (gpu.GridDim().X - 1 - gpu.BlockIdx().X) // the longest causal rows start first
	if causal {
		length = min(length, first+queries)
	}
	scale := math.Log2E * gpu.FastRsqrt(float32(q.Dim(2)))

	var sum tiles.Matrix[[queries][width]float32]
	var rows tiles.PerRow[softmax]
	for r := range sum.Rows() {
		rows.Of(r).peak = -math.MaxFloat32
	}
	own := tiles.Load[[queries][width]half](q, head, first, 0)
	allKeys := tiles.Down[[keys][width]half](k, head, 0, 0)
	allValues := tiles.Down[[keys][width]half](v, head, 0, 0)
	for key, value := range tiles.Pairs(length, allKeys, allValues) {
		var score tiles.Matrix[[queries][keys]float32]
		tiles.MulAddT(&score, own, key)
		if end := key.Row + keys; end > length || causal && end > first {
			hide(&score, length-key.Row, first-key.Row, causal)
		}
		for r := range score.Rows() {
			s := rows.Of(r)
			peak := max(s.peak, scale*score.Reduce(r, func(a, b float32) float32 { return max(a, b) }))
			fade := gpu.FastExp2(s.peak - peak)
			score.Map(r, func(_ int, x float32) float32 { return gpu.FastExp2(x*scale - peak) })
			sum.Map(r, func(_ int, x float32) float32 { return x * fade })
			s.peak, s.weight = peak, s.weight*fade+score.Reduce(r, func(a, b float32) float32 { return a + b })
		}
		tiles.MulAdd(&sum, &score, value)
	}
	for r := range sum.Rows() {
		share := 1 / rows.Of(r).weight
		sum.Map(r, func(_ int, x float32) float32 { return x * share })
	}
	tiles.Store(out, &sum, head, first, 0)
}

// hide takes out the columns from end on, and if causal those right of a diagonal.
func hide(score *tiles.Matrix[[queries][keys]float32], end, diagonal int, causal bool) {
	for r := range score.Rows() {
		visible := end
		if causal {
			visible = min(end, diagonal+r.Index+1)
		}
		score.Map(r, func(col int, x float32) float32 {
			if col >= visible {
				return float32(math.Inf(-1))
			}
			return x
		})
	}
}

func launch(out, q, k, v gpu.Tensor[half], causal bool) {
	gpu.Launch(attention, gpu.Grid((q.Dim(1)+queries-1)/queries, q.Dim(0)).Block(256), out, q, k, v, causal)
}
