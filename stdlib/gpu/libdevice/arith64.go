package libdevice

import (
	"math"

	"github.com/gpurepl/gpurepl/internal/devlib/fpu"
)

// rounder64 is rounder32 for float64, for numbers below 2**51.
const rounder64 = 0x1.8p52

func inf64() float64 { return math.Float64frombits(0x7ff << 52) }
func nan64() float64 { return math.Float64frombits(0xfff << 51) }

// high returns the word of x with its sign, its exponent and 20 bits of its significand. Tests of it
// spare the float64 unit, which is the bottleneck.
func high(x float64) uint32 { return uint32(math.Float64bits(x) >> 32) }

// absHigh is high without the sign.
func absHigh(x float64) uint32 { return high(x) &^ (1 << 31) }

func fromHigh(word uint32) float64 { return math.Float64frombits(uint64(word) << 32) }

// withHigh returns x with its high word replaced.
func withHigh(x float64, word uint32) float64 {
	return math.Float64frombits(uint64(word)<<32 | uint64(uint32(math.Float64bits(x))))
}

func signbit64(x float64) bool { return int32(high(x)) < 0 }

// flipSign negates x if the top bit of sign is set.
func flipSign(x float64, sign uint32) float64 { return withHigh(x, high(x)^sign&(1<<31)) }

// isNormalPositive is false for zeros, subnormal and negative numbers, infinities and NaN.
func isNormalPositive(x float64) bool { return high(x)-0x00100000 < 0x7fe00000 }

// nearest64 returns the integer nearest to x*y, and its low 32 bits.
func nearest64(x, y float64) (float64, int32) {
	t := math.FMA(x, y, rounder64)
	return t - rounder64, int32(math.Float64bits(t))
}

// twoTo64 returns 2**k for k from -1022 to 1023, and 0 for -1023.
func twoTo64(k int32) float64 { return fromHigh(uint32(k+1023) << 20) }

// scale64 returns x * 2**k, rounded once, for a moderate x and |k| up to 2044.
func scale64(x float64, k int32) float64 {
	half := k >> 1
	return float64(x * twoTo64(half) * twoTo64(k-half))
}

// moderate64 is moderate32 for float64.
func moderate64(a float64) (scale, inverse float64) {
	field := max(high(a)&0x7ff00000, 9<<20)
	return fromHigh(2054<<20 - field), fromHigh(field - 8<<20)
}

// roughInverse returns 1/d to about 38 bits.
func roughInverse(d float64) float64 {
	r := fpu.RcpApprox64(d)
	return math.FMA(math.FMA(-d, r, 1), r, r)
}

// inverse64 returns 1/d within 0.6 ulp, for a moderate d.
func inverse64(d float64) float64 {
	r := fpu.RcpApprox64(d)
	e := math.FMA(-d, r, 1)
	return math.FMA(math.FMA(e, e, e), r, r)
}

// divide64 returns n/d, nearly always correctly rounded, for moderate operands.
func divide64(n, d float64) float64 {
	r := roughInverse(d)
	q := float64(n * r)
	return math.FMA(math.FMA(-q, d, n), r, q)
}

// dividePairs returns (n + nLo) / (d + dLo), rounded once, where the low parts are rounding errors.
func dividePairs(n, nLo, d, dLo float64) float64 {
	r := roughInverse(d)
	q := float64(n * r)
	return math.FMA(math.FMA(-q, dLo, math.FMA(-q, d, n)+nLo), r, q)
}

// root64 returns the square root, within 0.6 ulp, of a moderate number or zero.
func root64(x float64) float64 {
	r := fpu.RsqrtApprox64(withHigh(x, max(high(x), 0x00100000)))
	half := fromHigh(high(r) - 1<<20)
	s := float64(x * r)
	s = math.FMA(s, math.FMA(-s, half, 0.5), s)
	return math.FMA(math.FMA(-s, s, x), half, s)
}

// addProduct returns a*b + c rounded, and what the rounding lost, for |a*b| no greater than |c|.
func addProduct(a, b, c float64) (sum, lost float64) {
	sum = math.FMA(a, b, c)
	return sum, math.FMA(a, b, c-sum)
}
