package opt

import (
	"math"
	"slices"

	"github.com/gpurepl/gpurepl/internal/compiler/ir"
)

const fits = ir.FitsSigned | ir.FitsUnsigned

func fitsOf(r Interval) (flags ir.Flags) {
	if r.within(Anything(ir.I32)) {
		flags |= ir.FitsSigned
	}
	if r.within(unsigned32) {
		flags |= ir.FitsUnsigned
	}
	return flags
}

// narrowingFacts says whether v, whose range is r, can be done in 32 bits. The low half of a sum
// or a product depends on low halves alone, so only the result must fit. A quotient or a comparison
// needs operands that do.
func (k *knowledge) narrowingFacts(v *ir.Value, r Interval) (flags ir.Flags) {
	switch v.Op {
	case ir.Param, ir.ZExt, ir.Phi, ir.Select, ir.Add, ir.Sub, ir.Mul, ir.And, ir.Or, ir.Xor, ir.Shl:
		if v.Type == ir.I64 {
			return fitsOf(r)
		}
		return 0
	case ir.Shr, ir.ShrU, ir.IntToFloat, ir.UintToFloat:
		r = k.rangeOf(v.Args[0])
	case ir.Div, ir.DivU, ir.Rem, ir.RemU, ir.Min, ir.Max, ir.MinU, ir.MaxU, ir.Eq, ir.Ne, ir.Lt, ir.Le, ir.LtU, ir.LeU:
		r = k.rangeOf(v.Args[0]).join(k.rangeOf(v.Args[1]))
	default:
		return 0
	}
	if v.Args[0].Type == ir.I64 {
		flags = fitsOf(r)
	}
	if isDivision(v) && r.Lo >= 0 {
		flags |= ir.NonNegative
	}
	if v.Op == ir.Div && r.Lo == math.MinInt32 {
		return 0 // divided by -1, it would not fit
	}
	return flags
}

func isDivision(v *ir.Value) bool { return v.Op.IsDivision() && v.Type.IsInt() }

func (k *knowledge) checkFacts(check *ir.Value) ir.Flags {
	if check.Flags&ir.Assumed == 0 && k.holds(check.Args[0]) {
		return ir.Holds
	}
	return 0
}

var unsignedForm = map[ir.Op]ir.Op{
	ir.Div: ir.DivU, ir.Rem: ir.RemU, ir.Shr: ir.ShrU, ir.Min: ir.MinU, ir.Max: ir.MaxU,
	ir.Lt: ir.LtU, ir.Le: ir.LeU, ir.IntToFloat: ir.UintToFloat,
}

// narrow does in 32 bits what range analysis allows, and divides by constants with multiplications.
// Each result is extended again; Simplify then cancels that against the next truncation.
//
//	c = add.i64 a b !signed    =>   c = sext (add.i32 (trunc a) (trunc b))
//	q = divu.i32 x 8           =>   q = shru.i32 x 3
func narrow(f *ir.Func, facts []ir.Flags) {
	narrowParams(f, facts)
	narrowPhis(f)
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		flags := v.Flags & ir.Facts
		v.Flags &^= ir.Facts
		op, t, args := v.Op, v.Type, v.Args
		// Unsigned operations on negative numbers see all 64 bits, but keep their order.
		wholeWord := op == ir.DivU || op == ir.RemU || op == ir.ShrU || op == ir.UintToFloat
		if flags&fits == 0 || wholeWord && flags&ir.FitsUnsigned == 0 {
			if isDivision(v) {
				return divide(b, op, args[0], args[1], flags&ir.NonNegative != 0)
			}
			return v
		}
		if unsigned, ok := unsignedForm[op]; ok && flags&ir.FitsSigned == 0 {
			op = unsigned
		}
		args = slices.Clone(args)
		for i, a := range args {
			if a.Type == ir.I64 {
				args[i] = b.Emit(ir.Trunc, ir.I32, a)
			}
		}
		switch {
		case op == ir.ZExt:
			return extend(b, args[0], flags)
		case isDivision(v):
			return extend(b, divide(b, op, args[0], args[1], flags&fits == fits), flags)
		case t == ir.I64:
			return extend(b, b.Emit(op, ir.I32, args...), flags)
		}
		return b.Emit(op, t, args...)
	})
}

// extend prefers the signed form, from which NVIDIA's assembler makes the shorter addresses.
func extend(b *ir.Builder, v *ir.Value, flags ir.Flags) *ir.Value {
	if flags&ir.FitsSigned != 0 {
		return b.Emit(ir.SExt, ir.I64, v)
	}
	return b.Emit(ir.ZExt, ir.I64, v)
}

// prepend runs emit with a builder that inserts at the start of b.
func prepend(f *ir.Func, b *ir.Block, emit func(*ir.Builder)) {
	rest := b.Values
	b.Values = nil
	emit(f.At(b))
	b.Values = append(b.Values, rest...)
}

func narrowParams(f *ir.Func, facts []ir.Flags) {
	short := map[*ir.Value]*ir.Value{}
	leaves := f.Leaves()
	prepend(f, f.Blocks[0], func(b *ir.Builder) {
		for _, v := range leaves {
			if v.Op == ir.Param && facts[v.ID]&fits != 0 {
				short[v] = extend(b, b.Emit(ir.Trunc, ir.I32, v), facts[v.ID])
			}
		}
	})
	for v := range f.All() {
		for i, a := range v.Args {
			if a.Op == ir.Param && v.Op != ir.Trunc && short[a] != nil {
				v.Args[i] = short[a]
			}
		}
	}
}

func narrowPhis(f *ir.Func) {
	for _, block := range f.Blocks {
		for _, phi := range block.Phis {
			flags := phi.Flags
			if phi.Flags = 0; flags&fits == 0 {
				continue
			}
			short := f.NewPhi(block, ir.I32)
			for i, a := range phi.Args {
				f.Before(block.Preds[i], func(b *ir.Builder) {
					short.Args = append(short.Args, b.Emit(ir.Trunc, ir.I32, a))
				})
			}
			prepend(f, block, func(b *ir.Builder) { phi.Replace(extend(b, short, flags)) })
		}
	}
}
