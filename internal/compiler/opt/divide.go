package opt

import (
	"math/big"
	"math/bits"

	"github.com/gpurepl/gpurepl/internal/compiler/ir"
)

// divide emits a quotient or a remainder. natural says that the top bit of both operands is clear.
// A constant divisor becomes a multiplication, by the method of Granlund and Montgomery.
func divide(b *ir.Builder, op ir.Op, x, d *ir.Value, natural bool) *ir.Value {
	if unsigned, ok := unsignedForm[op]; ok && natural {
		op = unsigned
	}
	signed := op == ir.Div || op == ir.Rem
	if d.Op != ir.Const || d.Int == 0 || x.Op == ir.Const {
		return b.Binary(op, x, d)
	}
	divisor := ir.Unsigned(x.Type, d.Int)
	var q *ir.Value
	switch {
	case op == ir.RemU && divisor&(divisor-1) == 0:
		return b.Imm(ir.And, x, d.Int-1)
	case !signed:
		q = unsignedQuotient(b, x, divisor, natural)
	case d.Int > 0:
		q = signedQuotient(b, x, divisor)
	default:
		q = b.Binary(ir.Sub, b.Const(x.Type, 0), signedQuotient(b, x, uint64(-d.Int)))
	}
	if op == ir.Div || op == ir.DivU {
		return q
	}
	return b.Binary(ir.Add, x, b.Imm(ir.Mul, q, -d.Int))
}

// reciprocal returns the low bits of 2^power/d + 1.
func reciprocal(power int64, d uint64) int64 {
	m := new(big.Int).Lsh(big.NewInt(1), uint(power))
	m.Div(m, new(big.Int).SetUint64(d))
	return int64(m.And(m, new(big.Int).SetUint64(^uint64(0))).Uint64() + 1)
}

func unsignedQuotient(b *ir.Builder, x *ir.Value, d uint64, natural bool) *ir.Value {
	width, log := x.Type.Bits(), int64(bits.Len64(d-1))
	switch {
	case d&(d-1) == 0:
		return b.Imm(ir.ShrU, x, log)
	case natural:
		return b.Imm(ir.ShrU, b.Imm(ir.MulHiU, x, reciprocal(width-1+log, d)), log-1)
	}
	high := b.Imm(ir.MulHiU, x, reciprocal(width+log, d))
	return b.Imm(ir.ShrU, b.Binary(ir.Add, high, b.Imm(ir.ShrU, b.Binary(ir.Sub, x, high), 1)), log-1)
}

func signedQuotient(b *ir.Builder, x *ir.Value, d uint64) *ir.Value {
	if d == 1 {
		return x
	}
	width, log := x.Type.Bits(), int64(bits.Len64(d-1))
	sign := b.Imm(ir.Shr, x, width-1)
	if d&(d-1) == 0 {
		return b.Imm(ir.Shr, b.Binary(ir.Add, x, b.Imm(ir.ShrU, sign, width-log)), log)
	}
	high := b.Binary(ir.Add, x, b.Imm(ir.MulHi, x, reciprocal(width-1+log, d)))
	return b.Binary(ir.Sub, b.Imm(ir.Shr, high, log-1), sign)
}
