package frontend

import (
	"go/types"

	"github.com/gpurepl/gpurepl/internal/compiler/ir"
)

// wholeWarp gives a masked operation the mask of all lanes, in which ended ones take no part.
func wholeWarp(masked func(site) value) func(site) value {
	return func(s site) value {
		s.args = append([]value{{s.Const(ir.I32, -1)}}, s.args...)
		return masked(s)
	}
}

func (s site) syncWarp() value {
	s.Emit(ir.SyncWarp, ir.Void, s.arg(0))
	return nil
}

func vote(kind ir.VoteKind) func(site) value {
	return func(s site) value {
		return value{s.EmitInt(ir.Vote, s.layouts.of(s.resultType()).scalars[0].typ, int64(kind), s.arg(0), s.arg(1))}
	}
}

func (s site) match() value { return value{s.Emit(ir.Match, ir.I32, s.arg(0))} }

func shuffle(kind ir.ShuffleKind) func(site) value {
	return func(s site) value {
		const warpSize = 32
		t := s.resultType()
		if !s.layouts.of(t).plain {
			refuse(s.Pos, "lanes can exchange booleans, numbers, and arrays and structs of them, but no %s",
				typeName(t))
		}
		lane := s.Emit(ir.Trunc, ir.I32, s.Imm(ir.Min, s.Imm(ir.Max, s.arg(2), -warpSize), warpSize))
		return s.exchange(t, s.args[1], func(word *ir.Value) *ir.Value {
			return s.EmitInt(ir.Shuffle, ir.I32, int64(kind), s.arg(0), word, lane)
		})
	}
}

// exchange returns the value that results from passing each 32 bits of v through swap.
func (e emitter) exchange(t types.Type, v value, swap func(word *ir.Value) *ir.Value) value {
	if !e.layouts.of(t).large {
		return each(v, func(x *ir.Value) *ir.Value { return e.exchangeScalar(x, swap) })
	}
	result := e.temporary(t)
	e.eachPart(t, []*ir.Value{result, v[0]}, func(part types.Type, at []*ir.Value) {
		e.store(at[0], part, e.exchange(part, e.view(at[1], part), swap))
	})
	return value{result}
}

func (e emitter) exchangeScalar(x *ir.Value, swap func(word *ir.Value) *ir.Value) *ir.Value {
	switch bits := e.asBits(x); bits.Type {
	case ir.Bool:
		return e.Imm(ir.Ne, swap(e.Choose(x, e.Const(ir.I32, 1), e.Const(ir.I32, 0))), 0)
	case ir.I32:
		return e.fromBits(x.Type, swap(bits))
	default:
		half := func(x *ir.Value) *ir.Value { return e.Emit(ir.ZExt, ir.I64, swap(e.Emit(ir.Trunc, ir.I32, x))) }
		low, high := half(bits), half(e.Imm(ir.ShrU, bits, 32))
		return e.fromBits(x.Type, e.Binary(ir.Or, low, e.Imm(ir.Shl, high, 32)))
	}
}

func (e emitter) asBits(x *ir.Value) *ir.Value {
	switch x.Type {
	case ir.F32:
		return e.Emit(ir.Bitcast, ir.I32, x)
	case ir.F64:
		return e.Emit(ir.Bitcast, ir.I64, x)
	}
	return x
}

func (e emitter) fromBits(t ir.Type, bits *ir.Value) *ir.Value {
	if t == bits.Type {
		return bits
	}
	return e.Emit(ir.Bitcast, t, bits)
}
