package main

import "gpu"

const blockSize = 256

// scan stores in out the running totals of a, which start again in each block.
// It runs in blocks of blockSize, with at least one thread for each element.
func scan(out, a []float32) {
	board := gpu.Shared[[blockSize]float32]()
	t, i := gpu.ThreadIdx().X, gpu.GlobalIdx().X
	var sum float32
	if i < len(a) {
		sum = a[i]
	}
	for reach := 1; reach < blockSize; reach *= 2 {
		board[t] = sum
		gpu.SyncThreads()
		if t >= reach {
			sum += board[t-reach]
		}
		gpu.SyncThreads() // all have read, so the next round may write
	}
	if i < len(out) {
		out[i] = sum
	}
}
