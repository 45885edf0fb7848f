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
	limit, offsets := scratch[threshold](t, 1), scratch[int](t, 2*strips)
	t.Clear(core(limit))
	for range sizeOf[T]() {
		t.Launch(findDigit[T], countingBlocks(n/8), limit, a, k)
	}
	t.Launch(countTop[T], parts(strips, warps), offsets, limit, a)
	scan(t, offsets, offsets, 0, plain(add[int]), exclusive)
	t.Launch(gatherTop[T], parts(strips, warps), values, indices, offsets, limit, a)
	sortByKey(t, values, indices, true)
	return values, indices
}

// TopK is a radix select. It finds the rank of the k-th largest element digit by digit from the top,
// gathers the elements above it and the first of those equal to it, and sorts them.

// A threshold starts as zeros.
type threshold struct {
	rank     uint64 // its digits so far
	found    uint32 // how many those are
	above    int    // how many elements are known to be greater
	counts   [digits]int
	finished uint32 // blocks
}

// findDigit counts the next digit of the elements that agree with the threshold so far. The last block picks one.
func findDigit[T gpu.Real](limit []threshold, a []T, k int) {
	l, own, thread := &limit[0], gpu.Shared[[digits]uint32](), gpu.ThreadIdx().X
	sofar, above, place := l.rank, l.above, (sizeOf[T]()-1-int(l.found))&7
	known := ^uint64(0) << (8*place + 8)
	own[thread] = 0
	gpu.SyncThreads()
	sweep(len(a), func(i int) T { return a[i] }, func(v T) {
		if rank(v)&known == sofar {
			gpu.AtomicAdd(&own[digitOf(v, place)], 1)
		}
	})
	gpu.SyncThreads()
	if own[thread] != 0 {
		gpu.AtomicAdd(&l.counts[thread], int(own[thread]))
	}
	if !finishesLast(&l.finished) {
		return
	}
	digit := digits - 1 - thread
	count := gpu.AtomicExch(&l.counts[digit], 0)
	above += BlockScan(count, add[int]) - count
	if above < k && k <= above+count {
		l.rank, l.above = sofar|uint64(digit)<<(8*place), above
		l.found++
		l.finished = 0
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

// countTop counts each strip's elements above the threshold, and in the second half of counts those at it.
// One scan then gives both their places.
func countTop[T gpu.Real](counts []int, limit []threshold, a []T) {
	strip, strips, least := warpNumber(), len(counts)/2, limit[0].rank
	var own [markRows]T
	var above, equal int32
	eachOfStrip(markRows, 1, strip*markStrip, len(a), func(row, i int) { own[row] = a[i] })
	eachOfStrip(markRows, 1, strip*markStrip, len(a), func(row, _ int) {
		if rank(own[row]) > least {
			above++
		}
		if rank(own[row]) == least {
			equal++
		}
	})
	both := WarpScan(above<<16|equal, add[int32]) // one scan serves two small counts
	if gpu.LaneID() == lanes-1 && strip < strips {
		counts[strip], counts[strips+strip] = int(both>>16), int(both&0xffff)
	}
}

func gatherTop[T gpu.Real](values []T, indices, offsets []int, limit []threshold, a []T) {
	strip, strips, least := warpNumber(), len(offsets)/2, limit[0].rank
	if strip >= strips {
		return
	}
	above, equal := offsets[strip], offsets[strips+strip]
	noneEqual := equal >= len(values) || strip+1 < strips && equal == offsets[strips+strip+1]
	if above == offsets[strip+1] && noneEqual {
		return
	}
	for row := range markRows {
		gpu.Unroll(1)
		i := strip*markStrip + row*lanes + gpu.LaneID()
		v := a[min(i, len(a)-1)]
		put := func(chosen bool, offset int) (next int) {
			word := gpu.Ballot(chosen)
			if to := offset + lanesBefore(word); chosen && to < len(values) {
				values[to], indices[to] = v, i
			}
			return offset + bits.OnesCount32(word)
		}
		above, equal = put(i < len(a) && rank(v) > least, above), put(i < len(a) && rank(v) == least, equal)
	}
}
