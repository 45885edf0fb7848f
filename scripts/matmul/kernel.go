package main

import (
	"github.com/gpurepl/gpurepl/stdlib/gpu"
	"github.com/gpurepl/gpurepl/stdlib/gpu/tiles"
)

type half = gpu.BFloat16

// A block of 256 threads computes 128 x 256 of the result, and takes the inner axis 64 at a time.
const rows, cols, depth = 128, 256, 64

func layer(out, x, w gpu.Tensor[half], bias []float32) {
	row, col := rows*gpu.BlockIdx().X, cols*gpu.BlockIdx().Y
	inputs := tiles.Across[[rows][depth]half](x, row, 0)
	weights := tiles.Down[[depth][cols]half](w, 0, col)

	var sum tiles.Matrix[[rows][cols]float32]
	for a, b := range tiles.Pairs(x.Dim(1), inputs, weights) {
		tiles.MulAdd(&sum, a, b)
	}
	tiles.StoreFunc(out, &sum, func(_, j int, v float32) float32 { return max(v+bias[j], 0) }, row, col)
}

func launch(out, x, w gpu.Tensor[half], bias *gpu.Array[float32]) {
	grid := gpu.Grid((out.Dim(0)+rows-1)/rows, (out.Dim(1)+cols-1)/cols)
	gpu.Launch(layer, grid.Block(256), out, x, w, bias)
}
