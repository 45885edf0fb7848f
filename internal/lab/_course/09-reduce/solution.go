package main

import "gpu"

const blockSize = 128

// blockSums stores in sums[b] the sum of block b's elements of a.
// It runs in blocks of blockSize, with at least one thread for each element.
func blockSums(sums, a []float32) {
	t, i := gpu.ThreadIdx().X, gpu.GlobalIdx().X
	board := gpu.Shared[[blockSize]float32]()
	var v float32
	if i < len(a) {
		v = a[i]
	}
	board[t] = v
	gpu.SyncThreads()
	for half := blockSize / 2; half > 0; half /= 2 {
		if t < half {
			board[t] += board[t+half]
		}
		gpu.SyncThreads()
	}
	if t == 0 {
		sums[gpu.BlockIdx().X] = board[0]
	}
}
