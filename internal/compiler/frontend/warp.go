package frontend

import "github.com/gpurepl/gpurepl/internal/compiler/ir"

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

func shuffle(kind ir.ShuffleKind) func(site) value {
	return func(s site) value {
		const warpSize = 32
		lane := s.Emit(ir.Trunc, ir.I32, s.Imm(ir.Min, s.Imm(ir.Max, s.arg(2), -warpSize), warpSize))
		word := func(x *ir.Value) *ir.Value { return s.EmitInt(ir.Shuffle, ir.I32, int64(kind), s.arg(0), x, lane) }
		return each(s.args[1], func(x *ir.Value) *ir.Value {
			bits := s.asBits(x)
			if bits.Type == ir.I32 {
				return s.fromBits(x.Type, word(bits))
			}
			half := func(x *ir.Value) *ir.Value { return s.Emit(ir.ZExt, ir.I64, word(s.Emit(ir.Trunc, ir.I32, x))) }
			low, high := half(bits), half(s.Imm(ir.ShrU, bits, 32))
			return s.fromBits(x.Type, s.Binary(ir.Or, low, s.Imm(ir.Shl, high, 32)))
		})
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
