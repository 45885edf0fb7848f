package main

import (
	"fmt"
	"gpu"
)

const each = 8 // outputs for a thread

// coRank returns how many of the first k outputs come from a.
func coRank(k int, a, b [][2]int32) int {
	// TODO: this is right, but the last thread walks through both lists.
	i, j := 0, 0
	for i+j < k {
		if j == len(b) || i < len(a) && a[i][0] <= b[j][0] {
			i++
		} else {
			j++
		}
	}
	return i
}

// merge stores in out the pairs of a and b, which are sorted by their first number. Of equal keys, those of a go first.
// It runs with at least one thread for every each elements of out.
func merge(out, a, b [][2]int32) {
	first := gpu.GlobalIdx().X * each
	if first >= len(out) {
		return
	}
	i := coRank(first, a, b)
	j := first - i
	for k := first; k < min(first+each, len(out)); k++ {
		if j == len(b) || i < len(a) && a[i][0] <= b[j][0] {
			out[k] = a[i]
			i++
		} else {
			out[k] = b[j]
			j++
		}
	}
}

// main is yours to play with: gpurepl run kernel.go. The check does not call it.
func main() {
	a := [][2]int32{{1, 100}, {4, 101}, {4, 102}, {8, 103}, {9, 104}, {12, 105}}
	b := [][2]int32{{2, 200}, {4, 201}, {7, 202}, {11, 203}}
	out := make([][2]int32, len(a)+len(b))
	gpu.Launch(merge, gpu.Grid(1).Block(2), out, a, b)
	fmt.Println(out)
}
