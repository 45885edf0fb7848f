package ptxgen

import (
	"fmt"
	"math/bits"

	"github.com/gpurepl/gpurepl/internal/compiler/ir"
	"github.com/gpurepl/gpurepl/ptx"
)

// A form is an instruction that takes a value's arguments as they are. Its type is that of the first.
type form struct {
	integer string
	kind    byte
	float   string
}

var forms = map[ir.Op]form{
	ir.Add: {"add", 's', "add.rn"}, ir.Sub: {"sub", 's', "sub.rn"}, ir.Mul: {"mul.lo", 's', "mul.rn"},
	ir.Div: {"div", 's', "div.rn"}, ir.DivU: {"div", 'u', ""}, ir.Rem: {"rem", 's', ""}, ir.RemU: {"rem", 'u', ""},
	ir.MulHi: {"mul.hi", 's', ""}, ir.MulHiU: {"mul.hi", 'u', ""},
	ir.And: {"and", 'b', ""}, ir.Or: {"or", 'b', ""}, ir.Xor: {"xor", 'b', ""},
	ir.Shl: {"shl", 'b', ""}, ir.Shr: {"shr", 's', ""}, ir.ShrU: {"shr", 'u', ""},
	ir.Min: {"min", 's', "min"}, ir.Max: {"max", 's', "max"}, ir.MinU: {"min", 'u', ""}, ir.MaxU: {"max", 'u', ""},
	ir.Eq: {"setp.eq", 's', "setp.eq"}, ir.Ne: {"setp.ne", 's', "setp.neu"},
	ir.Lt: {"setp.lt", 's', "setp.lt"}, ir.Le: {"setp.le", 's', "setp.le"},
	ir.LtU: {"setp.lt", 'u', ""}, ir.LeU: {"setp.le", 'u', ""},
	ir.OnesCount: {"popc", 'b', ""}, ir.LeadingZeros: {"clz", 'b', ""}, ir.Reverse: {"brev", 'b', ""},
	ir.Neg: {"", 'f', "neg"}, ir.Abs: {"", 'f', "abs"}, ir.Sqrt: {"", 'f', "sqrt.rn"}, ir.FMA: {"", 'f', "fma.rn"},
}

// conversions has the start of each cvt, and the kinds of its result and its source.
var conversions = map[ir.Op]struct {
	opcode   string
	to, from byte
}{
	ir.Trunc: {"cvt", 'u', 'u'}, ir.SExt: {"cvt", 's', 's'}, ir.ZExt: {"cvt", 'u', 'u'},
	ir.IntToFloat: {"cvt.rn", 'f', 's'}, ir.UintToFloat: {"cvt.rn", 'f', 'u'},
	ir.FloatToInt: {"cvt.rzi", 's', 'f'}, ir.FloatToUint: {"cvt.rzi", 'u', 'f'}, ir.FloatToFloat: {"cvt", 'f', 'f'},
	ir.Floor: {"cvt.rmi", 'f', 'f'}, ir.Ceil: {"cvt.rpi", 'f', 'f'},
	ir.RoundToZero: {"cvt.rzi", 'f', 'f'}, ir.RoundToEven: {"cvt.rni", 'f', 'f'},
}

func (f *function) operands(d ptx.Operand, args []*ir.Value) []ptx.Operand {
	list := append(make([]ptx.Operand, 0, 1+len(args)), d)
	for _, a := range args {
		if a.Op == ir.Const && a.Type == ir.F64 {
			list = append(list, f.double(ptx.Float64(a.Int)))
		} else {
			list = append(list, f.in(ir.Generic, a))
		}
	}
	return list
}

// arithmetic emits a pure value.
func (f *function) arithmetic(v *ir.Value) {
	d, t := f.names[v.ID], v.Type
	x, y := v.Args[0], v.Args[len(v.Args)-1]
	if c, ok := conversions[v.Op]; ok {
		if v.Op == ir.FloatToFloat && t == ir.F32 {
			c.opcode = "cvt.rn"
		}
		f.emit(typed(typed(c.opcode, c.to, t), c.from, x.Type), d, f.operand(x))
		return
	}
	switch {
	case v.Op == ir.Native:
		f.native(v)
	case v.Op == ir.Select:
		space := f.spaces[v.ID]
		f.emit(typed("selp", 'u', f.class(v)), d, f.in(space, v.Args[1]), f.in(space, y), f.reg(x))
	case v.Op == ir.Bitcast:
		f.emit(typed("mov", 'b', t), d, f.operand(x))
	case v.Op == ir.SignExtend:
		f.emit(fmt.Sprint("cvt.s32.s", v.Int), d, f.operand(x))
	case v.Op == ir.CopySign:
		f.emit(typed("copysign", 'f', t), d, f.operand(y), f.operand(x))
	case v.Negated() != nil:
		f.emit("not.pred", d, f.reg(x))
	case v.Op == ir.Div && t.IsFloat() && x.Op == ir.Const && x.FloatValue() == 1:
		f.emit(typed("rcp.rn", 'f', t), d, f.operand(y))
	case (v.Op == ir.Min || v.Op == ir.Max) && t.IsFloat():
		f.extreme(v)
	case t == ir.I32 && v.Op == ir.Sub && x.IsConst(0):
		f.negate(d, y)
	case t == ir.I32 && v.Op == ir.Mul && y.IsConst(-1):
		f.negate(d, x)
	case v.Op == ir.Mul && t.IsInt():
		f.multiply(d, x, y)
	case v.Op.IsDivision() && t.IsInt():
		f.divide(v)
	default:
		f.plain(v, d)
	}
}

func (f *function) plain(v *ir.Value, d ptx.Name) {
	form, t := forms[v.Op], v.Args[0].Type
	opcode := form.integer
	if t.IsFloat() {
		opcode = form.float
	}
	f.emit(typed(opcode, form.kind, t), f.operands(d, v.Args)...)
}

// extreme lets NaN spread, as Go does; the plain instructions prefer a number.
func (f *function) extreme(v *ir.Value) {
	const firstWithNaN = 80
	d, t := f.names[v.ID], v.Type
	if t == ir.F32 && f.SM >= firstWithNaN {
		f.emit(forms[v.Op].float+".NaN.f32", f.operands(d, v.Args)...)
		return
	}
	x, y, number := f.operand(v.Args[0]), f.operand(v.Args[1]), f.temp(t)
	f.plain(v, number)
	nan := ptx.Operand(ptx.Float32(0x7fffffff))
	if t == ir.F64 {
		nan = ptx.Float64(0x7ff8000000000001)
	}
	f.emit(typed("selp", 'f', t), d, nan, number, f.compute(ir.Bool, typed("setp.nan", 'f', t), x, y))
}

// negate avoids neg.s32. Where its operand is half of a 64-bit register, ptxas 13.0 folds it into a
// following right shift and addition, and the GPU then computes y + (-x)>>k wrongly.
func (f *function) negate(d ptx.Name, x *ir.Value) {
	f.emit("add.s32", d, f.compute(ir.I32, "not.b32", f.operand(x)), ptx.Int(1))
}

func (f *function) multiply(d ptx.Name, x, y *ir.Value) {
	shortX, kind := narrowed(x)
	shortY, kindY := narrowed(y)
	switch {
	case shortX != nil && kind == kindY:
		f.emit(typed("mul.wide", kind, ir.I32), d, f.operand(shortX), f.operand(shortY))
	case shortX != nil && y.Op == ir.Const && fitsWord(y.Int, kind):
		f.emit(typed("mul.wide", kind, ir.I32), d, f.operand(shortX), ptx.Int(y.Int))
	case y.Op == ir.Const && y.Int > 0 && y.Int&(y.Int-1) == 0:
		f.emit(typed("shl", 'b', x.Type), d, f.operand(x), ptx.Int(bits.TrailingZeros64(uint64(y.Int))))
	default:
		f.emit(typed("mul.lo", 's', x.Type), d, f.operand(x), f.operand(y))
	}
}

func fitsWord(n int64, kind byte) bool {
	if kind == 's' {
		return n == int64(int32(n))
	}
	return n == int64(uint32(n))
}

// divide settles what PTX leaves open, a divisor of -1, and takes a short cut for small 64-bit operands.
func (f *function) divide(v *ir.Value) {
	d, t, form := f.names[v.ID], v.Type, forms[v.Op]
	x, y := f.operand(v.Args[0]), f.operand(v.Args[1])
	slow, done := f.newLabel(), f.newLabel()
	if t == ir.I64 {
		high := f.compute(t, "shr.u64", f.compute(t, "or.b64", x, y), ptx.Int(32))
		f.branchIf(f.compute(ir.Bool, "setp.ne.u64", high, ptx.Int(0)), slow)
		f.emit("cvt.u64.u32", d, f.compute(ir.I32, form.integer+".u32", f.lowWord(v.Args[0]), f.lowWord(v.Args[1])))
		f.emit("bra", done)
		f.place(slow)
	}
	f.plain(v, d)
	if form.kind == 's' {
		minusOne := f.compute(ir.Bool, typed("setp.eq", 's', t), y, ptx.Int(-1))
		if v.Op == ir.Rem {
			x = ptx.Int(0)
		}
		f.emitIf(minusOne, typed("sub", 's', t), d, ptx.Int(0), x)
	}
	if t == ir.I64 {
		f.place(done)
	}
}

// pointer emits a pure value whose first argument is a pointer.
func (f *function) pointer(v *ir.Value) {
	d, p := f.names[v.ID], v.Args[0]
	switch v.Op {
	case ir.Offset:
		offset := v.Int
		if f.class(v) == ir.I32 {
			offset = int64(int32(offset))
		}
		f.emit(typed("add", 's', f.class(v)), d, f.reg(p), ptx.Int(offset))
	case ir.Index:
		i, size := v.Args[1], ptx.Int(v.Int)
		switch short, kind := narrowed(i); {
		case f.class(v) == ir.I32:
			f.emit("mad.lo.s32", d, f.lowWord(i), size, f.reg(p))
		case v.Int == 1:
			f.emit("add.s64", d, f.reg(p), f.operand(i))
		case short != nil && fitsWord(v.Int, kind):
			f.emit("add.s64", d, f.reg(p), f.compute(ir.I64, typed("mul.wide", kind, ir.I32), f.operand(short), size))
		default:
			f.emit("mad.lo.s64", d, f.operand(i), size, f.reg(p))
		}
	case ir.Native:
		f.emit(string(v.Aux.(ir.Text)), d, f.reg(p))
	case ir.NonNil:
		f.emit("setp.ne.u64", d, f.in(ir.Generic, p), ptx.Int(0))
	case ir.IsLocal:
		f.emit("isspacep.local", d, f.in(ir.Generic, p))
	default:
		f.plain(v, d)
	}
}
