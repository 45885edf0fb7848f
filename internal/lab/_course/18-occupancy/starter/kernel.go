package main

import (
	"fmt"
	"gpu"
)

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
	// TODO: this is right, but leaves most of each multiprocessor empty.
	const block, sharedBytes = 32, 40 << 10
	gpu.Launch(windows, gpu.Cover(a.Len()).Block(block).Shared(sharedBytes), out, a)
}

// main is yours to play with: gpurepl run kernel.go. The check does not call it.
func main() {
	a, out := gpu.Alloc[float32](1000), gpu.Alloc[float32](1000)
	a.Fill(1)
	movingSums(out, a)
	fmt.Println(out)
}
