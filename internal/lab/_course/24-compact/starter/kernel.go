package main

import (
	"fmt"
	"gpu"
)

const blockSize = 128

func grab(out, count, a []int32) {
	if i := gpu.GlobalIdx().X; i < len(a) && a[i] > 0 {
		out[gpu.AtomicAdd(&count[0], 1)] = a[i]
	}
}

// compact runs on the host. It stores the positive elements of a in out, in order, and their number in count[0].
func compact(out, count, a *gpu.Array[int32]) {
	// TODO: this keeps the right elements, but in whatever order the threads arrive.
	count.Fill(0)
	gpu.Launch(grab, gpu.Cover(a.Len()).Block(blockSize), out, count, a)
}

// The rest is the answer to the lab longscan, for integers.

// runningTotals runs on the host, and makes three launches. It replaces each element of a by the sum up to and
// including it. There may be blockSize*blockSize of them.
func runningTotals(a *gpu.Array[int32]) {
	blocks := (a.Len() + blockSize - 1) / blockSize
	all, totals := gpu.Grid(blocks).Block(blockSize), gpu.Alloc[int32](blocks)
	gpu.Launch(scanBlocks, all, a, totals)
	gpu.Launch(scanBlocks, gpu.Grid(1).Block(blockSize), totals, gpu.Alloc[int32](1))
	gpu.Launch(addOffsets, all, a, totals)
}

func scanBlocks(a, totals []int32) {
	board, t, i := gpu.Shared[[blockSize]int32](), gpu.ThreadIdx().X, gpu.GlobalIdx().X
	var v int32
	if i < len(a) {
		v = a[i]
	}
	for reach := 1; reach < blockSize; reach *= 2 {
		board[t] = v
		gpu.SyncThreads()
		if t >= reach {
			v += board[t-reach]
		}
		gpu.SyncThreads()
	}
	if i < len(a) {
		a[i] = v
	}
	if t == blockSize-1 {
		totals[gpu.BlockIdx().X] = v
	}
}

func addOffsets(a, totals []int32) {
	if i, b := gpu.GlobalIdx().X, gpu.BlockIdx().X; b > 0 && i < len(a) {
		a[i] += totals[b-1]
	}
}

// main is yours to play with: gpurepl run kernel.go. The check does not call it.
func main() {
	a := gpu.ToDevice([]int32{5, -2, 0, 7, -1, 3})
	out, count := gpu.Alloc[int32](a.Len()), gpu.Alloc[int32](1)
	compact(out, count, a)
	fmt.Println(out.ToHost()[:count.At(0)])
}
