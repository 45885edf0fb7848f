package main

import (
	"fmt"
	"gpu"
)

const (
	tile = 8 // a block is tile x tile threads
	span = 3 // a filter has span x span weights for each channel
)

// layer stores in out a map for each image of in and each filter of weights. An image has channels planes of rows x cols.
// X and Y of the grid cover one map, and Z is image*filters + filter.
func layer(out, in, weights []float32, filters, channels, rows, cols int) {
	image, filter := gpu.BlockIdx().Z/filters, gpu.BlockIdx().Z%filters
	row, col := gpu.GlobalIdx().Y, gpu.GlobalIdx().X
	outRows, outCols := rows-span+1, cols-span+1
	var sum float32
	// TODO: this has only channel 0, and fetches each input nine times.
	if row < outRows && col < outCols {
		for y := range span {
			for x := range span {
				sum += in[(image*channels*rows+row+y)*cols+col+x] * weights[(filter*channels*span+y)*span+x]
			}
		}
		out[((image*filters+filter)*outRows+row)*outCols+col] = sum
	}
}

// main is yours to play with: gpurepl run kernel.go. The check does not call it.
func main() {
	const filters, channels, rows, cols = 1, 2, 4, 4
	in, weights, out := make([]float32, channels*rows*cols), make([]float32, channels*span*span), make([]float32, 4)
	gpu.Sequence(in, 0, 1)
	gpu.Fill(weights, 1)
	gpu.Launch(layer, gpu.Grid(1, 1, filters).Block(tile, tile), out, in, weights, filters, channels, rows, cols)
	fmt.Println(out)
}
