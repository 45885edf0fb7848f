package lir

import (
	"cmp"
	"math"
	"slices"

	"github.com/gpurepl/gpurepl/internal/host/frame"
)

// A lifetime is where a value is needed. Steps number the instructions in the order of the blocks.
type lifetime struct {
	from, to int
	uses     []int    // the steps that want it in a register, without those in cold blocks
	users    []*Block // that need it at their start or, for a phi, at their end
	lastUse  int      // in the block that is being allocated, or forever if it outlives that
	inFrame  bool     // it is saved at some point
	slot     int
}

const forever = math.MaxInt

// lifetimes has those of all values by number, and what they mean for each block by index.
type lifetimes struct {
	*Func
	of          []lifetime
	liveIn      [][]*Value // without the block's phis, and without floating values
	first, last []int      // steps
}

func findLifetimes(f *Func) *lifetimes {
	n := len(f.Blocks)
	l := &lifetimes{f, make([]lifetime, f.values), make([][]*Value, n), make([]int, n), make([]int, n)}
	step := 0
	for _, b := range f.Blocks {
		l.first[b.index] = step
		for _, phi := range b.Phis {
			l.of[phi.id].from, l.of[phi.id].to = step, step
		}
		for v := range b.all {
			if v.Op != Phi {
				step++
				l.of[v.id].from, l.of[v.id].to = step, step
				for _, arg := range v.Args {
					l.use(arg, b, step, v.Op != Keep && (v.Op != Call || !arg.floating()))
				}
			}
		}
		for phi, arg := range b.phiArguments {
			l.use(arg, b, step, !arg.floating() && arg != phi)
		}
		l.last[b.index] = step
		step++
	}
	seen := make([]*Value, n)
	for _, b := range f.Blocks {
		for v := range b.all {
			l.spread(v, seen)
		}
	}
	return l
}

// phiArguments yields the phis of the block that b jumps to, with what b gives them.
func (b *Block) phiArguments(yield func(phi, arg *Value) bool) {
	if len(b.Succs) != 1 || len(b.Succs[0].Phis) == 0 {
		return
	}
	edge := slices.Index(b.Succs[0].Preds, b)
	for _, phi := range b.Succs[0].Phis {
		if !yield(phi, phi.Args[edge]) {
			return
		}
	}
}

func (l *lifetimes) use(v *Value, b *Block, step int, wantsRegister bool) {
	life := &l.of[v.id]
	if life.to = max(life.to, step); wantsRegister && !b.Cold {
		life.uses = append(life.uses, step)
	}
	if !v.floating() && v.block != b {
		life.users = append(life.users, b)
	}
}

// spread follows v back from its users to where it is made.
func (l *lifetimes) spread(v *Value, seen []*Value) {
	life := &l.of[v.id]
	if v.Op == Phi { // it is written on the way in
		for _, pred := range v.block.Preds {
			life.from, life.to = min(life.from, l.last[pred.index]), max(life.to, l.last[pred.index])
		}
	}
	for work := life.users; len(work) > 0; {
		b := work[len(work)-1]
		if work = work[:len(work)-1]; seen[b.index] == v {
			continue
		}
		seen[b.index], l.liveIn[b.index] = v, append(l.liveIn[b.index], v)
		for _, pred := range b.Preds {
			if life.to = max(life.to, l.last[pred.index]+1); pred != v.block {
				work = append(work, pred)
			}
		}
	}
}

// distance guesses how soon after step v is wanted in a register. It looks around each loop that
// the step is in, and counts leaving one as far.
func (l *lifetimes) distance(v *Value, step int, in *loop) int {
	uses := l.of[v.id].uses
	next, _ := slices.BinarySearch(uses, step)
	left := 0
	for ; in != nil; in, left = in.outer, left+leavingLoop {
		start, end := l.first[in.header.index], l.last[in.last.index]
		if next < len(uses) && uses[next] <= end {
			break
		}
		again, _ := slices.BinarySearch(uses, start)
		if again < next && (v.floating() || v.block.index < in.header.index) {
			return left + end - step + uses[again] - start
		}
	}
	if next == len(uses) {
		return forever
	}
	return left + uses[next] - step
}

const leavingLoop = 1 << 24

// layOut gives a slot to each value that is saved. Those whose lifetimes do not meet share one.
func (l *lifetimes) layOut() *frame.Layout {
	var saved []*Value
	for _, b := range l.Blocks {
		for v := range b.all {
			if l.of[v.id].inFrame {
				saved = append(saved, v)
			}
		}
	}
	slices.SortStableFunc(saved, func(a, b *Value) int { return cmp.Compare(l.of[a.id].from, l.of[b.id].from) })
	layout := &frame.Layout{Defers: l.Defers}
	var words, pointers []int // the step until which each slot is taken
	for slot := range l.pointerCells {
		pointers = append(pointers, forever)
		layout.Tenancies = append(layout.Tenancies, frame.Tenancy{Slot: slot, To: forever})
	}
	for _, v := range saved {
		life, taken := &l.of[v.id], &words
		if v.Type == Pointer {
			taken = &pointers
		}
		if life.slot = slices.IndexFunc(*taken, func(until int) bool { return until < life.from }); life.slot < 0 {
			life.slot, *taken = len(*taken), append(*taken, 0)
		}
		if (*taken)[life.slot] = life.to; v.Type == Pointer {
			layout.Tenancies = append(layout.Tenancies, frame.Tenancy{Slot: life.slot, From: life.from, To: life.to})
		}
	}
	layout.Words = uintptr(l.localBytes) + 8*uintptr(len(words)) + l.Padding&^7
	layout.Pointers = 8 * uintptr(len(pointers))
	return layout
}
