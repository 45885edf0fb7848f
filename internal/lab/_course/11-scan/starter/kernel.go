package main

import (
	"fmt"
	"gpu"
)

const blockSize = 256

// scan stores in out the running totals of a, which start again in each block.
// It runs in blocks of blockSize, with at least one thread for each element.
func scan(out, a []float32) {
	board := gpu.Shared[[blockSize]float32]()
	t, i := gpu.ThreadIdx().X, gpu.GlobalIdx().X
	var sum float32
	if i < len(a) {
		sum = a[i]
	}
	board[t] = sum
	gpu.SyncThreads()
	// TODO: turn the board into running totals.
	if i < len(out) {
		out[i] = board[t]
	}
}

// main is yours to play with: gpurepl run kernel.go. The check does not call it.
func main() {
	a := []float32{3, 1, 4, 1, 5, 9, 2, 6}
	out := make([]float32, len(a))
	gpu.Launch(scan, gpu.Grid(1).Block(blockSize), out, a)
	fmt.Println(out)
}
