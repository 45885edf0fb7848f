package algo

import (
	"github.com/gpurepl/gpurepl/internal/gpurt"
	"github.com/gpurepl/gpurepl/stdlib/gpu"
)

// Scan sets dst[i] to src[0] up to src[i], combined in that order by op, which must be associative.
// The arrays are equally long, and may overlap or be the same. Every run gives the same bits.
func Scan[T any](dst, src *gpu.Array[T], identity T, op func(a, b T) T) {
	checkAndScan("algo.Scan", dst, src, identity, op, inclusive)
}

// ExclusiveScan is Scan in which dst[i] leaves src[i] out, so that dst[0] is the identity.
func ExclusiveScan[T any](dst, src *gpu.Array[T], identity T, op func(a, b T) T) {
	checkAndScan("algo.ExclusiveScan", dst, src, identity, op, exclusive)
}

type scanKind bool

const inclusive, exclusive scanKind = false, true

func checkAndScan[T any](name string, dst, src *gpu.Array[T], identity T, op func(a, b T) T, kind scanKind) {
	t := begin(name, core(dst), core(src))
	defer t.End()
	t.NeedLength("the destination", dst.Len(), "the source", src.Len())
	t.NeedFunc("op", op == nil)
	scan(t, dst, typed[T](t.Apart(core(src), core(dst))), identity, plain(op), kind)
}

// A scan cuts its input into strips, one for each warp. One kernel finds each strip's total, those
// are scanned, and another kernel scans each strip from the total of all before it. That reads the
// input twice, but needs no barrier and no waiting.

func runOf[T any]() int   { return min(max(16/max(sizeOf[T](), 1), 1), 4) }
func rowsOf[T any]() int  { return min(max(64/max(sizeOf[T](), 1), 1), 4) }
func stripOf[T any]() int { return rowsOf[T]() * lanes * runOf[T]() }

// Up to maxFewTotals totals are not scanned: each warp adds up those that it needs, which saves a launch.
const maxFewTotals = 8 * lanes

// An operator is a function that is built on another. A closure would do, but a program that the
// plain go command has built cannot launch one.
type operator[T, U any] struct {
	outer func(a, b T, inner func(a, b U) U) T
	inner func(a, b U) U
}

func (o operator[T, U]) apply(a, b T) T { return o.outer(a, b, o.inner) }

func plain[T any](op func(a, b T) T) operator[T, T] { return operator[T, T]{call[T], op} }

func call[T any](a, b T, op func(a, b T) T) T { return op(a, b) }

func scan[T, U any](t *gpurt.Task, dst, src *gpu.Array[T], identity T, op operator[T, U], kind scanKind) {
	strips := parts(src.Len(), stripOf[T]())
	blocks := parts(strips, warps)
	var totals *gpu.Array[T]
	if strips > 1 {
		totals = scratch[T](t, strips)
		t.Launch(totalStrips[T, U], blocks, totals, src, identity, op)
	}
	if strips > maxFewTotals {
		scan(t, totals, totals, identity, op, exclusive)
	}
	t.Launch(scanStrips[T, U], blocks, dst, src, totals, identity, op, kind)
}

// Warps past the end go through the motions. With a way out before the shuffles, the driver would
// compile each of those twice, in case a part of the warp took it.

func totalStrips[T, U any](totals, src []T, identity T, op operator[T, U]) {
	strip, run := warpNumber(), runOf[T]()
	own := make([]T, rowsOf[T]()*run)
	loadStrip(own, run, src, strip*stripOf[T](), identity)
	total := identity
	for row := range rowsOf[T]() {
		gpu.Unroll(0)
		total = op.apply(total, totalLanes(fold(own[row*run:][:run], op.apply), op.apply))
	}
	if gpu.LaneID() == 0 && strip < len(totals) {
		totals[strip] = total
	}
}

func scanStrips[T, U any](dst, src, totals []T, identity T, op operator[T, U], kind scanKind) {
	strip, run := warpNumber(), runOf[T]()
	start := strip * stripOf[T]()
	own := make([]T, rowsOf[T]()*run)
	loadStrip(own, run, src, start, identity)
	carry := identity
	if len(totals) <= maxFewTotals {
		carry = totalFew(totals, min(strip, len(totals)), identity, op.apply)
	} else if strip < len(totals) {
		carry = totals[strip]
	}
	for row := range rowsOf[T]() {
		gpu.Unroll(0)
		carry = scanRow(own[row*run:][:run], carry, op.apply, kind)
	}
	eachOfStrip(len(own), run, start, len(dst), func(j, i int) { dst[i] = own[j] })
}

// scanRow scans the run of each lane in place, and returns the carry for the next row.
func scanRow[T any](run []T, carry T, op func(a, b T) T, kind scanKind) T {
	through := op(carry, WarpScan(fold(run, op), op))
	before := gpu.ShuffleUp(through, 1)
	if gpu.LaneID() == 0 {
		before = carry
	}
	for j, v := range run {
		gpu.Unroll(0)
		after := op(before, v)
		run[j] = after
		if kind == exclusive {
			run[j] = before
		}
		before = after
	}
	return gpu.Shuffle(through, lanes-1)
}

// totalFew gives all lanes the total of the first n elements.
func totalFew[T any](few []T, n int, total T, op func(a, b T) T) T {
	const each = maxFewTotals / lanes
	first := gpu.LaneID() * each
	for i := first; i < min(first+each, n); i++ {
		gpu.Unroll(1)
		total = op(total, few[i])
	}
	return totalLanes(total, op)
}

func totalLanes[T any](v T, op func(a, b T) T) T { return gpu.Shuffle(WarpScan(v, op), lanes-1) }

func fold[T any](run []T, op func(a, b T) T) T {
	total := run[0]
	for _, v := range run[1:] {
		gpu.Unroll(0)
		total = op(total, v)
	}
	return total
}
