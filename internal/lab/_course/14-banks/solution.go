package main

import "gpu"

const tile = 32 // a block is tile x tile threads

// transpose stores in out, which has cols rows, the mirror image of in, which has rows rows.
// It runs with at least one thread for each element of in.
func transpose(out, in []float32, rows, cols int) {
	board := gpu.Shared[[tile][tile + 1]float32]() // the spare column moves each row on by one bank
	t := gpu.ThreadIdx()
	top, left := gpu.BlockIdx().Y*tile, gpu.BlockIdx().X*tile
	if top+t.Y < rows && left+t.X < cols {
		board[t.Y][t.X] = in[(top+t.Y)*cols+left+t.X]
	}
	gpu.SyncThreads()
	if left+t.Y < cols && top+t.X < rows {
		out[(left+t.Y)*rows+top+t.X] = board[t.X][t.Y]
	}
}
