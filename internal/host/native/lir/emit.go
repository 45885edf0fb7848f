package lir

import (
	"slices"
	"unsafe"

	"github.com/gpurepl/gpurepl/internal/host/abi"
	"github.com/gpurepl/gpurepl/internal/host/frame"
)

// emit writes the hot blocks, and then the cold ones.
func (a *allocator) emit(out Assembler, layout *frame.Layout, pure bool) ([]byte, error) {
	wordsEnd := int64(abi.WordsEndOffset)
	if pure {
		wordsEnd = abi.PureWordsEndOffset
	}
	if a.Convention != nil {
		out.CheckRoom(layout.Plus(frame.Size{Words: headerBytes}), wordsEnd)
	}
	blocks := slices.DeleteFunc(slices.Clone(a.Blocks), a.onlyJumps)
	slices.SortStableFunc(blocks, func(a, b *Block) int { return compareBools(a.Cold, b.Cold) })
	for i, b := range blocks {
		if offset := out.Bind(Label(b.index), b.isHeader() && !b.Cold); b.isReentry() {
			a.Defers.Recovered = uintptr(offset)
		}
		var args []Location
		for _, in := range a.code[b.index] {
			args = args[:0]
			for _, arg := range in.args {
				args = append(args, a.location(arg))
			}
			a.emitInstruction(out, in, args, layout)
		}
		var next *Block
		if i+1 < len(blocks) {
			next = blocks[i+1]
		}
		a.emitEnd(out, b, args, next)
	}
	return out.Finish()
}

func (a *allocator) emitInstruction(out Assembler, in instruction, args []Location, layout *frame.Layout) {
	switch v := in.value; {
	case v == nil:
		out.Move(a.location(in.dst), args[0])
	case v.Op == Call:
		site := &frame.Site{Layout: layout, Source: v.Source, Step: in.step}
		a.Retain(unsafe.Pointer(site))
		out.Call(v.Call, site)
	case v.Op == Return:
		out.Return()
	case v.Op == Store:
		out.Instruction(v, Location{}, args)
	case v.Op < Jump:
		out.Instruction(v, a.location(in.dst), args)
	}
}

// emitEnd writes the jumps at the end of b, whose branch has these operands.
func (a *allocator) emitEnd(out Assembler, b *Block, args []Location, next *Block) {
	if len(b.Succs) == 0 {
		return
	}
	last := a.destination(b.Succs[len(b.Succs)-1])
	if b.End.Op == Reenter {
		last = a.destination(b.Succs[0])
	} else if len(b.Succs) == 2 {
		taken := a.destination(b.Succs[0])
		negated := taken == next || taken.Cold && last != next
		if negated {
			taken, last = last, taken
		}
		out.Branch(b.End, args, negated, Label(taken.index))
	}
	if last != next {
		out.Jump(Label(last.index))
	}
}

// onlyJumps reports whether b can be left out. Every cycle has a Burn, so not all of one can.
func (a *allocator) onlyJumps(b *Block) bool {
	return b.index > 0 && !b.isReentry() && len(b.Succs) == 1 && len(a.code[b.index]) == 0
}

func (a *allocator) destination(b *Block) *Block {
	for a.onlyJumps(b) {
		b = b.Succs[0]
	}
	return b
}

func (a *allocator) location(o operand) Location {
	v := o.value
	switch slot := 8 * int64(a.of[v.id].slot); {
	case o.register != noRegister:
		return Location{Kind: InRegister, Type: v.Type, Register: o.register}
	case v.Op == Const:
		return Location{Kind: Immediate, Type: v.Type, Int: v.Int}
	case v.Op == PointerCell:
		return Location{Kind: PointerAddress, Type: v.Type, Int: v.Int}
	case v.Op == Local:
		return Location{Kind: WordAddress, Type: v.Type, Int: v.Int}
	case v.Type == Pointer:
		return Location{Kind: InPointers, Type: v.Type, Int: slot}
	default:
		return Location{Kind: InWords, Type: v.Type, Int: a.localBytes + slot}
	}
}
