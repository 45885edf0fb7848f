package main

import "gpu"

const blockSize = 64

// at returns a[i], or 0 if there is no such element.
func at(a []float32, i int) float32 {
	if i < 0 || i >= len(a) {
		return 0
	}
	return a[i]
}

// smooth stores a[i-1] + 2*a[i] + a[i+1] in out[i].
// It runs in blocks of blockSize, with at least one thread for each element.
func smooth(out, a []float32) {
	tile := gpu.Shared[[blockSize + 2]float32]()
	t, i := gpu.ThreadIdx().X, gpu.GlobalIdx().X
	tile[t+1] = at(a, i)
	if t == 0 {
		tile[0] = at(a, i-1)
	}
	if t == blockSize-1 {
		tile[t+2] = at(a, i+1)
	}
	gpu.SyncThreads()
	if i < len(out) {
		out[i] = tile[t] + 2*tile[t+1] + tile[t+2]
	}
}
