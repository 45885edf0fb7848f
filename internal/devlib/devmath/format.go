package devmath

import "math"

const (
	fractionBits = 52
	exponentMask = 0x7ff << fractionBits
)

func NaN() float64 { return math.Float64frombits(exponentMask | 1<<(fractionBits-1) | 1) }

func Inf(sign int) float64 {
	if sign < 0 {
		return math.Float64frombits(1<<63 | exponentMask)
	}
	return math.Float64frombits(exponentMask)
}

func IsNaN(f float64) bool { return f != f }

func IsInf(f float64, sign int) bool {
	if sign == 0 {
		f = math.Abs(f)
	}
	return f == Inf(sign)
}

func Signbit(x float64) bool { return int64(math.Float64bits(x)) < 0 }

// hasExponent is false for zeros, infinities and NaN.
func hasExponent(x float64) bool { return x != 0 && math.Abs(x) <= math.MaxFloat64 }

func twoTo(k int) float64 { return math.Float64frombits(uint64(k+1023) << fractionBits) }

func Frexp(f float64) (frac float64, exp int) {
	if !hasExponent(f) {
		return f, 0
	}
	if math.Abs(f) < 0x1p-1022 {
		f, exp = f*0x1p64, -64
	}
	word := math.Float64bits(f)
	exp += int(word&exponentMask>>fractionBits) - 1022
	return math.Float64frombits(word&^exponentMask | 1022<<fractionBits), exp
}

func Ldexp(frac float64, exp int) float64 {
	m, e := Frexp(frac)
	// Two factors reach every exponent, and only the second can round.
	e = max(min(e+max(min(exp, 4096), -4096), 1100), -1100)
	return float64(m * twoTo(e>>1) * twoTo(e-e>>1))
}

func Ilogb(x float64) int {
	_, e := Frexp(x)
	switch {
	case x == 0:
		return math.MinInt32
	case !hasExponent(x):
		return math.MaxInt32
	}
	return e - 1
}

func Logb(x float64) float64 {
	switch {
	case x == 0:
		return Inf(-1)
	case !hasExponent(x):
		return math.Abs(x)
	}
	return float64(Ilogb(x))
}

func Modf(f float64) (integer, fractional float64) {
	integer = math.Trunc(f)
	return integer, math.Copysign(float64(f)-integer, f)
}

func Nextafter(x, y float64) float64 {
	word := math.Float64bits(x) - 1
	switch {
	case x == y:
		return x
	case x != x || y != y:
		return NaN()
	case x == 0:
		word = math.Float64bits(y)&(1<<63) | 1
	case (y > x) != Signbit(x):
		word += 2
	}
	return math.Float64frombits(word)
}

func Nextafter32(x, y float32) float32 {
	word := math.Float32bits(x) - 1
	switch {
	case x == y:
		return x
	case x != x || y != y:
		return x + y
	case x == 0:
		word = math.Float32bits(y)&(1<<31) | 1
	case (y > x) == (x > 0):
		word += 2
	}
	return math.Float32frombits(word)
}
