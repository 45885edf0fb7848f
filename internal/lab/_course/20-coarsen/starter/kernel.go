package main

import (
	"fmt"
	"gpu"
)

const (
	blockSize = 64
	each      = 4 // points for a thread
)

// pull stores in out[i] the sum of mass[j] * (place[j] - points[i]) over all j.
// A block has blockSize threads, and blockSize*each points.
func pull(out, points, place, mass []float32) {
	first := gpu.BlockIdx().X*blockSize*each + gpu.ThreadIdx().X
	// TODO: this is right, but reads all the stars again for each point.
	for k := range each {
		if i := first + k*blockSize; i < len(out) {
			var sum float32
			x := points[i]
			for j := range mass {
				sum += mass[j] * (place[j] - x)
			}
			out[i] = sum
		}
	}
}

// main is yours to play with: gpurepl run kernel.go. The check does not call it.
func main() {
	points, out := []float32{0, 5, 10}, make([]float32, 3)
	gpu.Launch(pull, gpu.Grid(1).Block(blockSize), out, points, []float32{0, 10}, []float32{1, 1})
	fmt.Println(out)
}
