package main

import (
	"fmt"
	"gpu"
)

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

// scanBlocks stores in out the running totals of a, which start again in each block.
func scanBlocks(out, a []float32) {
	i := gpu.GlobalIdx().X
	var v float32
	if i < len(a) {
		v = a[i]
	}
	if v = blockScan(v); i < len(out) {
		out[i] = v
	}
}

// scan runs on the host. It stores in out the running totals of a.
func scan(out, a *gpu.Array[float32]) {
	blocks := (a.Len() + blockSize - 1) / blockSize
	// TODO: each block must learn the sum of all before it.
	gpu.Launch(scanBlocks, gpu.Grid(blocks).Block(blockSize), out, a)
}

// main is yours to play with: gpurepl run kernel.go. The check does not call it.
func main() {
	a, out := gpu.Alloc[float32](300), gpu.Alloc[float32](300)
	a.Fill(1)
	scan(out, a)
	fmt.Println(out)
}
