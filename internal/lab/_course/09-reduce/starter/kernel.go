package main

import (
	"fmt"
	"gpu"
)

const blockSize = 128

// blockSums stores in sums[b] the sum of block b's elements of a.
// It runs in blocks of blockSize, with at least one thread for each element.
func blockSums(sums, a []float32) {
	t, i := gpu.ThreadIdx().X, gpu.GlobalIdx().X
	// TODO: this is right, but one thread does it all.
	if t == 0 {
		var sum float32
		for _, v := range a[i:min(i+blockSize, len(a))] {
			sum += v
		}
		sums[gpu.BlockIdx().X] = sum
	}
}

// main is yours to play with: gpurepl run kernel.go. The check does not call it.
func main() {
	a, sums := []float32{3, 1, 4, 1, 5, 9, 2, 6}, make([]float32, 1)
	gpu.Launch(blockSums, gpu.Grid(1).Block(blockSize), sums, a)
	fmt.Println(sums)
}
