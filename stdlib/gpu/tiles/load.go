package tiles

import (
	"iter"

	"github.com/gpurepl/gpurepl/stdlib/gpu"
)

// Load returns the tile that starts at an element of t, and waits for it. The last two indices are the
// row and the column. In a loop, [Pairs] is faster.
func Load[S, T any](t gpu.Tensor[T], index ...int) Tile[S] {
	w, r := walk[S](t, index, 0, 0), newRing(bytesOf[S](), 1)
	together()
	gpu.SyncThreads() // all have finished with the last tile
	if hardware() == groupForm && w.bulk {
		r.start()
		if wholeWarp() == 0 && elected() {
			w.copyInBulk(0, r.at, r.expect(0))
		}
		r.awaitFull(*r.taken)
		*r.taken++
	} else {
		w.copy(0, r.at)
		finishCopies()
	}
	*r.latest++
	return w.tile(0, r.at, r.latest)
}

// Pairs gives the tiles of two walks in step, until those of the first have covered a length.
// The last pair is whole too: only the tensor's end cuts a tile off.
// It fetches ahead, as far as shared memory allows, while the loop's body computes.
func Pairs[A, B, T any](length int, a Walk[A, T], b Walk[B, T]) iter.Seq2[Tile[A], Tile[B]] {
	return func(yield func(Tile[A], Tile[B]) bool) {
		stride := a.rowStep + a.colStep
		steps := (max(length, 0) + stride - 1) / stride
		f := flow[A, B, T]{a, b, newRing(bytesOf[A]()+bytesOf[B](), mostStages()), steps, yield}
		together()
		if hardware() == warpForm && f.stages > 1 {
			f.runAhead()
		} else {
			f.run()
		}
	}
}

// mostStages is where more would gain nothing.
func mostStages() int {
	return choose(hardware() == groupForm, 8, choose(hardware() == warpForm, 4, 1))
}

// A flow is one loop over Pairs. Each stage of its ring holds a tile of a, and then one of b.
type flow[A, B, T any] struct {
	a Walk[A, T]
	b Walk[B, T]
	ring
	steps int
	yield func(Tile[A], Tile[B]) bool
}

func (f flow[A, B, T]) copy(step int, to uint32) {
	f.a.copy(step, to)
	f.b.copy(step, to+uint32(bytesOf[A]()))
}

// use runs the loop's body, and reports whether it wants more.
func (f flow[A, B, T]) use(step int, at uint32) bool {
	*f.latest++
	more := f.yield(f.a.tile(step, at, f.latest), f.b.tile(step, at+uint32(bytesOf[A]()), f.latest))
	*f.latest++
	together()
	return more
}

// run has the first warp keep the ring full with bulk copies.
// Without those, all threads fetch each pair when it is due.
func (f flow[A, B, T]) run() {
	bulk, first := hardware() == groupForm && f.a.bulk && f.b.bulk, *f.taken
	// Refilling the stage before the last lets the two halves of a block drift apart, so that one
	// multiplies while the other does something else.
	lag := choose(f.stages > 2, 1, 0)
	if bulk {
		f.start()
		for step := 0; wholeWarp() == 0 && step < min(f.steps, f.stages); step++ {
			gpu.Unroll(1)
			f.refill(step, first)
		}
	}
	for step, more := 0, true; step < f.steps; step++ {
		gpu.Unroll(1)
		at := f.stage(*f.taken)
		if bulk {
			f.awaitFull(*f.taken)
		} else if more {
			gpu.SyncThreads()
			f.copy(step, at)
			finishCopies()
		}
		if more && !f.use(step, at) {
			more, f.steps = false, min(f.steps, max(step-lag, 0)+f.stages) // what is on its way must still arrive
		}
		if bulk {
			f.release(*f.taken)
			*f.taken++
			if next := step - lag + f.stages; wholeWarp() == 0 && step >= lag && next < f.steps {
				f.refill(next, first)
			}
		}
	}
	if !bulk {
		gpu.SyncThreads() // the next loop may use bulk copies
	}
}

func (f flow[A, B, T]) refill(step int, first uint32) {
	n := first + uint32(step)
	f.awaitEmpty(n)
	if elected() {
		barrier := f.expect(n)
		f.a.copyInBulk(step, f.stage(n), barrier)
		f.b.copyInBulk(step, f.stage(n)+uint32(bytesOf[A]()), barrier)
	}
}

// runAhead has all threads fetch with cp.async, one group of copies a step, and an empty one past the end.
func (f flow[A, B, T]) runAhead() {
	fetch := func(step int) {
		if step < f.steps {
			f.copy(step, f.stage(uint32(step)))
		}
		gpu.AsmDo("cp.async.commit_group;")
	}
	gpu.SyncThreads()
	for step := range f.stages - 1 {
		gpu.Unroll(1)
		fetch(step)
	}
	for step := range f.steps {
		gpu.Unroll(1)
		switch f.stages {
		case 2:
			gpu.AsmDo("cp.async.wait_group 0;")
		case 3:
			gpu.AsmDo("cp.async.wait_group 1;")
		default:
			gpu.AsmDo("cp.async.wait_group 2;")
		}
		gpu.SyncThreads()
		if f.stages == 2 {
			fetch(step + 1)
		}
		if !f.use(step, f.stage(uint32(step))) {
			break
		}
		if f.stages > 2 { // another pair is on its way, so the products need not wait for these instructions
			fetch(step + f.stages - 1)
		}
	}
	gpu.AsmDo("cp.async.wait_all;")
}
