package frontend

import (
	"go/types"
	"slices"

	"github.com/gpurepl/gpurepl/internal/compiler/ir"
	"github.com/gpurepl/gpurepl/stdlib"
)

// atomic implements the atomic whose new value is op of the old one and the operand, if there is such an op.
func atomic(kind ir.AtomicKind, op ir.Op) func(site) value {
	return func(s site) value {
		kind, op := kind, op
		goType := elemOf(s.fn.Signature.Params().At(0).Type())
		switch {
		case is(goType, types.IsUnsigned) && op == ir.Min:
			kind, op = ir.AtomicMinU, ir.MinU
		case is(goType, types.IsUnsigned) && op == ir.Max:
			kind, op = ir.AtomicMaxU, ir.MaxU
		case halfName(goType) == "Float16":
			kind = ir.AtomicAddF16
		case halfName(goType) == "BFloat16":
			kind = ir.AtomicAddBF16
		}
		s.checkPointer(s.arg(0))
		var old value
		for i, part := range s.layouts.of(goType).scalars { // a complex number has two
			one := s
			one.args = []value{{s.Offset(s.arg(0), part.offset)}}
			for _, operand := range s.args[1:] {
				one.args = append(one.args, operand[i:i+1])
			}
			old = append(old, one.scalarAtomic(kind, op, part))
		}
		if kind == ir.AtomicStore {
			return nil
		}
		return old
	}
}

// halfName returns the name of t if it is one of package gpu's 16-bit floats, or else "".
func halfName(t types.Type) string {
	named, ok := types.Unalias(t).(*types.Named)
	if !ok || named.Obj().Pkg() == nil || named.Obj().Pkg().Path() != stdlib.GPU {
		return ""
	}
	if name := named.Obj().Name(); name == "Float16" || name == "BFloat16" {
		return name
	}
	return ""
}

func (s site) scalarAtomic(kind ir.AtomicKind, op ir.Op, part scalar) *ir.Value {
	// The hardware has no atomics on a thread's own memory, and none are needed there.
	return s.If(s.Emit(ir.IsLocal, ir.Bool, s.arg(0)),
		func() value { return value{s.privateAtomic(kind, op, part)} },
		func() value {
			if part.typ.IsFloat() && (op == ir.Min || op == ir.Max) {
				return value{s.atomicByRetry(op, part.typ)}
			}
			return value{s.EmitInt(ir.Atomic, part.typ, int64(kind), slices.Concat(s.args...)...)}
		})[0]
}

func (s site) privateAtomic(kind ir.AtomicKind, op ir.Op, part scalar) *ir.Value {
	old := s.EmitInt(ir.Load, part.typ, int64(part.width), s.arg(0))
	updated := s.arg(len(s.args) - 1)
	switch {
	case kind == ir.AtomicLoad:
		return old
	case kind == ir.AtomicCAS:
		updated = s.Choose(s.Binary(ir.Eq, old, s.arg(1)), updated, old)
	case kind == ir.AtomicAddF16:
		updated = s.instructionOf("AddF16", ir.I32, old, updated)
	case kind == ir.AtomicAddBF16:
		updated = s.instructionOf("AddBF16", ir.I32, old, updated)
	case op != ir.Invalid:
		updated = s.Binary(op, old, updated)
	}
	s.EmitInt(ir.Store, ir.Void, int64(part.width), s.arg(0), updated)
	return old
}

// instructionOf emits the instruction that a function of package fpu stands for.
func (e emitter) instructionOf(name string, t ir.Type, args ...*ir.Value) *ir.Value {
	return e.EmitAux(ir.Native, t, 0, ir.Text(library.directive(fpuPath, name, "ptx")), args...)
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
