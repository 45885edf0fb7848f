package libdevice

import (
	"math"

	"github.com/gpurepl/gpurepl/internal/devlib/fpu"
)

// Tgamma returns the gamma function of x, within 10 ulp. Factorials are correctly rounded.
func Tgamma(x float64) float64 {
	n := math.RoundToEven(x)
	r, a := x-n, math.Abs(x)
	if absHigh(r) >= 0x7ff00000 || r == 0 {
		return gammaOfWhole64(x)
	}
	var numerator, denominator float64
	var k int32
	if a < 2.5 {
		// Γ(x) is Γ(1+r) and the factors between. The scaling keeps a subnormal x out of the division.
		numerator, k = 1, 128
		if n == 2 {
			numerator = x - 1
		}
		factor := stepsBelowOne64(x, n, r)
		denominator = factor * 0x1p128 * math.FMA(r, gammaPoly64(r), 1)
	} else {
		// Stirling's formula, and for a negative x the reflection Γ(x) = π / (a sin(πx) Γ(a)).
		a = fpu.Min64(a, 200)
		hi, lo := logPair64(a)
		y, rest := flipSign(a-0.5, high(x)), flipSign(stirlingRest64(a), high(x))
		product := float64(y * (hi - 1))
		var whole float64
		whole, k = nearest64(product+rest, log2eHi64)
		numerator = expOfSum(whole, product, math.FMA(y, lo, math.FMA(y, hi-1, -product))+rest)
		denominator = 1
		if x < 0 {
			denominator = a * flipSign(sinPiOverPi64(r), uint32(math.Float64bits(n-0x1p52))<<31)
		}
	}
	return scale64(divide64(numerator, denominator), k)
}

// stepsBelowOne64 returns Γ(1+r) / Γ(x) for x = n + r with n from -2 to 1, and 1 above that.
func stepsBelowOne64(x, n, r float64) float64 {
	factor := 1.0
	if n < 0 {
		factor = x
	}
	if n < -1 {
		factor = math.FMA(x, x, x)
	}
	if n < 1 {
		factor *= r
	}
	return factor
}

// stirlingRest64 returns lgamma(a) - (a - 1/2) * (log(a) - 1), for a from 2.5.
func stirlingRest64(a float64) float64 {
	w := inverse64(a)
	return math.FMA(w, stirlingPoly64(w*w), stirlingOffset)
}

// sinPiOverPi64 returns sin(πr) / π for |r| up to 1/2.
func sinPiOverPi64(r float64) float64 {
	z := r * r
	return math.FMA(r*z, sinPiPoly64(z), r)
}

// gammaOfWhole64 is for an integer, an infinity or NaN.
//
//gpu:noinline
func gammaOfWhole64(x float64) float64 {
	switch {
	case x == 0 || x > float64(len(factorials64)):
		return math.Copysign(inf64(), x)
	case x > 0:
		return factorials64[int32(x)-1]
	}
	return nan64()
}

// Lgamma returns the logarithm of |Tgamma(x)|, within 4 ulp. Between -23.0001 and -2.2637, among
// its zeros, the error is small only beside 16, not beside the result.
func Lgamma(x float64) float64 {
	a := math.Abs(x)
	if absHigh(x) >= 0x7ff00000 {
		return a
	}
	// Near the origin x = n + r, and Γ(x) is Γ(2+r) over a product. Both ways take one logarithm.
	near := x < 3 && x > -2.75
	n := fpu.Min64(math.Floor(x+0.75), 2)
	r := x - n
	zeros := math.FMA(r, r, r)
	operand := a
	if near {
		operand = math.Abs(stepsBelowTwo64(x, n, zeros))
	}
	e, u, tail := logParts(operand, threeQuartersBits64)
	tail = math.FMA(e, ln2ShortLo64, tail)
	if near {
		if operand == 0 {
			return inf64()
		}
		return math.FMA(e, -ln2ShortHi64, math.FMA(zeros, lgammaPoly64(r), -u)-tail)
	}
	rest := stirlingRest64(a)
	if x < 0 {
		sine := a * sinPiOverPi64(math.Abs(x-math.RoundToEven(x)))
		if sine == 0 {
			return inf64()
		}
		rest += sumLogParts(logParts(sine, rootHalfBits64))
	}
	y := a - 0.5
	return flipSign(math.FMA(y, math.FMA(e, ln2ShortHi64, -1), math.FMA(y, u+tail, rest)), high(x))
}

// stepsBelowTwo64 returns Γ(2+r) / Γ(x) for x = n + r with n from -2 to 2, given r * (r+1).
func stepsBelowTwo64(x, n, zeros float64) float64 {
	factor := 1.0
	if math.Abs(n) == 1 {
		factor = x
	}
	if n < -1 {
		factor = math.FMA(x, x, x)
	}
	if n < 1 {
		factor *= zeros
	}
	return factor
}
