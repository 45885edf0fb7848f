package lir

import (
	"math"
	"math/bits"
)

// divideByConstant multiplies by the reciprocal, after Granlund and Montgomery's
// "Division by Invariant Integers using Multiplication".
func (b *Builder) divideByConstant(v *Value) *Value {
	x, y := v.Args[0], v.Args[1]
	signed := v.Op == Div || v.Op == Rem
	var quotient *Value
	switch d := y.Int; {
	case d == 0, d == math.MinInt64, d < 0 && !signed:
		return v
	case d > 0 && (!signed || bound(x) < 64):
		if (v.Op == Rem || v.Op == RemUnsigned) && d&(d-1) == 0 {
			return b.Op(And, x, b.Int(d-1))
		}
		quotient = b.unsignedQuotient(x, uint64(d))
	case d > 0:
		quotient = b.signedQuotient(x, uint64(d))
	default:
		quotient = b.Op(Sub, b.Int(0), b.signedQuotient(x, uint64(-d)))
	}
	if v.Op == Div || v.Op == DivUnsigned {
		return quotient
	}
	return b.Op(Sub, x, b.Op(Mul, quotient, y))
}

func (b *Builder) shift(op Op, x *Value, n int) *Value { return b.Op(op, x, b.Int(int64(n))) }

func (b *Builder) unsignedQuotient(x *Value, d uint64) *Value {
	log := bits.Len64(d - 1)
	switch {
	case d&(d-1) == 0:
		return b.shift(ShiftRight, x, log)
	case bound(x)+log <= 64:
		return b.Op(MulHighUnsigned, x, b.Int(int64(math.MaxUint64/d+1)))
	}
	m, _ := bits.Div64(1<<log-d, 0, d)
	high := b.Op(MulHighUnsigned, x, b.Int(int64(m+1)))
	half := b.shift(ShiftRight, b.Op(Sub, x, high), 1)
	return b.shift(ShiftRight, b.Op(Add, half, high), log-1)
}

func (b *Builder) signedQuotient(x *Value, d uint64) *Value {
	if d == 1 {
		return x
	}
	log, sign := bits.Len64(d-1), b.shift(ShiftRightSigned, x, 63)
	if d&(d-1) == 0 {
		return b.shift(ShiftRightSigned, b.Op(Add, x, b.shift(ShiftRight, sign, 64-log)), log)
	}
	m, _ := bits.Div64(1<<(log-1), 0, d)
	high := b.Op(Add, b.Op(MulHigh, x, b.Int(int64(m+1))), x)
	return b.Op(Sub, b.shift(ShiftRightSigned, high, log-1), sign)
}
