package amd64

import "github.com/gpurepl/gpurepl/internal/host/native/lir"

// The digits that choose among the arithmetic instructions.
const (
	addDigit, orDigit, andDigit, subDigit, xorDigit, compareDigit register = 0, 1, 4, 5, 6, 7
)

var arithmeticDigits = map[lir.Op]register{
	lir.Add: addDigit, lir.Sub: subDigit, lir.And: andDigit, lir.Or: orDigit, lir.Xor: xorDigit,
}

// The digits that choose among the instructions with one operand.
const (
	opUnary                                                                  = 0xf7
	negateDigit, mulDigit, signedMulDigit, divDigit, signedDivDigit register = 3, 4, 5, 6, 7
)

func (a *assembler) arithmetic(digit, dst register, src operand) {
	a.plain(quadSize, uint16(digit)<<3|3, dst, src)
}

func (a *assembler) withImmediate(digit, dst register, n int64) {
	if n == int64(int8(n)) {
		a.plain(quadSize, 0x83, digit, reg(dst))
		a.bytes(byte(n))
		return
	}
	a.plain(quadSize, 0x81, digit, reg(dst))
	a.long(n)
}

func (a *assembler) integer(v *lir.Value, d register, args []lir.Location) {
	x := args[0].Register
	switch v.Op {
	case lir.Add, lir.Sub, lir.And, lir.Or, lir.Xor:
		a.binary(v.Op, d, x, args[1])
	case lir.Mul:
		a.multiply(d, x, args[1])
	case lir.Div, lir.Rem, lir.DivUnsigned, lir.RemUnsigned, lir.MulHigh, lir.MulHighUnsigned:
		a.double(v.Op, d, x, args[1].Register)
	case lir.ShiftLeft, lir.ShiftRight, lir.ShiftRightSigned, lir.RotateRight:
		a.shift(v.Op, d, x, args[1])
	case lir.Extend:
		a.extend(v.Width, d, reg(x))
	case lir.LeadingZeros:
		a.count(0x0fbd, d, x)
	case lir.TrailingZeros:
		a.count(0x0fbc, d, x)
	case lir.OnesCount:
		a.count(0x0fb8, d, x)
	case lir.ReverseBytes:
		a.copy(d, reg(x))
		a.bytes(0x48|byte(d>>3), 0x0f, 0xc8|byte(d&7))
	case lir.Compare:
		a.setIf(a.compare(v.Cond, args[0], args[1]), spare)
		a.extend(lir.U8, d, reg(spare))
	case lir.Select:
		holds, yes, no := a.compare(v.Cond, args[0], args[1]), args[2].Register, args[3].Register
		if d == yes {
			holds, yes, no = holds^1, no, yes
		}
		a.copy(d, reg(no))
		a.plain(quadSize, 0x0f40|uint16(holds), d, reg(yes))
	default:
		panic("no instruction for " + v.Op.String())
	}
}

func (a *assembler) binary(op lir.Op, d, x register, y lir.Location) {
	digit := arithmeticDigits[op]
	switch {
	case op == lir.Add && d != x && y.Kind == lir.Immediate:
		a.plain(quadSize, opAddress, d, memory(x, y.Int))
	case op == lir.Add && d != x && y.Kind == lir.InRegister:
		a.plain(quadSize, opAddress, d, operand{kind: indirect, base: x, index: y.Register, scale: 1})
	case y.Kind == lir.Immediate:
		a.copy(d, reg(x))
		a.withImmediate(digit, d, y.Int)
	case d == x || !a.operand(y).is(d):
		a.copy(d, reg(x))
		a.arithmetic(digit, d, a.operand(y))
	case op == lir.Sub:
		a.plain(quadSize, opUnary, negateDigit, reg(d))
		a.arithmetic(addDigit, d, reg(x))
	default:
		a.arithmetic(digit, d, reg(x))
	}
}

func (a *assembler) multiply(d, x register, y lir.Location) {
	const opMultiply = 0x0faf
	switch {
	case y.Kind == lir.Immediate && (y.Int == 3 || y.Int == 5 || y.Int == 9):
		a.plain(quadSize, opAddress, d, operand{kind: indirect, base: x, index: x, scale: uint8(y.Int - 1)})
	case y.Kind == lir.Immediate:
		a.plain(quadSize, 0x69, d, reg(x))
		a.long(y.Int)
	case a.operand(y).is(d):
		a.plain(quadSize, opMultiply, d, reg(x))
	default:
		a.copy(d, reg(x))
		a.plain(quadSize, opMultiply, d, a.operand(y))
	}
}

// double writes the instructions that work on rdx and rax together.
func (a *assembler) double(op lir.Op, d, x, y register) {
	a.copy(spare, reg(rax))
	if y == rax {
		y = spare
	}
	a.copy(rax, reg(x))
	switch op {
	case lir.MulHigh:
		a.plain(quadSize, opUnary, signedMulDigit, reg(y))
	case lir.MulHighUnsigned:
		a.plain(quadSize, opUnary, mulDigit, reg(y))
	case lir.DivUnsigned, lir.RemUnsigned:
		a.loadImmediate(rdx, 0)
		a.plain(quadSize, opUnary, divDigit, reg(y))
	default:
		a.divideSigned(y)
	}
	if op == lir.Div || op == lir.DivUnsigned {
		a.copy(d, reg(rax))
	} else {
		a.copy(d, reg(rdx))
	}
	if d != rax {
		a.copy(rax, reg(spare))
	}
}

// divideSigned goes around the trap for the least integer divided by -1.
func (a *assembler) divideSigned(y register) {
	a.withImmediate(compareDigit, y, -1)
	ordinary := a.skip(0x70 | byte(notEqual))
	a.plain(quadSize, opUnary, negateDigit, reg(rax))
	a.loadImmediate(rdx, 0)
	done := a.skip(0xeb)
	ordinary()
	a.bytes(0x48, 0x99) // cqo
	a.plain(quadSize, opUnary, signedDivDigit, reg(y))
	done()
}

// skip writes a short jump to where land is then called.
func (a *assembler) skip(opcode byte) (land func()) {
	a.bytes(opcode, 0)
	from := len(a.text)
	return func() { a.text[from-1] = byte(len(a.text) - from) }
}

var shifts = map[lir.Op]struct {
	digit  register
	prefix byte // of the form that takes its count from any register
}{
	lir.ShiftLeft: {4, prefix66}, lir.ShiftRight: {5, prefixF2},
	lir.ShiftRightSigned: {7, prefixF3}, lir.RotateRight: {digit: 1},
}

func (a *assembler) shift(op lir.Op, d, x register, n lir.Location) {
	switch s := shifts[op]; {
	case n.Kind == lir.Immediate:
		a.copy(d, reg(x))
		a.plain(quadSize, 0xc1, s.digit, reg(d))
		a.bytes(byte(n.Int & 63))
	case op == lir.RotateRight: // takes its count from rcx only
		a.copy(rdx, reg(x))
		a.copy(spare, reg(rcx))
		a.copy(rcx, reg(n.Register))
		a.plain(quadSize, 0xd3, s.digit, reg(rdx))
		a.copy(rcx, reg(spare))
		a.copy(d, reg(rdx))
	default:
		a.vex(vexOpcode{s.prefix, escape0F38, 0xf7, true}, d, n.Register, reg(x))
	}
}

func (a *assembler) extend(w lir.Width, d register, src operand) {
	if w == lir.U32 {
		a.plain(longSize, opLoad, d, src)
		return
	}
	opcodes := [...]uint16{
		lir.Whole: opLoad, lir.U8: 0x0fb6, lir.S8: 0x0fbe, lir.U16: 0x0fb7, lir.S16: 0x0fbf, lir.S32: 0x63,
	}
	a.plain(quadSize, opcodes[w], d, src)
}

func (a *assembler) count(opcode uint16, d, x register) {
	a.bytes(0xf3)
	a.plain(quadSize, opcode, d, reg(x))
}

// A condition is the low digit of the instructions that test flags. Its last bit negates it.
type condition byte

const (
	below          condition = 2
	aboveOrEqual   condition = 3
	equal          condition = 4
	notEqual       condition = 5
	belowOrEqual   condition = 6
	above          condition = 7
	noParity       condition = 11
	less           condition = 12
	greaterOrEqual condition = 13
	lessOrEqual    condition = 14
	greater        condition = 15
)

func (a *assembler) setIf(c condition, d register) { a.plain(byteSize, 0x0f90|uint16(c), 0, reg(d)) }

// compare sets the flags, and returns the condition on them that stands for c.
func (a *assembler) compare(c lir.Cond, x, y lir.Location) condition {
	switch {
	case x.Type.IsFloat():
		return a.compareFloats(c, x, y)
	case y.Kind == lir.Immediate && y.Int == 0:
		a.plain(quadSize, 0x85, x.Register, reg(x.Register)) // test
	case y.Kind == lir.Immediate:
		a.withImmediate(compareDigit, x.Register, y.Int)
	default:
		a.arithmetic(compareDigit, x.Register, a.operand(y))
	}
	return [...]condition{
		lir.Eq: equal, lir.Ne: notEqual, lir.Lt: less, lir.Ge: greaterOrEqual, lir.Le: lessOrEqual, lir.Gt: greater,
		lir.Below: below, lir.AboveOrEq: aboveOrEqual, lir.BelowOrEq: belowOrEqual, lir.Above: above,
	}[c]
}
