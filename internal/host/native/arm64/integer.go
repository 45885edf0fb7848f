package arm64

import "github.com/gpurepl/gpurepl/internal/host/native/lir"

var integerOpcodes = map[lir.Op]uint32{
	lir.Add: opAdd, lir.Sub: opSub, lir.And: 0x8a000000, lir.Or: opOr, lir.Xor: 0xca000000,
	lir.Mul: 0x9b007c00, lir.MulHigh: 0x9b407c00, lir.MulHighUnsigned: 0x9bc07c00,
	lir.Div: 0x9ac00c00, lir.DivUnsigned: 0x9ac00800,
	lir.ShiftLeft: 0x9ac02000, lir.ShiftRight: 0x9ac02400,
	lir.ShiftRightSigned: 0x9ac02800, lir.RotateRight: 0x9ac02c00,
}

// withImmediate writes an addition or a subtraction, given the opcode of its form for registers.
func (a *assembler) withImmediate(opcode uint32, d, x register, n int64) {
	const ofRegisters, ofImmediate = 0x0b000000, 0x11000000
	if 0 <= n && n < 1<<12 {
		a.op(opcode&^ofRegisters|ofImmediate|uint32(n)<<10, d, x, 0)
		return
	}
	a.loadImmediate(far, n)
	a.op(opcode, d, x, far)
}

func (a *assembler) addImmediate(d, x register, n int64) {
	if n < 0 {
		a.withImmediate(opSub, d, x, -n)
	} else {
		a.withImmediate(opAdd, d, x, n)
	}
}

func (a *assembler) integer(v *lir.Value, d register, args []lir.Location) {
	const opCountZeros = 0xdac01000
	x := args[0].Register
	switch v.Op {
	case lir.Rem:
		a.remainder(lir.Div, d, x, args[1].Register)
	case lir.RemUnsigned:
		a.remainder(lir.DivUnsigned, d, x, args[1].Register)
	case lir.Extend:
		a.bitfield(v.Width.Signed(), d, x, 0, int64(v.Width.Bits()-1))
	case lir.LeadingZeros:
		a.op(opCountZeros, d, x, 0)
	case lir.TrailingZeros:
		a.op(0xdac00000, d, x, 0) // rbit
		a.op(opCountZeros, d, d, 0)
	case lir.OnesCount:
		a.op(floatFromBits|double|longInteger, scratchFloat, x, 0)
		a.op(0x0e205800, scratchFloat, scratchFloat, 0) // cnt, in each byte
		a.op(0x0e31b800, scratchFloat, scratchFloat, 0) // addv
		a.op(floatToBits, d, scratchFloat, 0)
	case lir.ReverseBytes:
		a.op(0xdac00c00, d, x, 0)
	case lir.Compare:
		a.op(0x9a800400|uint32(a.compare(v.Cond, args[0], args[1])^1)<<12, d, zero, zero) // csinc
	case lir.Select:
		a.op(0x9a800000|uint32(a.compare(v.Cond, args[0], args[1]))<<12, d, args[2].Register, args[3].Register)
	default:
		a.binary(v.Op, d, x, args[1])
	}
}

func (a *assembler) binary(op lir.Op, d, x register, y lir.Location) {
	constant, count := y.Kind == lir.Immediate, y.Int&63
	switch {
	case constant && op == lir.Add:
		a.addImmediate(d, x, y.Int)
	case constant && op == lir.ShiftLeft:
		a.bitfield(false, d, x, -count&63, 63-count)
	case constant && (op == lir.ShiftRight || op == lir.ShiftRightSigned):
		a.bitfield(op == lir.ShiftRightSigned, d, x, count, 63)
	case integerOpcodes[op] == 0:
		panic("no instruction for " + op.String())
	default:
		a.op(integerOpcodes[op], d, x, a.inRegister(y))
	}
}

func (a *assembler) remainder(division lir.Op, d, x, y register) {
	const opMultiplySubtract = 0x9b008000
	a.op(integerOpcodes[division], scratch, x, y)
	a.op(opMultiplySubtract|uint32(x)<<10, d, scratch, y)
}

// bitfield takes the bits of x up to top, and rotates them right.
func (a *assembler) bitfield(signed bool, d, x register, rotation, top int64) {
	opcode := uint32(0xd3400000)
	if signed {
		opcode = 0x93400000
	}
	a.op(opcode|uint32(rotation)<<16|uint32(top)<<10, d, x, 0)
}

// A condition is a test of the flags. Its last bit negates it.
type condition uint32

const (
	equal condition = iota
	notEqual
	higherOrSame
	lower
	minus
	plus
	_ // overflow
	_
	higher
	lowerOrSame
	greaterOrEqual
	less
	greater
	lessOrEqual
)

// compare sets the flags, and returns the condition on them that stands for c.
func (a *assembler) compare(c lir.Cond, x, y lir.Location) condition {
	switch {
	case x.Type.IsFloat():
		a.op(floatCompare|precision(x.Type), 0, x.Register, y.Register)
		return [...]condition{
			lir.Eq: equal, lir.Ne: notEqual, lir.Lt: minus, lir.Ge: plus, lir.Le: lowerOrSame, lir.Gt: higher,
		}[c]
	case y.Kind == lir.Immediate:
		a.withImmediate(opSubSettingFlags, zero, x.Register, y.Int)
	default:
		a.op(opSubSettingFlags, zero, x.Register, a.inRegister(y))
	}
	return [...]condition{
		lir.Eq: equal, lir.Ne: notEqual, lir.Lt: less, lir.Ge: greaterOrEqual, lir.Le: lessOrEqual, lir.Gt: greater,
		lir.Below: lower, lir.AboveOrEq: higherOrSame, lir.BelowOrEq: lowerOrSame, lir.Above: higher,
	}[c]
}
