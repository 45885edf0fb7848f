package algo

import (
	"math/bits"

	"github.com/gpurepl/gpurepl/stdlib/gpu"
)

// TopK returns the k largest elements of a in the order of cmp.Compare, and their indices. The largest
// comes first, and of equal ones the earlier. k is at most the length of a.
func TopK[T gpu.Real](a *gpu.Array[T], k int) (values *gpu.Array[T], indices *gpu.Array[int]) {
	t := begin("algo.TopK", core(a))
	defer t.End()
	n := a.Len()
	if k < 0 || k > n {
		t.Failf("k is %d, and must be from 0 to the length %d", k, n)
	}
	values, indices = result[T](t, k), result[int](t, k)
	if k == 0 {
		return values, indices
	}
	strips := parts(n, markStrip)
	limit, tallies := scratch[threshold](t, 1), scratch[tally](t, strips+1)
	t.Clear(core(limit))
	for place := sizeOf[T]() - 1; place >= 0; place-- {
		t.Launch(findDigit[T], countingBlocks(n/8), limit, a, k, place)
	}
	t.Launch(tallyStrips[T], parts(strips+1, warps), tallies, limit, a)
	scan(t, tallies, tallies, tally{}, plain(addTallies), exclusive)
	t.Launch(gatherTop[T], parts(strips, warps), values, indices, tallies, limit, a)
	sortByKey(t, values, indices, true)
	return values, indices
}

// TopK is a radix select. It finds the rank of the k-th largest element digit by digit from the top,
// gathers the elements above it and the first of those equal to it, and sorts them.

// A threshold starts as zeros.
type threshold struct {
	rank     uint64 // its digits so far
	above    int    // how many elements are known to be greater
	counts   [8][digits]int
	finished [8]uint32 // blocks, by place
}

// findDigit counts the digits at a place, of the elements that agree with the threshold above it.
func findDigit[T gpu.Real](limit []threshold, a []T, k, place int) {
	l, own, thread := &limit[0], gpu.Shared[[digits]uint32](), gpu.ThreadIdx().X
	sofar, above, known := l.rank, l.above, ^uint64(0)<<(8*place+8)
	own[thread] = 0
	gpu.SyncThreads()
	sweep(len(a), func(i int) T { return a[i] }, func(v T) {
		if rank(v)&known == sofar {
			gpu.AtomicAdd(&own[digitOf(v, place)], 1)
		}
	})
	gpu.SyncThreads()
	counts := &l.counts[place]
	if own[thread] != 0 {
		gpu.AtomicAdd(&counts[thread], int(own[thread]))
	}
	if !finishesLast(&l.finished[place]) {
		return
	}
	digit := digits - 1 - thread
	count := gpu.AtomicLoad(&counts[digit])
	if above += BlockScan(count, add[int]) - count; above < k && k <= above+count {
		l.rank, l.above = sofar|uint64(digit)<<(8*place), above
	}
}

// finishesLast reports whether the calling block is the last to get here. That one sees what all have written.
func finishesLast(finished *uint32) bool {
	last := gpu.Shared[bool]()
	gpu.SyncThreads()
	if gpu.ThreadIdx().X == 0 {
		gpu.ThreadFence()
		*last = int(gpu.AtomicAdd(finished, 1)) == gpu.GridDim().X-1
		gpu.ThreadFence()
	}
	gpu.SyncThreads()
	return *last
}

// A tally counts elements by how they compare with the threshold.
type tally struct{ above, equal int }

func addTallies(a, b tally) tally { return tally{a.above + b.above, a.equal + b.equal} }

// compareStrip loads the calling warp's strip, and marks the elements above and at a rank.
func compareStrip[T gpu.Real](a []T, limit uint64) (own [markRows]T, above, equal stripMarks) {
	start := warpNumber() * markStrip
	eachOfStrip(markRows, 1, start, len(a), func(row, i int) { own[row] = a[i] })
	for row, v := range own {
		gpu.Unroll(0)
		inside := start+row*lanes+gpu.LaneID() < len(a)
		above[row], equal[row] = gpu.Ballot(inside && rank(v) > limit), gpu.Ballot(inside && rank(v) == limit)
	}
	return own, above, equal
}

func tallyStrips[T gpu.Real](tallies []tally, limit []threshold, a []T) {
	_, above, equal := compareStrip(a, limit[0].rank)
	if strip := warpNumber(); gpu.LaneID() == 0 && strip < len(tallies) {
		var sum tally
		for row := range markRows {
			sum = addTallies(sum, tally{bits.OnesCount32(above[row]), bits.OnesCount32(equal[row])})
		}
		tallies[strip] = sum
	}
}

func gatherTop[T gpu.Real](values []T, indices []int, before []tally, limit []threshold, a []T) {
	strip := warpNumber()
	if strip+1 >= len(before) {
		return
	}
	from, to, allAbove := before[strip], before[strip+1], limit[0].above
	if from.above == to.above && (from.equal == to.equal || allAbove+from.equal >= len(values)) {
		return
	}
	own, above, equal := compareStrip(a, limit[0].rank)
	put := func(row, to int) {
		if to < len(values) {
			values[to], indices[to] = own[row], strip*markStrip+row*lanes+gpu.LaneID()
		}
	}
	eachMarked(above, from.above, put)
	eachMarked(equal, allAbove+from.equal, put)
}
