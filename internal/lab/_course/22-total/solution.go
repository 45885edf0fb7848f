package main

import "gpu"

const blockSize = 128

// blockSum returns the sum of v over the block, to every thread. All of them must call it.
func blockSum(v float32) float32 {
	board, t := gpu.Shared[[blockSize]float32](), gpu.ThreadIdx().X
	board[t] = v
	gpu.SyncThreads()
	for half := blockSize / 2; half > 0; half /= 2 {
		if t < half {
			board[t] += board[t+half]
		}
		gpu.SyncThreads()
	}
	return board[0]
}

// partialSums stores in sums[b] the sum of the elements of a that a grid-stride loop gives to block b.
func partialSums(sums, a []float32) {
	var v float32
	for i := gpu.GlobalIdx().X; i < len(a); i += gpu.GlobalDim().X {
		v += a[i]
	}
	if v = blockSum(v); gpu.ThreadIdx().X == 0 {
		sums[gpu.BlockIdx().X] = v
	}
}

// total runs on the host. It leaves the sum of a in sum[0].
func total(sum, a *gpu.Array[float32]) {
	blocks := min(blockSize, (a.Len()+blockSize-1)/blockSize)
	sums := gpu.Alloc[float32](blocks)
	gpu.Launch(partialSums, gpu.Grid(blocks).Block(blockSize), sums, a)
	gpu.Launch(partialSums, gpu.Grid(1).Block(blockSize), sum, sums)
}
