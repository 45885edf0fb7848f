package main

import (
	"fmt"
	"gpu"
)

const blockSize = 64

// at returns a[i], or 0 if there is no such element.
func at(a []float32, i int) float32 {
	if i < 0 || i >= len(a) {
		return 0
	}
	return a[i]
}

// smooth stores a[i-1] + 2*a[i] + a[i+1] in out[i].
// It runs in blocks of blockSize, with at least one thread for each element.
func smooth(out, a []float32) {
	// TODO: this is right, but fetches each element three times.
	if i := gpu.GlobalIdx().X; i < len(out) {
		out[i] = at(a, i-1) + 2*a[i] + at(a, i+1)
	}
}

// main is yours to play with: gpurepl run kernel.go. The check does not call it.
func main() {
	a := []float32{1, 0, 0, 5, 0}
	out := make([]float32, len(a))
	gpu.Launch(smooth, gpu.Cover(len(a)).Block(blockSize), out, a)
	fmt.Println(out)
}
