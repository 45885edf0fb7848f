package algo

import (
	"math/bits"

	"github.com/gpurepl/gpurepl/internal/gpurt"
	"github.com/gpurepl/gpurepl/stdlib/gpu"
)

// Filter waits for the device and returns the elements that keep accepts, in their order.
// keep is called once for each element.
func Filter[T any](a *gpu.Array[T], keep func(T) bool) *gpu.Array[T] {
	t := begin("algo.Filter", core(a))
	defer t.End()
	t.NeedFunc("keep", keep == nil)
	m := newMarking(t, a.Len())
	t.Launch(markElements[T], m.blocks, m.marks, m.offsets, a, keep)
	kept := result[T](t, m.count(t))
	t.Launch(gatherElements[T], m.blocks, kept, m.marks, m.offsets, a)
	return kept
}

// Where waits for the current device and returns the indices below n that keep accepts, in
// ascending order. keep is called once for each index.
func Where(n int, keep func(i int) bool) *gpu.Array[int] {
	t := begin("algo.Where")
	defer t.End()
	t.NeedCount("n", n)
	t.NeedFunc("keep", keep == nil)
	m := newMarking(t, n)
	t.Launch(markIndices, m.blocks, m.marks, m.offsets, n, keep)
	kept := result[int](t, m.count(t))
	t.Launch(gatherIndices, m.blocks, kept, m.marks, m.offsets)
	return kept
}

// A selection takes two passes, so that its result can have just the right size. The first sets a bit
// for each chosen index, and a scan of the strips' counts tells the second where each strip's go.

// Here a strip has rows of one element for each lane.
const (
	markRows  = 8
	markStrip = markRows * lanes
)

// stripMarks has a word for each row, and in it a bit for each lane.
type stripMarks [markRows]uint32

type marking struct {
	blocks  int
	marks   *gpu.Array[stripMarks]
	offsets *gpu.Array[int] // each strip's count, and after the scan its offset; one more gets the total
}

func newMarking(t *gpurt.Task, n int) *marking {
	strips := parts(n, markStrip)
	return &marking{parts(strips+1, warps), scratch[stripMarks](t, strips), scratch[int](t, strips+1)}
}

// count scans the offsets, waits, and returns the number of marks.
func (m *marking) count(t *gpurt.Task) int {
	scan(t, m.offsets, m.offsets, 0, plain(add[int]), exclusive)
	return read(t, m.offsets)
}

func markIndices(marks []stripMarks, counts []int, n int, keep func(i int) bool) {
	strip := warpNumber()
	var kept [markRows]bool
	eachOfStrip(markRows, 1, strip*markStrip, n, func(row, i int) { kept[row] = keep(i) })
	mark(marks, counts, &kept)
}

// markElements loads a lane's elements before it calls keep, whose branches would keep the loads apart.
func markElements[T any](marks []stripMarks, counts []int, a []T, keep func(T) bool) {
	start := warpNumber() * markStrip
	var own [markRows]T
	var kept [markRows]bool
	eachOfStrip(markRows, 1, start, len(a), func(row, i int) { own[row] = a[i] })
	eachOfStrip(markRows, 1, start, len(a), func(row, _ int) { kept[row] = keep(own[row]) })
	mark(marks, counts, &kept)
}

// mark stores the marks and the count of the calling warp's strip.
func mark(marks []stripMarks, counts []int, kept *[markRows]bool) {
	var words stripMarks
	count := 0
	for row := range markRows {
		words[row] = gpu.Ballot(kept[row])
		count += bits.OnesCount32(words[row])
	}
	if strip := warpNumber(); gpu.LaneID() == 0 && strip < len(counts) {
		counts[strip] = count
		if strip < len(marks) {
			marks[strip] = words
		}
	}
}

func gatherIndices(kept []int, marks []stripMarks, offsets []int) {
	if strip := warpNumber(); strip < len(marks) {
		first := strip*markStrip + gpu.LaneID()
		eachMarked(marks[strip], offsets[strip], func(row, to int) { kept[to] = first + row*lanes })
	}
}

func gatherElements[T any](kept []T, marks []stripMarks, offsets []int, a []T) {
	strip := warpNumber()
	if strip >= len(marks) {
		return
	}
	words, offset := marks[strip], offsets[strip]
	if offset == offsets[strip+1] {
		return
	}
	var own [markRows]T
	eachOfStrip(markRows, 1, strip*markStrip, len(a), func(row, i int) { own[row] = a[i] })
	eachMarked(words, offset, func(row, to int) { kept[to] = own[row] })
}

// eachMarked calls visit for each row in which the calling lane is marked, with its place in the result.
func eachMarked(words stripMarks, offset int, visit func(row, to int)) {
	for row, word := range words {
		gpu.Unroll(0)
		if word>>gpu.LaneID()&1 != 0 {
			visit(row, offset+lanesBefore(word))
		}
		offset += bits.OnesCount32(word)
	}
}
