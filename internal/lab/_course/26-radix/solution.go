package main

import "gpu"

const blockSize = 128

func mark(ones []int32, keys []uint32, bit int) {
	if i := gpu.GlobalIdx().X; i < len(keys) {
		ones[i] = int32(keys[i] >> bit & 1)
	}
}

func split(dst, keys []uint32, ones []int32, bit int) {
	i, n := gpu.GlobalIdx().X, len(keys)
	if i >= n {
		return
	}
	place := i - int(ones[i])
	if keys[i]>>bit&1 == 1 {
		place = n - int(ones[n-1]) + int(ones[i]) - 1
	}
	dst[place] = keys[i]
}

// sortKeys runs on the host. It sorts keys, which are all below 1<<width.
func sortKeys(keys *gpu.Array[uint32], width int) {
	n := keys.Len()
	all, ones := gpu.Cover(n).Block(blockSize), gpu.Alloc[int32](n)
	src, dst := keys, gpu.Alloc[uint32](n)
	for bit := range width {
		gpu.Launch(mark, all, ones, src, bit)
		runningTotals(ones)
		gpu.Launch(split, all, dst, src, ones, bit)
		src, dst = dst, src
	}
	if src != keys {
		gpu.Copy(keys, src)
	}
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
