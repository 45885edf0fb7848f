package main

import (
	"github.com/gpurepl/gpurepl/stdlib/gpu"
	"github.com/gpurepl/gpurepl/stdlib/gpu/algo"
)

type (
	half   = gpu.BFloat16
	matrix = gpu.Tensor[half]
)

type layer struct{ attentionGains, qkv, mix, feedGains, up, down matrix }

type model struct {
	embedding, finalGains, head matrix
	layers                      []layer
}

const epsilon = 1e-5

// forward returns a row of logits for each token. The state starts at zero, in each replay of a graph too.
// Each step leaves what it adds to the state in change, and the next normalize adds it.
func (m model) forward(tokens *gpu.Array[int32]) gpu.Tensor[float32] {
	length, width := tokens.Len(), m.embedding.Dim(1)
	state := gpu.NewTensor[float32](length, width)
	x, change := gpu.NewTensor[half](length, width), gpu.NewTensor[half](length, width)
	qkv, hidden := gpu.NewTensor[half](length, 3*width), gpu.NewTensor[half](length, 4*width)
	logits := gpu.NewTensor[float32](length, m.head.Dim(1))
	normalize := func(gains matrix) {
		gpu.Launch(addAndNormalize, gpu.Grid(length).Block(256), x, state, change, gains)
	}

	embedding := m.embedding
	gpu.For2(length, width, func(t, j int) { change.Put(embedding.At(int(tokens.At(t)), j), t, j) })
	for _, l := range m.layers {
		normalize(l.attentionGains)
		algo.MatMul(qkv, x, l.qkv)
		attend(x, qkv)
		algo.MatMul(change, x, l.mix)

		normalize(l.feedGains)
		algo.MatMul(hidden, x, l.up)
		gpu.For2(length, 4*width, func(t, j int) { hidden.Put(silu(hidden.At(t, j)), t, j) })
		algo.MatMul(change, hidden, l.down)
	}
	normalize(m.finalGains)
	algo.MatMul(logits, x, m.head)
	return logits
}

func silu(x half) half { return gpu.ToBFloat16(x.Float32() / (1 + gpu.FastExp(-x.Float32()))) }

// addAndNormalize adds change to the state, and sets x to the state over its root mean square. A block takes a row.
func addAndNormalize(x matrix, state gpu.Tensor[float32], change, gains matrix) {
	t, first, width := gpu.BlockIdx().X, gpu.ThreadIdx().X, state.Dim(1)
	var squares float32
	for j := first; j < width; j += gpu.BlockDim().X {
		sum := state.At(t, j) + change.At(t, j).Float32()
		state.Put(sum, t, j)
		squares += sum * sum
	}
	squares = algo.BlockReduce(squares, func(a, b float32) float32 { return a + b })
	scale := gpu.FastRsqrt(squares/float32(width) + epsilon)
	for j := first; j < width; j += gpu.BlockDim().X {
		x.Put(gpu.ToBFloat16(state.At(t, j)*scale*gains.At(0, j).Float32()), t, j)
	}
}
