package algo

import (
	"math/bits"

	"github.com/gpurepl/gpurepl/stdlib/gpu"
)

// ReduceByKey waits for the device and returns, for each run of keys that are ==, its first key and
// its values combined in their order by op, which must be associative. After SortByKey that groups by key.
func ReduceByKey[K comparable, V any](
	keys *gpu.Array[K], values *gpu.Array[V], op func(a, b V) V,
) (*gpu.Array[K], *gpu.Array[V]) {
	t := begin("algo.ReduceByKey", core(keys), core(values))
	defer t.End()
	t.NeedLength("keys", keys.Len(), "values", values.Len())
	t.NeedFunc("op", op == nil)
	m := newMarking(t, keys.Len())
	t.Launch(markRunEnds[K], m.blocks, m.marks, m.offsets, keys)
	runs, strips := m.count(t), m.marks.Len()
	firsts, totals, tails := result[K](t, runs), result[V](t, runs), scratch[tail[V]](t, strips)
	t.Launch(reduceRuns[K, V], m.blocks, firsts, totals, tails, m.marks, m.offsets, keys, values, op)
	if strips > 1 {
		scan(t, tails, tails, tail[V]{}, operator[tail[V], V]{join[V], op}, exclusive)
		t.Launch(addTails[V], parts(strips, threads), totals, tails, m.offsets, op)
	}
	return firsts, totals
}

// Each strip reduces the runs that end in it, as far as they lie in it. A scan of what each strip has
// left over then gives the missing part of each strip's first run.

// A tail is what a stretch of values has after the last end of a run in it.
type tail[V any] struct {
	total V
	flags uint32
}

const (
	filled = 1 << iota // there are such values
	cut                // a run ends in the stretch
)

// join returns the tail of two stretches that follow each other. The zero tail is its identity.
// Its conditions are single tests, which compile to no branches.
func join[V any](a, b tail[V], op func(a, b V) V) tail[V] {
	if b.flags >= cut {
		a.flags = 0
	}
	if a.flags&b.flags&filled != 0 {
		b.total = op(a.total, b.total)
	}
	if b.flags == 0 {
		b.total = a.total
	}
	return tail[V]{b.total, a.flags | b.flags}
}

func markRunEnds[K comparable](marks []stripMarks, counts []int, keys []K) {
	var own, next [markRows]K
	var ends [markRows]bool
	start, last := warpNumber()*markStrip, len(keys)-1
	eachOfStrip(markRows, 1, start, len(keys), func(row, i int) { own[row], next[row] = keys[i], keys[min(i+1, last)] })
	eachOfStrip(markRows, 1, start, len(keys), func(row, i int) { ends[row] = i == last || own[row] != next[row] })
	mark(marks, counts, &ends)
}

// reduceRuns gives each lane eight neighbours, whose marks are one byte.
func reduceRuns[K, V any](
	firsts []K, totals []V, tails []tail[V], marks []stripMarks, offsets []int, keys []K, values []V, op func(a, b V) V,
) {
	strip, lane := warpNumber(), gpu.LaneID()
	start := strip * markStrip
	var own [markRows]V
	var present [markRows]uint32
	eachOfStrip(markRows, markRows, start, len(values), func(j, i int) { own[j], present[j] = values[i], filled })
	ends, run := uint32(0), 0
	if strip < len(marks) {
		ends, run = marks[strip][lane/4]>>(lane%4*8)&0xff, offsets[strip]
	}
	count := int32(bits.OnesCount32(ends))
	run += int(WarpScan(count, add[int32]) - count)

	first := start + lane*markRows
	// The first walk finds the lane's own tail. The second knows what comes before it, and stores the runs.
	walk := func(sofar tail[V], end func(i int, total V)) tail[V] {
		for j := range markRows {
			gpu.Unroll(0)
			sofar = join(sofar, tail[V]{own[j], present[j]}, op)
			if ends>>j&1 != 0 {
				end(first+j, sofar.total)
				sofar.flags = cut
			}
		}
		return sofar
	}
	through := WarpScan(walk(tail[V]{}, func(int, V) {}), operator[tail[V], V]{join[V], op}.apply)
	before := gpu.ShuffleUp(through, 1)
	switch lane {
	case 0:
		before = tail[V]{}
		if strip == 0 && len(keys) > 0 {
			firsts[0] = keys[0]
		}
	case lanes - 1:
		if strip < len(tails) {
			tails[strip] = through
		}
	}
	if ends != 0 {
		walk(before, func(i int, total V) {
			totals[run] = total
			run++
			if run < len(firsts) {
				firsts[run] = keys[i+1]
			}
		})
	}
}

func addTails[V any](totals []V, before []tail[V], offsets []int, op func(a, b V) V) {
	if strip := gpu.GlobalIdx().X; strip < len(before) && before[strip].flags&filled != 0 {
		if run := offsets[strip]; run < offsets[strip+1] {
			totals[run] = op(before[strip].total, totals[run])
		}
	}
}
