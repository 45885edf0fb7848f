package main

import "gpu"

const blockSize = 64

// fold stores in out each element of a minus its mirror image in the same block.
// It runs in blocks of blockSize, with at least one thread for each element.
func fold(out, a []float32) {
	t := gpu.ThreadIdx().X
	start := gpu.BlockIdx().X * blockSize // this block's first element
	count := min(blockSize, len(a)-start) // how many it has
	board := gpu.Shared[[blockSize]float32]()
	if t < count {
		board[t] = a[start+t]
	}
	gpu.SyncThreads()
	if t < count {
		out[start+t] = board[t] - board[count-1-t]
	}
}
