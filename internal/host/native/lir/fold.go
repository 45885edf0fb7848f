package lir

import (
	"math"
	"math/bits"
)

// fold returns a value that does what v does. That is v itself, perhaps changed, if it is still to
// be placed, and nil for a Check that cannot fail.
func (b *Builder) fold(v *Value) *Value {
	switch {
	case v.Op == Offset || v.Op == Load || v.Op == Store:
		return foldAddress(v)
	case v.Op == Compare || v.Op == Select || v.Op == Check:
		return b.foldTest(v)
	case v.Op == Extend:
		return b.foldExtend(v)
	case v.Op == Convert || v.Op == Reinterpret:
		return b.foldCast(v)
	case v.Op == Div && v.Type.IsFloat():
		return b.foldReciprocal(v)
	case Add <= v.Op && v.Op <= RotateRight && !v.Type.IsFloat():
		return b.foldInteger(v)
	}
	return v
}

func (b *Builder) foldInteger(v *Value) *Value {
	commutes := v.Op == Add || v.Op == Mul || v.Op == And || v.Op == Or || v.Op == Xor
	if commutes && v.Args[0].Op == Const {
		v.Args[0], v.Args[1] = v.Args[1], v.Args[0]
	}
	x, y := v.Args[0], v.Args[1]
	if y.Op != Const {
		return v
	}
	n := y.Int
	if x.Op == Const {
		if result, ok := evaluate(v.Op, x.Int, n); ok {
			return b.Int(result)
		}
	}
	switch v.Op {
	case Div, Rem, DivUnsigned, RemUnsigned:
		return b.divideByConstant(v)
	case Sub:
		return b.Op(Add, x, b.Int(-n))
	case Mul:
		if n == 0 {
			return y
		} else if n&(n-1) == 0 {
			return b.Op(ShiftLeft, x, b.Int(int64(bits.TrailingZeros64(uint64(n)))))
		}
	case And:
		if n == -1 {
			return x
		}
	case Add, Or, Xor, ShiftLeft, ShiftRight, ShiftRightSigned, RotateRight:
		switch {
		case n == 0:
			return x
		case v.Op == Add && x.Op == Add && x.Args[1].current().Op == Const:
			return b.Op(Add, x.Args[0].current(), b.Int(n+x.Args[1].current().Int))
		case v.Op == Xor && n == 1 && x.Op == Compare:
			return b.Compare(x.Cond.Not(), x.Args[0], x.Args[1])
		}
	}
	return v
}

func evaluate(op Op, x, y int64) (result int64, ok bool) {
	switch op {
	case Add:
		return x + y, true
	case Sub:
		return x - y, true
	case Mul:
		return x * y, true
	case And:
		return x & y, true
	case Or:
		return x | y, true
	case Xor:
		return x ^ y, true
	case ShiftLeft:
		return x << (y & 63), true
	case ShiftRight:
		return int64(uint64(x) >> (y & 63)), true
	case ShiftRightSigned:
		return x >> (y & 63), true
	}
	return 0, false
}

// bound returns a number of bits that the unsigned value of v is sure to fit.
func bound(v *Value) int {
	switch v.Op {
	case Const:
		return bits.Len64(uint64(v.Int))
	case Load, Extend:
		if !v.Width.Signed() {
			return v.Width.Bits()
		}
	case Compare:
		return 1
	case LeadingZeros, TrailingZeros, OnesCount:
		return 7
	case And:
		if v.Args[1].Op == Const {
			return bound(v.Args[1])
		}
	case ShiftRight:
		if x := v.Args[0]; v.Args[1].Op == Const && x.Op != ShiftRight {
			return max(0, bound(x)-int(v.Args[1].Int&63))
		}
	}
	return 64
}

func (b *Builder) foldExtend(v *Value) *Value {
	x, size := v.Args[0], v.Width.Bits()
	switch {
	case v.Width == Whole, bound(x) < size, bound(x) == size && !v.Width.Signed():
		return x
	case (x.Op == Load || x.Op == Extend) && x.Width.Signed() && v.Width.Signed() && x.Width.Bits() <= size:
		return x
	case x.Op == Const && v.Width.Signed():
		return b.Int(x.Int << (64 - size) >> (64 - size))
	case x.Op == Const:
		return b.Int(x.Int & (1<<size - 1))
	case x.Op == Extend && x.Width.Bits() >= size:
		v.Args[0] = x.Args[0]
	}
	return v
}

func (b *Builder) foldCast(v *Value) *Value {
	switch x := v.Args[0]; {
	case x.Type == v.Type:
		return x
	case x.Op != Const:
	case v.Op == Reinterpret && v.Type != Pointer:
		return b.Const(v.Type, x.Int)
	case v.Op == Convert && x.Type == Int && x.Int == int64(int32(x.Int)):
		return b.Float(v.Type, float64(x.Int))
	}
	return v
}

// foldReciprocal multiplies in place of dividing by a power of two, which gives the same bits.
func (b *Builder) foldReciprocal(v *Value) *Value {
	y := v.Args[1]
	if y.Op != Const {
		return v
	}
	divisor := math.Float64frombits(uint64(y.Int))
	if v.Type == Float32 {
		divisor = float64(math.Float32frombits(uint32(y.Int)))
	}
	if fraction, exponent := math.Frexp(divisor); math.Abs(fraction) != 0.5 || exponent < -100 || exponent > 100 {
		return v
	}
	return b.Op(Mul, v.Args[0], b.Float(v.Type, 1/divisor))
}

// foldAddress moves into v the arithmetic that its address comes from.
func foldAddress(v *Value) *Value {
	first := len(v.Args) - len(v.address())
	if address := v.address(); len(address) == 2 && address[1].Op == Const && fits32(address[1].Int) {
		if sum := v.Int + address[1].Int*int64(v.Scale); fits32(sum) {
			v.Int, v.Scale, v.Args = sum, 0, v.Args[:first+1]
		}
	}
	address := v.address()
	if base := address[0]; base.Op == Offset && len(address)+len(base.Args) <= 3 && fits32(v.Int+base.Int) {
		indexes := address[1:]
		v.Int, v.Scale = v.Int+base.Int, max(v.Scale, base.Scale)
		v.Args = append(append(v.Args[:first:first], base.Args...), indexes...)
	}
	if v.Op == Offset && v.Int == 0 && len(v.Args) == 1 {
		return v.Args[0]
	}
	return v
}

func (b *Builder) foldTest(v *Value) *Value {
	holds, known := b.decide(v)
	switch {
	case !known, v.Op == Check && !holds:
		return v
	case v.Op == Check:
		return nil
	case v.Op == Select && holds:
		return v.Args[2]
	case v.Op == Select:
		return v.Args[3]
	case holds:
		return b.Int(1)
	}
	return b.Int(0)
}

// decide puts the condition of v into its plainest form, and says how it comes out if that is known.
func (b *Builder) decide(v *Value) (holds, known bool) {
	if inner := v.Args[0]; inner.Op == Compare && v.Args[1].IsConst(0) && v.Cond <= Ne {
		if v.Op != Select || !inner.isFloatEquality() {
			negated := v.Cond == Eq
			v.Cond, v.Args[0], v.Args[1] = inner.Cond, inner.Args[0].current(), inner.Args[1].current()
			if negated {
				v.Cond = v.Cond.Not()
			}
		}
	}
	if v.Args[0].Type.IsFloat() {
		return false, false
	}
	if v.Args[0].Op == Const && v.Args[1].Op != Const {
		v.Cond, v.Args[0], v.Args[1] = v.Cond.mirrored(), v.Args[1], v.Args[0]
	}
	if v.Args[1].IsConst(0) { // nil too
		v.Args[1] = b.Int(0)
	}
	x, y := v.Args[0], v.Args[1]
	switch {
	case x == y:
		return v.Cond.holds(0, 0), true
	case y.Op != Const:
	case x.Op == Const:
		return v.Cond.holds(x.Int, y.Int), true
	case y.Int == 0 && v.Cond <= Ne && (x.Op == Alloc || x.Op == Local || x.Op == Offset && x.Int > 0):
		return v.Cond == Ne, true
	case y.Int == 0 && (v.Cond == Below || v.Cond == AboveOrEq):
		return v.Cond == AboveOrEq, true
	case v.Cond > Ne && bound(x) < 64 && v.Cond.holds(0, y.Int) == v.Cond.holds(1<<bound(x)-1, y.Int):
		return v.Cond.holds(0, y.Int), true
	}
	if b.known != nil {
		return b.known.outcome(v, b.Block)
	}
	return false, false
}

func (c Cond) holds(x, y int64) bool {
	var holds bool
	switch c &^ 1 {
	case Eq:
		holds = x == y
	case Lt:
		holds = x < y
	case Le:
		holds = x <= y
	case Below:
		holds = uint64(x) < uint64(y)
	default:
		holds = uint64(x) <= uint64(y)
	}
	return holds == (c&1 == 0)
}
