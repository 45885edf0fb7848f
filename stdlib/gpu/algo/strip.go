package algo

import (
	"math/bits"

	"github.com/gpurepl/gpurepl/stdlib/gpu"
)

// A strip is the part of an array that one warp holds in its registers. It has rows, and in each row a
// lane has one run of neighbours. So the warp's accesses coalesce, and a run of 16 bytes is one wide access.
// These are the lanes of the elements, with runs of four:
//
//	row 0:  0 0 0 0  1 1 1 1  ...  31 31 31 31
//	row 1:  0 0 0 0  1 1 1 1  ...

// warpNumber returns the calling warp's number in the launch.
func warpNumber() int { return gpu.GlobalIdx().X / lanes }

// lanesBefore counts the lanes of a set that come before the caller's.
func lanesBefore(set uint32) int { return bits.OnesCount32(set & (1<<gpu.LaneID() - 1)) }

// loadStrip fills own with the calling lane's elements of a strip, and with pad past the end of src.
func loadStrip[T any](own []T, run int, src []T, start int, pad T) {
	for j := range own {
		gpu.Unroll(0)
		own[j] = pad
	}
	eachOfStrip(len(own), run, start, len(src), func(j, i int) { own[j] = src[i] })
}

// eachOfStrip calls visit for those of the lane's count elements that lie below n: j counts them, and
// i is their index. A whole strip has code of its own, in which no branch keeps the accesses apart.
func eachOfStrip(count, run, start, n int, visit func(j, i int)) {
	first := start + gpu.ThreadIdx().X%lanes*run
	offset := func(j int) int { return j/run*lanes*run + j%run }
	if first+offset(count-1) < n {
		for j := range count {
			gpu.Unroll(0)
			visit(j, first+offset(j))
		}
		return
	}
	for j := range count {
		gpu.Unroll(0)
		if i := first + offset(j); i < n {
			visit(j, i)
		}
	}
}
