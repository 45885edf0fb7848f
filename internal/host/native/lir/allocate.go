package lir

import (
	"slices"

	"github.com/gpurepl/gpurepl/internal/host/abi"
)

// Registers are given out in one walk over the blocks. When none is free, the value that is wanted
// last gives way. A call takes them all. A value is saved in the frame only at the moment that it
// loses its register, so the calls in cold blocks cost the hot ones nothing. Where ways meet, each
// moves its values to where the block expects them.

// A state says what the registers hold. Any other value that is still needed is in the frame.
type state struct {
	holds   [2 * FirstFloat]*Value
	unsaved uint64 // the registers whose value is nowhere else, a bit for each
}

const noRegister Register = -1

func (s *state) find(v *Value, among []Register) Register {
	for _, r := range among {
		if s.holds[r] == v {
			return r
		}
	}
	return noRegister
}

func (s *state) put(r Register, v *Value, unsaved bool) {
	s.holds[r], s.unsaved = v, s.unsaved&^(1<<r)
	if unsaved {
		s.unsaved |= 1 << r
	}
}

func (s *state) isUnsaved(r Register) bool { return s.unsaved>>r&1 != 0 }

// An operand is a value in a register, or else in its own place: its slot, or nowhere if it floats.
type operand struct {
	value    *Value
	register Register
}

// An instruction is a value with its operands, or a move if it has no value.
type instruction struct {
	value *Value
	dst   operand
	args  []operand
	step  int
}

type allocator struct {
	*lifetimes
	*Processor
	all          []Register
	code         [][]instruction // by block
	starts, ends []*state        // by block; starts only where ways meet
	hints        []Register      // by value, plus one

	state
	block  *Block
	step   int
	locked uint64 // the registers that the current instruction reads
}

func allocateRegisters(f *Func, p *Processor) *allocator {
	n := len(f.Blocks)
	a := &allocator{
		lifetimes: findLifetimes(f), Processor: p, all: slices.Concat(p.Ints, p.Floats),
		code: make([][]instruction, n), starts: make([]*state, n), ends: make([]*state, n),
		hints: make([]Register, f.values),
	}
	for _, b := range f.Blocks {
		a.block, a.step = b, a.first[b.index]
		a.enterBlock()
		a.findLastUses()
		a.allocateBlock()
		if len(b.Succs) > 0 {
			a.ends[b.index] = new(a.state)
		}
	}
	for _, b := range f.Blocks {
		if len(b.Succs) == 1 && len(b.Succs[0].Preds) > 1 {
			a.block = b
			a.join()
		}
	}
	return a
}

func (a *allocator) registersFor(v *Value) []Register {
	if v.Type.IsFloat() {
		return a.Floats
	}
	return a.Ints
}

func (a *allocator) locate(v *Value) operand { return operand{v, a.find(v, a.registersFor(v))} }

// findLastUses notes where in the block each value dies, and frees the registers of the dead.
func (a *allocator) findLastUses() {
	b := a.block
	for _, r := range a.all {
		if v := a.holds[r]; v != nil {
			a.of[v.id].lastUse = 0
		}
	}
	step := a.step
	for v := range b.all {
		if v.Op != Phi {
			step++
			a.of[v.id].lastUse = step
			for _, arg := range v.Args {
				a.of[arg.id].lastUse = step
			}
			a.hintArguments(v)
		}
	}
	for _, next := range b.Succs {
		for _, v := range a.liveIn[next.index] {
			a.of[v.id].lastUse = forever
		}
	}
	for _, arg := range b.phiArguments {
		a.of[arg.id].lastUse = forever
	}
	a.freeDead()
}

func (a *allocator) freeDead() {
	for _, r := range a.all {
		if v := a.holds[r]; v != nil && a.isDead(v) {
			a.put(r, nil, false)
		}
	}
}

func (a *allocator) isDead(v *Value) bool {
	if v.floating() {
		return a.distance(v, a.step+1, a.block.loop) >= leavingLoop
	}
	return a.of[v.id].lastUse <= a.step
}

func (a *allocator) hint(v *Value, r Register) {
	if a.hints[v.id] != 0 || v.floating() {
		return
	}
	a.hints[v.id] = r + 1
	if v.Op == Phi {
		for _, arg := range v.Args {
			a.hint(arg, r)
		}
	}
}

func (a *allocator) hintArguments(v *Value) {
	if v.Op == Call || v.Op == Return {
		for _, m := range a.passing(v) {
			a.hint(m.value, m.register)
		}
	}
}

// passing returns where a Call or a Return wants its arguments.
func (a *allocator) passing(v *Value) (wanted []operand) {
	args, places := v.Args, v.Call.Convention.Results
	if v.Op == Call {
		args, places = v.Args[2:], v.Call.Convention.Args
		if !v.Args[0].IsConst(0) {
			wanted = append(wanted, operand{v.Args[0], a.Closure})
		}
		if v.Call.Native {
			wanted = append(wanted, operand{v.Args[1], a.CallTarget})
		}
	}
	for _, p := range places {
		if p.Register != abi.OnStack {
			wanted, args = append(wanted, operand{args[0], a.registersFor(args[0])[p.Register]}), args[1:]
		}
	}
	return wanted
}

func (a *allocator) add(i instruction) {
	i.step = a.step
	a.code[a.block.index] = append(a.code[a.block.index], i)
}

func (a *allocator) move(dst, src operand) {
	if dst.register == noRegister {
		a.of[dst.value.id].inFrame = true
	}
	a.add(instruction{dst: dst, args: []operand{src}})
}

func (a *allocator) allocateBlock() {
	values := a.block.Values
	for i := 0; i < len(values); i++ {
		a.step++
		switch v := values[i]; v.Op {
		case Result:
			n := 1
			for i+n < len(values) && values[i+n].Op == Result {
				n++
			}
			a.takeResults(values[i : i+n])
			i, a.step = i+n-1, a.step+n-1
		case Call:
			a.call(v)
		case Keep:
			a.freeDead()
		default:
			a.compute(v)
		}
	}
	a.step++
	if end := a.block.End; end.Op == Return {
		a.call(end)
	} else if end.Op == If || end.Op == Burn {
		a.compute(end)
	}
}

// takeResults claims all the registers at once, before anything can take one.
func (a *allocator) takeResults(results []*Value) {
	for _, v := range results {
		if v.Int != Closure {
			a.put(a.registersFor(v)[v.Int], v, true)
		}
	}
	if v := results[0]; v.Int == Closure {
		a.put(a.CallTarget, v, true)
		a.move(operand{v, a.CallTarget}, operand{v, a.Closure})
	}
}

func (a *allocator) call(v *Value) {
	for _, r := range a.all {
		if held := a.holds[r]; held != nil && a.isUnsaved(r) && !a.isDead(held) {
			a.move(operand{held, noRegister}, operand{held, r})
		}
	}
	var moves []transfer
	for _, dst := range a.passing(v) {
		moves = append(moves, transfer{dst, a.locate(dst.value)})
	}
	a.moveAll(moves)
	a.add(instruction{value: v})
	a.state = state{}
}

func (a *allocator) compute(v *Value) {
	args := make([]operand, len(v.Args))
	a.locked = 0
	for _, arg := range v.Args {
		if at := a.locate(arg); at.register != noRegister {
			a.locked |= 1 << at.register
		}
	}
	for i, arg := range v.Args {
		if args[i] = a.locate(arg); args[i].register != noRegister || a.canStay(v, i) {
			continue
		}
		r := a.take(arg, noRegister)
		a.move(operand{arg, r}, args[i])
		a.put(r, arg, false)
		args[i].register, a.locked = r, a.locked|1<<r
	}
	for _, arg := range args {
		if arg.register != noRegister && a.isDead(arg.value) {
			a.put(arg.register, nil, false)
		}
	}
	a.locked = 0
	dst := operand{v, noRegister}
	if v.Type != Void {
		first := noRegister
		if len(args) > 0 {
			first = args[0].register
		}
		dst.register = a.take(v, first)
		a.put(dst.register, v, true)
	}
	a.add(instruction{value: v, dst: dst, args: args})
}

// canStay reports whether an argument that is in no register is best used from where it is.
func (a *allocator) canStay(v *Value, i int) bool {
	arg := v.Args[i]
	small := arg.Op == Const && !arg.Type.IsFloat() && fits32(arg.Int)
	isPlace := arg.Op == Local || arg.Op == PointerCell
	switch v.Op {
	case Load, Offset:
		return i == 0 && isPlace
	case Store:
		return i == 0 && small || i == 1 && isPlace
	case ShiftLeft, ShiftRight, ShiftRightSigned, RotateRight:
		return i == 1 && small
	case Compare, If, Select:
		if arg.Type.IsFloat() {
			return false
		}
	case Div:
		if !arg.Type.IsFloat() {
			return false
		}
	case Add, Sub, Mul, And, Or, Xor:
	default:
		return false
	}
	if arg.floating() {
		return i == 1 && (small || arg.Type.IsFloat())
	}
	return i == 1 && (a.isDead(arg) || a.find(nil, a.registersFor(arg)) == noRegister)
}

// take returns a free register for v: its hint, or else the one that is preferred, or else any.
func (a *allocator) take(v *Value, preferred Register) Register {
	registers := a.registersFor(v)
	for _, r := range [2]Register{a.hints[v.id] - 1, preferred} {
		if slices.Contains(registers, r) && a.holds[r] == nil {
			return r
		}
	}
	for _, r := range slices.Backward(registers) { // arguments are hinted to the first ones
		if a.holds[r] == nil {
			return r
		}
	}
	victim, farthest := noRegister, -1
	for _, r := range registers {
		if a.locked>>r&1 == 0 {
			if d := a.distance(a.holds[r], a.step+1, a.block.loop); d > farthest {
				victim, farthest = r, d
			}
		}
	}
	if held := a.holds[victim]; a.isUnsaved(victim) {
		a.move(operand{held, noRegister}, operand{held, victim})
	}
	a.put(victim, nil, false)
	return victim
}
