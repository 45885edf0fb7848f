package main

import (
	"math"

	"github.com/gpurepl/gpurepl/stdlib/gpu"
	"github.com/gpurepl/gpurepl/stdlib/gpu/tiles"
)

// A block takes 64 queries of one head, and goes through its keys 64 at a time.
const headWidth, step = 64, 64

// attend takes rows that each hold the queries, the keys and the values of all heads.
func attend(out, qkv matrix) {
	length, heads := out.Dim(0), out.Dim(1)/headWidth
	byHead := func(m matrix) matrix { return m.Reshape(length, -1, headWidth).Transpose(0, 1) }
	grid := gpu.Grid(heads, (length+step-1)/step).Block(128)
	gpu.Launch(causalAttention, grid, byHead(out), byHead(qkv))
}

func causalAttention(out, qkv matrix) {
	type tile = [step][headWidth]half
	head, heads := gpu.BlockIdx().X, out.Dim(0)
	first := step * (gpu.GridDim().Y - 1 - gpu.BlockIdx().Y) // the longest rows start first
	scale := math.Log2E * gpu.FastRsqrt(headWidth)

	var sum tiles.Matrix[[step][headWidth]float32]
	var peaks, weights tiles.PerRow[float32] // of the softmax so far
	for r := range sum.Rows() {
		*peaks.Of(r) = -math.MaxFloat32
	}
	queries := tiles.Load[tile](qkv, head, first, 0)
	keys, values := tiles.Down[tile](qkv, heads+head, 0, 0), tiles.Down[tile](qkv, 2*heads+head, 0, 0)
	for key, value := range tiles.Pairs(first+step, keys, values) {
		var score tiles.Matrix[[step][step]float32]
		tiles.MulAddT(&score, queries, key)
		for r := range score.Rows() {
			score.Map(r, func(col int, x float32) float32 {
				if key.Row+col > first+r.Index {
					return -math.MaxFloat32
				}
				return x * scale
			})
			peak := max(*peaks.Of(r), score.Reduce(r, func(a, b float32) float32 { return max(a, b) }))
			fade := gpu.FastExp2(*peaks.Of(r) - peak)
			score.Map(r, func(_ int, x float32) float32 { return gpu.FastExp2(x - peak) })
			sum.Map(r, func(_ int, x float32) float32 { return x * fade })
			weight := score.Reduce(r, func(a, b float32) float32 { return a + b })
			*peaks.Of(r), *weights.Of(r) = peak, *weights.Of(r)*fade+weight
		}
		tiles.MulAdd(&sum, &score, value)
	}
	for r := range sum.Rows() {
		share := 1 / *weights.Of(r)
		sum.Map(r, func(_ int, x float32) float32 { return x * share })
	}
	tiles.Store(out, &sum, head, first, 0)
}
