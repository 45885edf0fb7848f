package ir

import (
	"math"
	"math/bits"
)

// normalize returns the bits of a constant in their one form.
func normalize(t Type, n int64) int64 {
	switch t {
	case Bool:
		return n & 1
	case I32:
		return int64(int32(n))
	case F32:
		return int64(uint32(n))
	}
	return n
}

// Unsigned returns an integer constant of type t without its sign.
func Unsigned(t Type, n int64) uint64 {
	if t == I32 {
		return uint64(uint32(n))
	}
	return uint64(n)
}

// Eval computes v as if its first two arguments were the constants x and y.
// It reports false for what it leaves to the device.
func (v *Value) Eval(x, y int64) (int64, bool) {
	if len(v.Args) == 0 || len(v.Args) > 2 {
		return 0, false
	}
	eval := evalInt
	if v.Args[0].Type.IsFloat() {
		eval = evalFloat
	}
	n, ok := eval(v, x, y)
	return normalize(v.Type, n), ok
}

func evalInt(v *Value, x, y int64) (int64, bool) {
	t := v.Args[0].Type
	ux, uy := Unsigned(t, x), Unsigned(t, y)
	if y == 0 && v.Op.IsDivision() {
		return 0, false
	}
	var n int64
	switch v.Op {
	case Add:
		n = x + y
	case Sub:
		n = x - y
	case Mul:
		n = x * y
	case Div:
		n = x / y
	case DivU:
		n = int64(ux / uy)
	case Rem:
		n = x % y
	case RemU:
		n = int64(ux % uy)
	case And:
		n = x & y
	case Or:
		n = x | y
	case Xor:
		n = x ^ y
	case Shl:
		n = x << uint32(y)
	case Shr:
		n = x >> uint32(y)
	case ShrU:
		n = int64(ux >> uint32(y))
	case Min:
		n = min(x, y)
	case Max:
		n = max(x, y)
	case MinU:
		n = int64(min(ux, uy))
	case MaxU:
		n = int64(max(ux, uy))
	case Eq:
		n = bit(x == y)
	case Ne:
		n = bit(x != y)
	case Lt:
		n = bit(x < y)
	case Le:
		n = bit(x <= y)
	case LtU:
		n = bit(ux < uy)
	case LeU:
		n = bit(ux <= uy)
	case OnesCount:
		n = int64(bits.OnesCount64(ux))
	case LeadingZeros:
		n = t.Bits() - int64(bits.Len64(ux))
	case Trunc, SExt, Bitcast:
		n = x
	case ZExt:
		n = int64(ux)
	case SignExtend:
		n = x << (64 - v.Int) >> (64 - v.Int)
	case IntToFloat:
		n = toFloat(v.Type, x)
	case UintToFloat:
		n = toFloat(v.Type, ux)
	default:
		return 0, false
	}
	return n, true
}

// toFloat rounds once, which going through float64 would not.
func toFloat[T int64 | uint64](t Type, n T) int64 {
	if t == F32 {
		return int64(math.Float32bits(float32(n)))
	}
	return floatBits(t, float64(n))
}

// evalFloat works in float64, which has enough bits to round these float32 operations correctly.
func evalFloat(v *Value, xBits, yBits int64) (int64, bool) {
	t := v.Args[0].Type
	x, y := floatOf(t, xBits), floatOf(t, yBits)
	var r float64
	switch v.Op {
	case Bitcast, Rounded:
		return xBits, true
	case Eq:
		return bit(x == y), true
	case Ne:
		return bit(x != y), true
	case Lt:
		return bit(x < y), true
	case Le:
		return bit(x <= y), true
	case FloatToInt, FloatToUint:
		return int64(x), 0 <= x && x < 1<<31
	case Add:
		r = x + y
	case Sub:
		r = x - y
	case Mul:
		r = x * y
	case Div:
		r = x / y
	case Neg:
		r = -x
	case Abs:
		r = math.Abs(x)
	case Sqrt:
		r = math.Sqrt(x)
	case FloatToFloat:
		r = x
	default:
		return 0, false
	}
	return floatBits(v.Type, r), true
}
