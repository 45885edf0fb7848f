package frontend

import (
	"go/token"
	"go/types"

	"golang.org/x/tools/go/ssa"

	"github.com/gpurepl/gpurepl/internal/compiler/ir"
	"github.com/gpurepl/gpurepl/internal/kernel"
)

// operators has each operator's operation for signed and for unsigned operands.
var operators = map[token.Token][2]ir.Op{
	token.ADD: {ir.Add, ir.Add}, token.SUB: {ir.Sub, ir.Sub}, token.MUL: {ir.Mul, ir.Mul},
	token.QUO: {ir.Div, ir.DivU}, token.REM: {ir.Rem, ir.RemU},
	token.AND: {ir.And, ir.And}, token.AND_NOT: {ir.And, ir.And}, token.OR: {ir.Or, ir.Or}, token.XOR: {ir.Xor, ir.Xor},
	token.SHL: {ir.Shl, ir.Shl}, token.SHR: {ir.Shr, ir.ShrU},
	token.LSS: {ir.Lt, ir.LtU}, token.LEQ: {ir.Le, ir.LeU}, token.GTR: {ir.Lt, ir.LtU}, token.GEQ: {ir.Le, ir.LeU},
}

func bySign(t types.Type, signed, unsigned ir.Op) ir.Op {
	if is(t, types.IsUnsigned) {
		return unsigned
	}
	return signed
}

func (f *frame) binary(v *ssa.BinOp) value {
	t, x, y := v.X.Type(), f.value(v.X), f.value(v.Y)
	op := bySign(t, operators[v.Op][0], operators[v.Op][1])
	switch v.Op {
	case token.EQL:
		return value{f.site().equal(t, x, y)}
	case token.NEQ:
		if is(t, types.IsInteger) {
			return value{f.Binary(ir.Ne, x[0], y[0])}
		}
		return value{f.Not(f.site().equal(t, x, y))}
	case token.GTR, token.GEQ:
		return value{f.order(op, t, y, x)}
	case token.LSS, token.LEQ:
		return value{f.order(op, t, x, y)}
	case token.SHL, token.SHR:
		return value{f.wrap(t, f.Binary(op, x[0], f.shiftCount(y[0], v.Y.Type())))}
	case token.AND_NOT:
		return value{f.Binary(op, x[0], f.Not(y[0]))}
	case token.AND, token.OR, token.XOR:
		return value{f.Binary(op, x[0], y[0])}
	}
	switch {
	case is(t, types.IsString):
		refuse(f.Pos, noStrings)
	case is(t, types.IsComplex):
		return f.complexArithmetic(op, x, y)
	case is(t, types.IsFloat) && (f.trusted || f.request.NoFMA):
		x, y = f.rounded(t, x), f.rounded(t, y)
		return f.rounded(t, value{f.Binary(op, x[0], y[0])})
	case is(t, types.IsInteger) && (v.Op == token.QUO || v.Op == token.REM):
		f.check(f.Imm(ir.Ne, y[0], 0), kernel.FaultSite{Kind: kernel.DivideByZero})
	}
	return value{f.wrap(t, f.Binary(op, x[0], y[0]))}
}

// wrap brings an I32 back into the range of a narrower type.
func (e emitter) wrap(t types.Type, v *ir.Value) *ir.Value {
	switch width := e.layouts.of(t).scalars[0].width; width {
	case ir.U8, ir.U16:
		return e.Imm(ir.And, v, 1<<(8*ir.StoredSize(ir.I32, width))-1)
	case ir.S8, ir.S16:
		return e.EmitInt(ir.SignExtend, ir.I32, 8*ir.StoredSize(ir.I32, width), v)
	}
	return v
}

// rounded keeps a float or complex value from being fused into what follows.
func (e emitter) rounded(t types.Type, v value) value {
	if !is(t, types.IsFloat|types.IsComplex) {
		return v
	}
	return each(v, func(x *ir.Value) *ir.Value { return e.Emit(ir.Rounded, x.Type, x) })
}

func each(v value, f func(*ir.Value) *ir.Value) value {
	result := make(value, len(v))
	for i, x := range v {
		result[i] = f(x)
	}
	return result
}

func (f *frame) shiftCount(n *ir.Value, t types.Type) *ir.Value {
	if !is(t, types.IsUnsigned) && !f.trusted {
		f.check(f.Binary(ir.Le, f.Const(n.Type, 0), n), kernel.FaultSite{Kind: kernel.NegativeShift})
	}
	if n.Type == ir.I64 {
		return f.Emit(ir.Trunc, ir.I32, f.Imm(ir.MinU, n, ir.I64.Bits()))
	}
	return n
}

// complexArithmetic multiplies and divides in float64, as Go does.
func (f *frame) complexArithmetic(op ir.Op, x, y value) value {
	if op == ir.Add || op == ir.Sub {
		return value{f.Binary(op, x[0], y[0]), f.Binary(op, x[1], y[1])}
	}
	t := x[0].Type
	x, y = f.floatsAs(ir.F64, x), f.floatsAs(ir.F64, y)
	if op == ir.Div {
		return f.floatsAs(t, f.callSupport("DivideComplex", x[:1], x[1:], y[:1], y[1:]))
	}
	product := func(i, j int) *ir.Value { return f.Emit(ir.Rounded, ir.F64, f.Binary(ir.Mul, x[i], y[j])) }
	re := f.Binary(ir.Sub, product(0, 0), product(1, 1))
	im := f.Binary(ir.Add, product(0, 1), product(1, 0))
	return f.floatsAs(t, value{re, im})
}

func (e emitter) floatsAs(t ir.Type, v value) value {
	return each(v, func(x *ir.Value) *ir.Value {
		if x.Type == t {
			return e.Emit(ir.Rounded, t, x)
		}
		if t == ir.F64 {
			x = e.Emit(ir.Rounded, x.Type, x) // in case a conversion back cancels this one
		}
		return e.Emit(ir.FloatToFloat, t, x)
	})
}

func (f *frame) order(op ir.Op, t types.Type, x, y value) *ir.Value {
	if is(t, types.IsString) {
		return f.Imm(op, f.callSupport("CompareStrings", x, y)[0], 0)
	}
	return f.Binary(op, x[0], y[0])
}

func (f *frame) extreme(lowest bool, t types.Type, x, y value) value {
	if is(t, types.IsString) {
		if !lowest {
			return f.If(f.order(ir.Lt, t, x, y), func() value { return y }, func() value { return x })
		}
		return f.If(f.order(ir.Lt, t, x, y), func() value { return x }, func() value { return y })
	}
	if lowest {
		return value{f.Binary(bySign(t, ir.Min, ir.MinU), x[0], y[0])}
	}
	return value{f.Binary(bySign(t, ir.Max, ir.MaxU), x[0], y[0])}
}

func (f *frame) unary(v *ssa.UnOp) value {
	t := v.Type()
	switch v.Op {
	case token.MUL:
		return f.dereference(v)
	case token.ARROW:
		refuse(f.Pos, noChannels)
	case token.NOT, token.XOR:
		return value{f.wrap(t, f.Not(f.scalar(v.X)))}
	}
	// load.KeepRounding writes a conversion to the operand's own type as two negations.
	if inner, ok := v.X.(*ssa.UnOp); ok && inner.Op == token.SUB {
		return f.rounded(t, f.value(inner.X))
	}
	return each(f.value(v.X), func(x *ir.Value) *ir.Value {
		if x.Type.IsFloat() {
			return f.Emit(ir.Neg, x.Type, x)
		}
		return f.wrap(t, f.Binary(ir.Sub, f.Const(x.Type, 0), x))
	})
}

func (e emitter) convert(v value, from, to types.Type) value {
	switch {
	case is(from, types.IsString) && is(to, types.IsString):
		return v
	case is(from, types.IsString) && types.Identical(elemOf(to).Underlying(), types.Typ[types.Byte]):
		return e.copyOfString(v, to)
	case is(from, types.IsString) || is(to, types.IsString):
		refuse(e.Pos, noStrings)
	case !is(from, types.IsNumeric) || !is(to, types.IsNumeric):
		refuse(e.Pos, noUnsafe)
	}
	x, t := v[0], e.layouts.of(to).scalars[0].typ
	switch {
	case x.Type.IsFloat() && t.IsFloat():
		return e.floatsAs(t, v)
	case t.IsFloat():
		return value{e.Emit(bySign(from, ir.IntToFloat, ir.UintToFloat), t, x)}
	case x.Type.IsFloat() && e.layouts.of(to).size < 4:
		x = e.Emit(ir.FloatToInt, t, x)
	case x.Type.IsFloat():
		x = e.Emit(bySign(to, ir.FloatToInt, ir.FloatToUint), t, x)
	case x.Type == ir.I32 && t == ir.I64:
		x = e.Emit(bySign(from, ir.SExt, ir.ZExt), t, x)
	case x.Type != t:
		x = e.Emit(ir.Trunc, t, x)
	}
	return value{e.wrap(to, x)}
}
