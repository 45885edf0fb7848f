package main

import "gpu"

const halo = 32

// windows stores in out[i] the sum of a[i] and the halo elements after it. Its tile must have a cell for
// each thread of the block, and halo more.
func windows(out, a []float32) {
	tile := gpu.DynamicShared[float32]()
	t, size := gpu.ThreadIdx().X, gpu.BlockDim().X
	start := gpu.BlockIdx().X * size
	for k := t; k < size+halo; k += size {
		tile[k] = 0
		if start+k < len(a) {
			tile[k] = a[start+k]
		}
	}
	gpu.SyncThreads()
	if start+t < len(out) {
		var sum float32
		for _, v := range tile[t : t+halo+1] {
			sum += v
		}
		out[start+t] = sum
	}
}

// movingSums runs on the host, and launches windows.
func movingSums(out, a *gpu.Array[float32]) {
	const block = 256
	const sharedBytes = 4 * (block + halo)
	gpu.Launch(windows, gpu.Cover(a.Len()).Block(block).Shared(sharedBytes), out, a)
}
