package main

import (
	"fmt"
	"gpu"
)

const tile = 32 // a block is tile x tile threads

// transpose stores in out, which has cols rows, the mirror image of in, which has rows rows.
// It runs with at least one thread for each element of in.
func transpose(out, in []float32, rows, cols int) {
	// TODO: one line of this queues at a single bank.
	board := gpu.Shared[[tile][tile]float32]()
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

// main is yours to play with: gpurepl run kernel.go. The check does not call it.
func main() {
	const rows, cols = 2, 3
	in, out := []float32{1, 2, 3, 4, 5, 6}, make([]float32, rows*cols)
	gpu.Launch(transpose, gpu.Cover(cols, rows).Block(tile, tile), out, in, rows, cols)
	fmt.Println(out)
}
