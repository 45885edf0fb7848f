package main

import "gpu"

const blockSize = 128

// blockScan returns the sum of v over the threads of the block up to and including this one. All of them must call it.
func blockScan(v float32) float32 {
	board, t := gpu.Shared[[blockSize]float32](), gpu.ThreadIdx().X
	for reach := 1; reach < blockSize; reach *= 2 {
		board[t] = v
		gpu.SyncThreads()
		if t >= reach {
			v += board[t-reach]
		}
		gpu.SyncThreads()
	}
	return v
}

// scanBlocks stores in out the running totals of a, which start again in each block, and in totals each block's last.
func scanBlocks(out, totals, a []float32) {
	i := gpu.GlobalIdx().X
	var v float32
	if i < len(a) {
		v = a[i]
	}
	if v = blockScan(v); i < len(out) {
		out[i] = v
	}
	if gpu.ThreadIdx().X == blockSize-1 {
		totals[gpu.BlockIdx().X] = v
	}
}

func addOffsets(out, totals []float32) {
	if i, b := gpu.GlobalIdx().X, gpu.BlockIdx().X; b > 0 && i < len(out) {
		out[i] += totals[b-1]
	}
}

// scan runs on the host. It stores in out the running totals of a.
func scan(out, a *gpu.Array[float32]) {
	blocks := (a.Len() + blockSize - 1) / blockSize
	all, totals := gpu.Grid(blocks).Block(blockSize), gpu.Alloc[float32](blocks)
	gpu.Launch(scanBlocks, all, out, totals, a)
	gpu.Launch(scanBlocks, gpu.Grid(1).Block(blockSize), totals, gpu.Alloc[float32](1), totals)
	gpu.Launch(addOffsets, all, out, totals)
}
