package main

import (
	"fmt"
	"gpu"
)

const blockSize = 64

// fold stores in out each element of a minus its mirror image in the same block.
// It runs in blocks of blockSize, with at least one thread for each element.
func fold(out, a []float32) {
	t := gpu.ThreadIdx().X
	start := gpu.BlockIdx().X * blockSize // this block's first element
	count := min(blockSize, len(a)-start) // how many it has
	// TODO: this is right, but reads global memory twice.
	if t < count {
		out[start+t] = a[start+t] - a[start+count-1-t]
	}
}

// main is yours to play with: gpurepl run kernel.go. The check does not call it.
func main() {
	a := []float32{9, 7, 4, 1}
	out := make([]float32, len(a))
	gpu.Launch(fold, gpu.Cover(len(a)).Block(blockSize), out, a)
	fmt.Println(out)
}
