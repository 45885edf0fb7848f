package opt

import (
	"math"
	"math/bits"

	"github.com/gpurepl/gpurepl/internal/compiler/ir"
)

// An Interval holds the signed values that an integer may have. A Bool is 0 or 1, and a pointer
// counts as 0 if it is nil and as 1 if not.
type Interval struct{ Lo, Hi int64 }

// Exactly returns the interval of one number.
func Exactly(n int64) Interval { return Interval{n, n} }

// Anything returns the interval of a value of which nothing is known.
func Anything(t ir.Type) Interval {
	switch t {
	case ir.Bool, ir.Ptr:
		return Interval{0, 1}
	case ir.I32:
		return Interval{math.MinInt32, math.MaxInt32}
	}
	return Interval{math.MinInt64, math.MaxInt64}
}

var unsigned32 = Interval{0, math.MaxUint32}

func (a Interval) within(b Interval) bool { return b.Lo <= a.Lo && a.Hi <= b.Hi }

func (a Interval) join(b Interval) Interval { return Interval{min(a.Lo, b.Lo), max(a.Hi, b.Hi)} }

// meet returns a as it is where the two are apart: such code never runs, and nothing is concluded from that.
func (a Interval) meet(b Interval) Interval {
	if both := (Interval{max(a.Lo, b.Lo), min(a.Hi, b.Hi)}); both.Lo <= both.Hi {
		return both
	}
	return a
}

// orAnything accounts for wrapping.
func (a Interval) orAnything(t ir.Type, exact bool) Interval {
	if exact && a.within(Anything(t)) {
		return a
	}
	return Anything(t)
}

func addExact(x, y int64) (int64, bool) { return x + y, (x+y > x) == (y > 0) }

func subExact(x, y int64) (int64, bool) { return x - y, (x-y < x) == (y > 0) }

func mulExact(x, y int64) (int64, bool) {
	hi, lo := bits.Mul64(uint64(x), uint64(y))
	high := int64(hi) - x>>63&y - y>>63&x
	return int64(lo), high == int64(lo)>>63
}

// corners applies an operation that is monotonic in each operand, and reports whether it never wraps.
func corners(a, b Interval, op func(x, y int64) (int64, bool)) (Interval, bool) {
	p, ok1 := op(a.Lo, b.Lo)
	q, ok2 := op(a.Lo, b.Hi)
	r, ok3 := op(a.Hi, b.Lo)
	s, ok4 := op(a.Hi, b.Hi)
	return Interval{min(p, q, r, s), max(p, q, r, s)}, ok1 && ok2 && ok3 && ok4
}

func arithmetic(t ir.Type, a, b Interval, op func(x, y int64) (int64, bool)) Interval {
	r, exact := corners(a, b, op)
	return r.orAnything(t, exact)
}

// transfer returns the range of the pure integer or Bool v, given those of its last two operands.
func transfer(v *ir.Value, a, b Interval) Interval {
	t, natural := v.Type, a.Lo >= 0 && b.Lo >= 0
	switch v.Op {
	case ir.Add:
		return arithmetic(t, a, b, addExact)
	case ir.Sub:
		return arithmetic(t, a, b, subExact)
	case ir.Mul:
		return arithmetic(t, a, b, mulExact)
	case ir.Div, ir.DivU, ir.Rem, ir.RemU:
		return quotientRange(v.Op, t, a, b)
	case ir.And, ir.Or, ir.Xor:
		return bitwiseRange(v.Op, t, a, b)
	case ir.Shl, ir.Shr, ir.ShrU:
		return shiftRange(v.Op, t, a, b)
	case ir.Min:
		return Interval{min(a.Lo, b.Lo), min(a.Hi, b.Hi)}
	case ir.Max:
		return Interval{max(a.Lo, b.Lo), max(a.Hi, b.Hi)}
	case ir.MinU:
		if natural {
			return Interval{min(a.Lo, b.Lo), min(a.Hi, b.Hi)}
		}
		if b.Lo >= 0 {
			return Interval{0, b.Hi}
		}
	case ir.MaxU, ir.Select:
		return a.join(b)
	case ir.OnesCount, ir.LeadingZeros:
		return Interval{0, v.Args[0].Type.Bits()}
	case ir.Trunc, ir.SExt, ir.NonNil:
		return a.orAnything(t, true)
	case ir.ZExt:
		if natural {
			return a
		}
		return unsigned32
	case ir.SignExtend:
		if all := (Interval{-1 << (v.Int - 1), 1<<(v.Int-1) - 1}); !a.within(all) {
			return all
		}
		return a
	}
	return Anything(t)
}

// quotientRange may leave out a zero divisor, since a Check comes before every use of the result.
func quotientRange(op ir.Op, t ir.Type, a, b Interval) Interval {
	if b.Lo < 0 || b.Hi == 0 {
		return Anything(t)
	}
	b.Lo = max(b.Lo, 1)
	switch {
	case op == ir.Div, op == ir.DivU && a.Lo >= 0:
		return arithmetic(t, a, b, func(x, y int64) (int64, bool) { return x / y, true })
	case op == ir.DivU:
		return Interval{0, int64(ir.Unsigned(t, -1) / uint64(b.Lo))}.orAnything(t, b.Lo > 1)
	case op == ir.RemU && a.Lo < 0:
		return Interval{0, b.Hi - 1}
	}
	return Interval{max(min(a.Lo, 0), 1-b.Hi), min(max(a.Hi, 0), b.Hi-1)}
}

func bitwiseRange(op ir.Op, t ir.Type, a, b Interval) Interval {
	switch {
	case t == ir.Bool && op == ir.And:
		return Interval{a.Lo & b.Lo, a.Hi & b.Hi}
	case t == ir.Bool && op == ir.Or:
		return Interval{a.Lo | b.Lo, a.Hi | b.Hi}
	case a.Lo == a.Hi && b.Lo == b.Hi && op == ir.Xor:
		return Exactly(a.Lo ^ b.Lo)
	case op == ir.And && a.Lo >= 0 && (b.Lo < 0 || a.Hi < b.Hi):
		return Interval{0, a.Hi}
	case op == ir.And && b.Lo >= 0:
		return Interval{0, b.Hi}
	}
	// No bit above those of the operands changes.
	ones := int64(1)<<bits.Len64(uint64(max(a.Hi, b.Hi, ^a.Lo, ^b.Lo))) - 1
	if a.Lo >= 0 && b.Lo >= 0 {
		return Interval{0, ones}
	}
	return Interval{^ones, ones}
}

func shiftRange(op ir.Op, t ir.Type, a, count Interval) Interval {
	if count.Lo < 0 {
		count = unsigned32
	}
	switch {
	case op == ir.Shl:
		return arithmetic(t, a, count, func(x, n int64) (int64, bool) { return x << n, x<<n>>n == x })
	case op == ir.Shr, a.Lo >= 0:
		return arithmetic(t, a, count, func(x, n int64) (int64, bool) { return x >> n, true })
	}
	return Interval{0, int64(ir.Unsigned(t, -1) >> count.Lo)}.orAnything(t, count.Lo > 0)
}

// compareRanges returns the range of a comparison of integers.
func compareRanges(op ir.Op, a, b Interval) Interval {
	var always, never bool
	switch op {
	case ir.Eq, ir.Ne:
		always, never = a == b && a.Lo == a.Hi, a.Hi < b.Lo || b.Hi < a.Lo
		if op == ir.Ne {
			always, never = never, always
		}
	case ir.Lt, ir.LtU:
		always, never = a.Hi < b.Lo, a.Lo >= b.Hi
	default:
		always, never = a.Hi <= b.Lo, a.Lo > b.Hi
	}
	switch {
	case (op == ir.LtU || op == ir.LeU) && (a.Lo < 0 || b.Lo < 0):
	case always:
		return Exactly(1)
	case never:
		return Exactly(0)
	}
	return Anything(ir.Bool)
}

func loadRange(v *ir.Value) Interval {
	switch v.Width() {
	case ir.U8:
		return Interval{0, math.MaxUint8}
	case ir.S8:
		return Interval{math.MinInt8, math.MaxInt8}
	case ir.U16:
		return Interval{0, math.MaxUint16}
	case ir.S16:
		return Interval{math.MinInt16, math.MaxInt16}
	}
	return Anything(v.Type)
}
