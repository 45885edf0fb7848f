package lir

import (
	"cmp"
	"slices"
)

// enterBlock decides what the registers hold at the start of the current block.
func (a *allocator) enterBlock() {
	b := a.block
	switch len(b.Preds) {
	case 0:
		return
	case 1:
		if a.state = *a.ends[b.Preds[0].index]; b.isReentry() {
			a.state = state{}
		}
		return
	}
	edge := a.bestEdge()
	before := *a.ends[b.Preds[edge].index]
	if a.state = (state{}); b.isHeader() {
		a.enterLoop(&before, edge)
	} else {
		a.enterMerge(&before, edge)
	}
	for _, phi := range b.Phis {
		if at := a.locate(phi); at.register != noRegister {
			a.hints[phi.id] = 0
			a.hint(phi, at.register)
		}
	}
	a.starts[b.index] = new(a.state)
}

// bestEdge returns the way into the block that should need no moves: a hot one with much in registers.
func (a *allocator) bestEdge() (best int) {
	highest := -1
	for i, pred := range a.block.Preds {
		end := a.ends[pred.index]
		if end == nil {
			continue
		}
		score := 0
		for _, r := range a.all {
			if end.holds[r] != nil {
				score++
			}
		}
		if !pred.Cold {
			score += len(a.all) + 1
		}
		if score > highest {
			best, highest = i, score
		}
	}
	return best
}

func (a *allocator) enterMerge(before *state, edge int) {
	b := a.block
	for _, r := range a.all {
		v := before.holds[r]
		if v == nil || !v.floating() && !slices.Contains(a.liveIn[b.index], v) || v.floating() && a.isDead(v) {
			continue
		}
		unsaved := slices.ContainsFunc(b.Preds, func(pred *Block) bool {
			end := a.ends[pred.index]
			if end == nil || pred.Cold && pred != b.Preds[edge] {
				return false
			}
			there := end.find(v, a.registersFor(v))
			return there != noRegister && end.isUnsaved(there)
		})
		a.put(r, v, unsaved)
	}
	a.seat(b.Phis, before, edge)
}

// seat gives registers to values, for as long as there are any: if it can, those that they come in.
func (a *allocator) seat(values []*Value, before *state, edge int) {
	var waiting []*Value
	for _, v := range values {
		isPhi, source := v.block == a.block, v
		if isPhi {
			source = v.Args[edge]
		}
		if r := before.find(source, a.registersFor(v)); r != noRegister && a.holds[r] == nil {
			a.put(r, v, isPhi)
		} else {
			waiting = append(waiting, v)
		}
	}
	for _, v := range waiting {
		if a.find(nil, a.registersFor(v)) != noRegister {
			a.put(a.take(v, noRegister), v, v.block == a.block)
		}
	}
}

// enterLoop loads what the loop wants soonest. All that is made before the loop is saved before it.
func (a *allocator) enterLoop(before *state, edge int) {
	b := a.block
	farthest := min(a.firstCertainCall()-a.step, leavingLoop-1)
	distance := func(v *Value) int { return a.distance(v, a.step, b.loop) }
	tooFar := func(v *Value) bool { return distance(v) > farthest }
	wanted := slices.DeleteFunc(slices.Concat(b.Phis, a.liveIn[b.index]), tooFar)
	slices.SortStableFunc(wanted, func(v, w *Value) int {
		// A phi that is in the frame costs a store as well as a load.
		return cmp.Or(compareBools(w.block == b, v.block == b), cmp.Compare(distance(v), distance(w)))
	})
	if farthest == leavingLoop-1 {
		wanted = append(wanted, a.loopConstants()...)
	}

	const temporaries = 2
	ints, floats := len(a.Ints)-temporaries, len(a.Floats)-2*temporaries
	wanted = slices.DeleteFunc(wanted, func(v *Value) bool {
		left := &ints
		if v.Type.IsFloat() {
			left = &floats
		}
		*left--
		return *left < 0
	})
	a.seat(wanted, before, edge)
}

func compareBools(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}

// firstCertainCall returns the step of the first call that each turn of the current loop makes.
func (a *allocator) firstCertainCall() int {
	header, first := a.block, forever
	var common *Block
	for _, pred := range header.Preds {
		if header.dominates(pred) {
			common = commonDominator(common, pred)
		}
	}
	for b := common; b != header.dominator; b = b.dominator {
		if i := slices.IndexFunc(b.Values, func(v *Value) bool { return v.Op == Call }); i >= 0 {
			first = a.first[b.index] + 1 + i
		}
	}
	return first
}

// loopConstants returns the constants of an innermost loop that no instruction can hold.
func (a *allocator) loopConstants() (constants []*Value) {
	l := a.block.loop
	for _, b := range a.Blocks[l.header.index : l.last.index+1] {
		if b.loop != l && b.isHeader() {
			return nil
		}
		for v := range b.all {
			for _, arg := range v.Args {
				large := arg.Op == Const && (arg.Type.IsFloat() || !fits32(arg.Int))
				if large && !b.Cold && v.Op != Call && v.Op != Phi && !slices.Contains(constants, arg) {
					constants = append(constants, arg)
				}
			}
		}
		if len(constants) > len(a.all) {
			break
		}
	}
	return constants
}

// join ends the current block with the moves that its successor expects.
func (a *allocator) join() {
	next := a.block.Succs[0]
	start := a.starts[next.index]
	a.state, a.step = *a.ends[a.block.index], a.last[a.block.index]
	var moves []transfer
	for phi, arg := range a.block.phiArguments {
		moves = append(moves, transfer{operand{phi, start.find(phi, a.registersFor(phi))}, a.locate(arg)})
	}
	for _, r := range a.all {
		if v := start.holds[r]; v != nil && v.block != next {
			moves = append(moves, transfer{operand{v, r}, a.locate(v)})
		}
		if v := a.holds[r]; a.isUnsaved(r) && slices.Contains(a.liveIn[next.index], v) {
			if there := start.find(v, a.registersFor(v)); there == noRegister || !start.isUnsaved(there) {
				moves = append(moves, transfer{operand{v, noRegister}, operand{v, r}})
			}
		}
	}
	a.moveAll(moves)
}

// A transfer is a move that has not been put in order.
type transfer struct{ dst, src operand }

func (o operand) samePlace(other operand) bool {
	return o.register == other.register && (o.register != noRegister || o.value == other.value)
}

// moveAll makes the moves as if all at once.
func (a *allocator) moveAll(moves []transfer) {
	moves = slices.DeleteFunc(moves, func(m transfer) bool { return m.dst.samePlace(m.src) })
	isRead := func(place operand) bool {
		return slices.ContainsFunc(moves, func(m transfer) bool { return m.src.samePlace(place) })
	}
	for len(moves) > 0 {
		if i := slices.IndexFunc(moves, func(m transfer) bool { return !isRead(m.dst) }); i >= 0 {
			a.move(moves[i].dst, moves[i].src)
			moves = slices.Delete(moves, i, i+1)
			continue
		}
		// Only cycles are left.
		spare := operand{moves[0].src.value, a.SpareInt}
		if spare.value.Type.IsFloat() {
			spare.register = a.SpareFloat
		}
		a.move(spare, moves[0].src)
		moves[0].src = spare
	}
}
