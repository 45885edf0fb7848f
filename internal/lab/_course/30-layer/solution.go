package main

import "gpu"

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
	const side = tile + span - 1
	patch, t := gpu.Shared[[side][side]float32](), gpu.ThreadIdx()
	top, left := gpu.BlockIdx().Y*tile, gpu.BlockIdx().X*tile
	for channel := range channels {
		plane, w := in[(image*channels+channel)*rows*cols:], weights[(filter*channels+channel)*span*span:]
		for k := t.Y*tile + t.X; k < side*side; k += tile * tile {
			var v float32
			if y, x := top+k/side, left+k%side; y < rows && x < cols {
				v = plane[y*cols+x]
			}
			patch[k/side][k%side] = v
		}
		gpu.SyncThreads()
		for y := range span {
			for x := range span {
				sum += patch[t.Y+y][t.X+x] * w[y*span+x]
			}
		}
		gpu.SyncThreads() // all have finished with this channel
	}
	if row < outRows && col < outCols {
		out[((image*filters+filter)*outRows+row)*outCols+col] = sum
	}
}
