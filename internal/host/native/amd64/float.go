package amd64

import "github.com/gpurepl/gpurepl/internal/host/native/lir"

// The last bytes of opcodes for floats.
const (
	floatLoad, floatStore, floatCopy, floatCompare = 0x10, 0x11, 0x28, 0x2e
	floatAnd, floatOr, floatXor, floatMin          = 0x54, 0x56, 0x57, 0x5d
)

var floatOpcodes = map[lir.Op]byte{lir.Add: 0x58, lir.Mul: 0x59, lir.Sub: 0x5c, lir.Div: 0x5e, lir.Sqrt: 0x51}

var roundingModes = map[lir.Op]byte{lir.RoundToEven: 0, lir.Floor: 1, lir.Ceil: 2, lir.Trunc: 3}

// scalar returns the form of an instruction for one float of type t.
func scalar(opcode byte, t lir.Type) vexOpcode {
	if t == lir.Float32 {
		return vexOpcode{prefix: prefixF3, escape: escape0F, opcode: opcode}
	}
	return vexOpcode{prefix: prefixF2, escape: escape0F, opcode: opcode}
}

// whole returns the form of an instruction for all the bits of a register.
func whole(opcode byte) vexOpcode { return vexOpcode{escape: escape0F, opcode: opcode} }

func signBit(t lir.Type) int64 {
	if t == lir.Float32 {
		return 1 << 31
	}
	return -1 << 63
}

func (a *assembler) zero(d register) { a.vex(whole(floatXor), d, d, reg(d)) }

func (a *assembler) loadFloat(d register, src lir.Location) {
	switch {
	case src.Kind == lir.InRegister:
		a.vex(whole(floatCopy), d, 0, reg(src.Register))
	case src.Kind == lir.Immediate && src.Int == 0:
		a.zero(d)
	default:
		a.vex(scalar(floatLoad, lir.Float64), d, 0, a.operand(src))
	}
}

func (a *assembler) float(v *lir.Value, d register, args []lir.Location) {
	x := args[0].Register
	switch v.Op {
	case lir.Add, lir.Sub, lir.Mul, lir.Div, lir.Sqrt:
		a.vex(scalar(floatOpcodes[v.Op], v.Type), d, x, a.operand(args[len(args)-1]))
	case lir.Negate:
		a.vex(whole(floatXor), d, x, a.constant(signBit(v.Type)))
	case lir.Abs:
		a.vex(whole(floatAnd), d, x, a.constant(^signBit(v.Type)))
	case lir.Floor, lir.Ceil, lir.Trunc, lir.RoundToEven:
		a.vex(vexOpcode{prefix: prefix66, escape: escape0F3A, opcode: 0x0b}, d, x, reg(x))
		a.bytes(roundingModes[v.Op])
	case lir.Min:
		// The instruction gives its second operand for NaN and for zeros, so both orders are combined.
		a.vex(scalar(floatMin, v.Type), spareFloat, x, reg(args[1].Register))
		a.vex(scalar(floatMin, v.Type), d, spareFloat, reg(x))
		a.vex(whole(floatOr), d, d, reg(spareFloat))
	case lir.FusedMulAdd:
		a.loadFloat(spareFloat, args[2])
		a.vex(vexOpcode{prefix66, escape0F38, 0xb9, true}, spareFloat, x, reg(args[1].Register))
		a.vex(whole(floatCopy), d, 0, reg(spareFloat))
	default:
		panic("no instruction for " + v.Op.String())
	}
}

func (a *assembler) cast(op lir.Op, dst, src lir.Location) {
	d, x := dst.Register, src.Register
	wide := func(o vexOpcode) vexOpcode {
		o.wide = true
		return o
	}
	switch from, to := src.Type, dst.Type; {
	case !from.IsFloat() && !to.IsFloat():
		a.copy(d, reg(x))
	case op == lir.Reinterpret && to.IsFloat():
		a.vex(vexOpcode{prefix66, escape0F, 0x6e, to == lir.Float64}, d, 0, reg(x))
	case op == lir.Reinterpret:
		a.vex(vexOpcode{prefix66, escape0F, 0x7e, from == lir.Float64}, x, 0, reg(d))
	case !from.IsFloat():
		a.zero(d) // or the instruction would wait for the rest of the register
		a.vex(wide(scalar(0x2a, to)), d, d, reg(x))
	case !to.IsFloat():
		a.vex(wide(scalar(0x2c, from)), d, 0, reg(x))
	default:
		a.vex(scalar(0x5a, from), d, x, reg(x))
	}
}

// compareFloats exchanges the operands, since NaN sets the flags as for "below" and "equal".
func (a *assembler) compareFloats(c lir.Cond, x, y lir.Location) condition {
	o := whole(floatCompare)
	if x.Type == lir.Float64 {
		o.prefix = prefix66
	}
	a.vex(o, y.Register, 0, reg(x.Register))
	if c == lir.Eq || c == lir.Ne {
		a.setIf(equal, spare)
		a.setIf(noParity, rdx)
		a.plain(byteSize, 0x84, spare, reg(rdx)) // test
	}
	return [...]condition{
		lir.Eq: notEqual, lir.Ne: equal, lir.Lt: above, lir.Ge: belowOrEqual, lir.Le: aboveOrEqual, lir.Gt: below,
	}[c]
}
