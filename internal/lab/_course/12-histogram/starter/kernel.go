package main

import (
	"fmt"
	"gpu"
)

const candidates = 16

// tally adds to bins[v] how often v occurs in votes. Its blocks have more threads than there are
// candidates, but there may be far fewer threads than votes.
func tally(bins, votes []int32) {
	// TODO: this loses votes.
	for i := gpu.GlobalIdx().X; i < len(votes); i += gpu.GlobalDim().X {
		bins[votes[i]]++
	}
}

// main is yours to play with: gpurepl run kernel.go. The check does not call it.
func main() {
	votes, bins := []int32{3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5}, make([]int32, candidates)
	gpu.Launch(tally, gpu.Grid(2).Block(32), bins, votes)
	fmt.Println(bins)
}
