package frontend

import (
	"github.com/gpurepl/gpurepl/internal/compiler/ir"
	"github.com/gpurepl/gpurepl/internal/kernel"
)

// check ends the thread with a fault unless cond holds.
func (e emitter) check(cond *ir.Value, site kernel.FaultSite, operands ...*ir.Value) *ir.Value {
	if cond.IsConst(1) {
		return nil
	}
	if e.Pos != nil {
		site.Pos = e.Pos.Position
	}
	number, ok := e.faultNumbers[site]
	if !ok {
		number = len(e.faults)
		e.faultNumbers[site] = number
		e.faults = append(e.faults, site)
	}
	return e.EmitInt(ir.Check, ir.Void, int64(number), append(value{cond}, operands...)...)
}

// fail ends the block with a fault.
func (e emitter) fail(kind kernel.FaultKind, operands ...*ir.Value) {
	e.check(e.Bool(false), kernel.FaultSite{Kind: kind}, operands...)
	e.Emit(ir.Unreachable, ir.Void)
}

// panicUnless ends the thread with a message unless cond holds.
func (e emitter) panicUnless(cond *ir.Value, message string) {
	if !cond.IsConst(1) {
		e.check(cond, kernel.FaultSite{Kind: kernel.Panic}, e.text(message)...)
	}
}

// An index is an I64, with the sign of its Go type for the message.
type index struct {
	*ir.Value
	unsigned bool
}

// checkBounds requires x to be below limit, or for slicing no higher.
func (f *frame) checkBounds(kind kernel.FaultKind, x index, limit *ir.Value) {
	if f.trusted {
		return
	}
	op := ir.LeU
	if kind == kernel.Index {
		op = ir.LtU
	}
	check := f.check(f.Binary(op, x.Value, limit), kernel.FaultSite{Kind: kind, Unsigned: x.unsigned}, x.Value, limit)
	if check != nil && f.request.NoBounds {
		check.Flags |= ir.Assumed
	}
}

func (e emitter) checkPointer(p *ir.Value) {
	e.check(e.Emit(ir.NonNil, ir.Bool, p), kernel.FaultSite{Kind: kernel.NilPointer})
}
