package opt

import (
	"math"

	"github.com/gpurepl/gpurepl/internal/compiler/ir"
)

// maxSolvedHeight bounds the work: each loop walks the loops inside it about four times.
const maxSolvedHeight, maxRounds = 3, 3

// solve returns ranges for the phis of a loop's header. It guesses, widens the guess until an
// iteration keeps to it, and then takes what that iteration gave.
func (p *Prover) solve(l *ir.Loop) []Interval {
	phis := l.Header.Phis
	guess, found := make([]Interval, len(phis)), make([]Interval, len(phis))
	widened := make([]bool, len(phis))
	for i, phi := range phis {
		guess[i] = p.entering(phi)
		if l.Height > maxSolvedHeight || !phi.Type.IsInt() {
			guess[i] = Anything(phi.Type)
		}
	}
	if l.Height > maxSolvedHeight {
		return guess
	}
	for round, stable := 0, false; !stable; round++ {
		p.walkFrom(l.Header, guess, l)
		stable = true
		for i, phi := range phis {
			found[i] = p.entering(phi)
			for _, r := range p.incoming[phi.ID] {
				found[i] = found[i].join(r)
			}
			if !phi.Type.IsInt() {
				found[i] = guess[i]
			} else if !found[i].within(guess[i]) {
				stable = false
				guess[i] = widen(guess[i], found[i], phi.Type, widened[i])
				widened[i] = true
			}
		}
		// Values that pass growth on from one to the next would take a round each.
		if round == maxRounds && !stable {
			for i, phi := range phis {
				guess[i] = Anything(phi.Type)
			}
		}
	}
	p.boundFollowers(l, found)
	return found
}

// widen first stops halfway to the type's limit, where adding a step does not wrap yet.
func widen(old, grown Interval, t ir.Type, again bool) Interval {
	all := Anything(t)
	if again {
		return all
	}
	if grown.Lo < old.Lo {
		old.Lo = min(grown.Lo, all.Lo/2)
	}
	if grown.Hi > old.Hi {
		old.Hi = max(grown.Hi, all.Hi/2)
	}
	return old
}

// backEdge returns the position of the header's one edge from inside its loop, or -1.
func (p *Prover) backEdge(header *ir.Block) int {
	if len(header.Preds) == 2 {
		for i, pred := range header.Preds {
			if p.nest.Dominates(header, pred) {
				return i
			}
		}
	}
	return -1
}

// strideOf returns the step of a variable that rises evenly from a known number, or 0.
// "k < n" then shows that a whole tile from k fits, when n is a multiple of the tile.
func (p *Prover) strideOf(phi *ir.Value) int64 {
	back := p.backEdge(phi.Block)
	if back < 0 {
		return 0
	}
	step := stepOf(phi, phi.Args[back])
	if step == nil || p.nest.Of(phi.Block).Contains(step.Block) {
		return 0
	}
	r, by := p.rangeOf(phi), p.rangeOf(step)
	if r.Lo < 0 || p.entering(phi) != Exactly(r.Lo) || by.Lo != by.Hi || by.Lo < 0 || by.Lo > math.MaxInt32 ||
		r.Hi > Anything(phi.Type).Hi-by.Lo {
		return 0
	}
	return by.Lo
}

// boundFollowers bounds the variables that no exit tests by the trips that a bounded one allows.
func (p *Prover) boundFollowers(l *ir.Loop, ranges []Interval) {
	back := p.backEdge(l.Header)
	if back < 0 {
		return
	}
	trips := int64(math.MaxInt64)
	for i, phi := range l.Header.Phis {
		step := stepOf(phi, phi.Args[back])
		if step == nil || step.Op != ir.Const || step.Int == 0 {
			continue
		}
		next, noWrap := corners(ranges[i], Exactly(step.Int), addExact)
		if span, exact := subExact(ranges[i].Hi, ranges[i].Lo); exact && noWrap && next.within(Anything(phi.Type)) {
			trips = min(trips, max(span/step.Int, -span/step.Int))
		}
	}
	for i, phi := range l.Header.Phis {
		if step := stepOf(phi, phi.Args[back]); step != nil && trips < math.MaxInt64 {
			total := arithmetic(ir.I64, p.ranges[step.ID], Interval{0, trips}, mulExact)
			ranges[i] = ranges[i].meet(arithmetic(phi.Type, p.entering(phi), total, addExact))
		}
	}
}

// assumeInduction handles a loop that tests at its end: if the first value and each next one are
// below a bound, so is the variable.
func (p *Prover) assumeInduction(header *ir.Block) {
	back := p.backEdge(header)
	if back < 0 {
		return
	}
	latch := header.Preds[back]
	if latch.Last().Op != ir.Branch || latch.Succs[0] != header {
		return
	}
	cond := latch.Last().Args[0]
	if cond.Op != ir.Lt || !cond.Args[0].Type.IsInt() || p.nest.Of(header).Contains(cond.Args[1].Block) {
		return
	}
	for _, phi := range header.Phis {
		if phi.Args[back] == cond.Args[0] && p.below(phi.Args[1-back], cond.Args[1], 1, 0) {
			p.assumeBelow(phi, cond.Args[1], 1)
		}
	}
}
