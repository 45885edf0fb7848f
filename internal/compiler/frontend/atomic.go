package frontend

import (
	"go/types"

	"github.com/gpurepl/gpurepl/internal/compiler/ir"
)

// atomic implements the atomic whose new value is op of the old one and the operand, if there is such an op.
func atomic(kind ir.AtomicKind, op ir.Op) func(site) value {
	return func(s site) value {
		kind, op := kind, op
		goType := elemOf(s.fn.Signature.Params().At(0).Type())
		if is(goType, types.IsUnsigned) && op == ir.Min {
			kind, op = ir.AtomicMinU, ir.MinU
		} else if is(goType, types.IsUnsigned) && op == ir.Max {
			kind, op = ir.AtomicMaxU, ir.MaxU
		}
		p, t := s.arg(0), s.layouts.of(goType).scalars[0].typ
		s.checkPointer(p)
		// The hardware has no atomics on a thread's own memory, and none are needed there.
		old := s.If(s.Emit(ir.IsLocal, ir.Bool, p),
			func() value { return value{s.privateAtomic(kind, op, t)} },
			func() value {
				if t.IsFloat() && (op == ir.Min || op == ir.Max) {
					return value{s.atomicByRetry(op, t)}
				}
				operands := value{p}
				for _, arg := range s.args[1:] {
					operands = append(operands, arg[0])
				}
				return value{s.EmitInt(ir.Atomic, t, int64(kind), operands...)}
			})
		if kind == ir.AtomicStore {
			return nil
		}
		return old
	}
}

func (s site) privateAtomic(kind ir.AtomicKind, op ir.Op, t ir.Type) *ir.Value {
	old := s.Emit(ir.Load, t, s.arg(0))
	updated := s.arg(len(s.args) - 1)
	switch {
	case kind == ir.AtomicLoad:
		return old
	case kind == ir.AtomicCAS:
		updated = s.Choose(s.Binary(ir.Eq, old, s.arg(1)), updated, old)
	case op != ir.Invalid:
		updated = s.Binary(op, old, updated)
	}
	s.Emit(ir.Store, ir.Void, s.arg(0), updated)
	return old
}

// atomicByRetry swaps until no other thread has come between. It writes nothing where nothing changes.
func (s site) atomicByRetry(op ir.Op, t ir.Type) *ir.Value {
	p, first := s.arg(0), s.asBits(s.EmitInt(ir.Atomic, t, int64(ir.AtomicLoad), s.arg(0)))
	head, swap, done := s.NewBlock(), s.NewBlock(), s.NewBlock()
	s.Jump(head)
	s.Block = head
	seen := s.NewPhi(head, first.Type, first)
	old := s.fromBits(t, seen)
	wanted := s.asBits(s.Binary(op, old, s.arg(1)))
	s.Branch(s.Binary(ir.Eq, wanted, seen), done, swap)
	s.Block = swap
	found := s.EmitInt(ir.Atomic, seen.Type, int64(ir.AtomicCAS), p, seen, wanted)
	seen.Args = append(seen.Args, found)
	s.Branch(s.Binary(ir.Eq, found, seen), done, head)
	s.Block = done
	return old
}
