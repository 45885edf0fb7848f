package opt

import (
	"slices"

	"github.com/gpurepl/gpurepl/internal/compiler/ir"
)

// A loop is a natural loop with one way in, from a block that leads nowhere else, and one way back.
type loop struct {
	*ir.Loop
	nest             *ir.Nest
	preheader, latch *ir.Block
}

// loopsOf puts the loops of f in that form and returns them, inner ones first.
func loopsOf(f *ir.Func) []*loop {
	nest, changed := f.Loops(), false
	for _, l := range nest.Loops {
		var entries, latches []*ir.Block
		for _, p := range l.Header.Preds {
			if l.Contains(p) {
				latches = append(latches, p)
			} else {
				entries = append(entries, p)
			}
		}
		if len(entries) > 1 || len(entries[0].Succs) > 1 {
			funnel(f, l.Header, entries)
			changed = true
		}
		if len(latches) > 1 {
			funnel(f, l.Header, latches)
			changed = true
		}
	}
	if changed {
		for _, b := range f.Blocks {
			for _, phi := range b.Phis {
				removeIfTrivial(phi)
			}
		}
		f.ResolveCopies()
		nest = f.Loops()
	}
	loops := make([]*loop, len(nest.Loops))
	for i, l := range nest.Loops {
		loops[i] = &loop{l, nest, l.Header.Preds[0], l.Header.Preds[1]}
		if l.Contains(l.Header.Preds[0]) {
			loops[i].preheader, loops[i].latch = loops[i].latch, loops[i].preheader
		}
	}
	return loops
}

func (l *loop) invariant(v *ir.Value) bool { return !l.Contains(v.Block) }

// always reports whether every iteration that goes round again runs b.
func (l *loop) always(b *ir.Block) bool { return l.nest.Dominates(b, l.latch) }

func (l *loop) initial(phi *ir.Value) *ir.Value { return phi.Args[l.Header.PredIndex(l.preheader)] }

func (l *loop) next(phi *ir.Value) *ir.Value { return phi.Args[l.Header.PredIndex(l.latch)] }

func (l *loop) size() (n int) {
	for _, b := range l.Blocks {
		n += len(b.Values)
	}
	return n
}

// find returns the first of the loop's values that matches, or nil.
func (l *loop) find(match func(*ir.Value) bool) *ir.Value {
	for _, b := range l.Blocks {
		if i := slices.IndexFunc(b.Values, match); i >= 0 {
			return b.Values[i]
		}
	}
	return nil
}

func (l *loop) convergent() bool {
	return l.find(func(v *ir.Value) bool { return v.Op.IsConvergent() }) != nil
}

// An exit is a branch that may leave a loop.
type exit struct {
	branch *ir.Value
	stay   bool // the value of the condition that stays
}

func (l *loop) exits() []exit {
	var exits []exit
	for _, b := range l.Blocks {
		if len(b.Succs) == 2 && l.Contains(b.Succs[0]) != l.Contains(b.Succs[1]) {
			exits = append(exits, exit{b.Last(), l.Contains(b.Succs[0])})
		}
	}
	return exits
}

// stepOf returns s if next is phi + s, or nil.
func stepOf(phi, next *ir.Value) *ir.Value {
	if next.Op != ir.Add || !next.Type.IsInt() {
		return nil
	}
	if i := slices.Index(next.Args, phi); i >= 0 {
		return next.Args[1-i]
	}
	return nil
}

// step returns what each iteration adds to v, if that is an induction variable, or nil.
func (l *loop) step(v *ir.Value) *ir.Value {
	if v.Op != ir.Phi || v.Block != l.Header {
		return nil
	}
	if s := stepOf(v, l.next(v)); s != nil && l.invariant(s) {
		return s
	}
	return nil
}

// A counter is an induction variable that keeps a loop going while it is below a bound.
type counter struct {
	exit
	phi, step, bound *ir.Value
	inclusive        bool // it may also equal the bound
	ahead            bool // the exit tests the next iteration's value
}

func (l *loop) counter() *counter {
	for _, e := range l.exits() {
		cond := e.branch.Args[0]
		if !l.always(e.branch.Block) || cond.Op != ir.Lt && cond.Op != ir.Le {
			continue
		}
		tested, bound, inclusive := cond.Args[0], cond.Args[1], cond.Op == ir.Le
		if !e.stay {
			tested, bound, inclusive = bound, tested, !inclusive
		}
		for _, phi := range l.Header.Phis {
			step := l.step(phi)
			mayRise := step != nil && (step.Op != ir.Const || step.Int > 0)
			if mayRise && l.invariant(bound) && (tested == phi || tested == l.next(phi)) {
				return &counter{e, phi, step, bound, inclusive, tested != phi}
			}
		}
	}
	return nil
}
