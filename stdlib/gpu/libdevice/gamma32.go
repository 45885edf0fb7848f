package libdevice

import (
	"math"

	"github.com/gpurepl/gpurepl/internal/devlib/fpu"
)

// Tgammaf returns the gamma function of x, within 5 ulp. Factorials are correctly rounded.
// It works as Tgamma does.
func Tgammaf(x float32) float32 {
	n := fpu.Rint32(x)
	r, a := x-n, fpu.Abs32(x)
	if !(fpu.Abs32(r) > 0) {
		return gammaOfWhole32(x)
	}
	var numerator, denominator float32
	var k int32
	if a < 2.5 {
		numerator, k = 1, 32
		if n == 2 {
			numerator = x - 1
		}
		factor := stepsBelowOne32(x, n, r) * 0x1p32
		denominator = fpu.FMA32(factor, r*gammaPoly32(r), factor)
	} else {
		a = fpu.Min32(a, 43.5)
		hi, lo := log2Pair32(a)
		hi, lo = hi-log2eShortHi32, lo-log2eShortLo32
		w := fpu.RcpApprox32(a)
		// Taking 1 from the exponent here keeps the sums below small.
		rest := fpu.FMA32(w*math.Log2E, stirlingPoly32(w*w), stirlingOffset*math.Log2E-1)
		y, one := a-0.5, int32(1)
		denominator = 1
		if x < 0 {
			y, rest, one = -y, -rest, -1
			sign := math.Float32bits(n-0x1p23) << 31
			denominator = a * math.Float32frombits(math.Float32bits(sinPiOverPi32(r))^sign)
		}
		var whole float32
		whole, k = nearest32(fpu.FMA32(y, hi, rest), 1)
		f := fpu.FMA32(y, hi, -whole) + fpu.FMA32(y, lo, rest)
		numerator, k = fpu.FMA32(exp2Poly32(f), f, 1), k+one
	}
	return scale32(divide32(numerator, denominator), k)
}

func stepsBelowOne32(x, n, r float32) float32 {
	factor := float32(1)
	if n < 0 {
		factor = x
	}
	if n < -1 {
		factor = fpu.FMA32(x, x, x)
	}
	if n < 1 {
		factor *= r
	}
	return factor
}

func sinPiOverPi32(r float32) float32 {
	z := r * r
	return fpu.FMA32(r*z, sinPiPoly32(z), r)
}

//gpu:noinline
func gammaOfWhole32(x float32) float32 {
	switch {
	case x == 0 || x > float32(len(factorials32)):
		return fpu.WithSign32(x, inf32())
	case x > 0:
		return factorials32[int32(x)-1]
	}
	return nan32()
}

// Lgammaf returns the logarithm of |Tgammaf(x)|, within 6 ulp. Between -10.001 and -2.264, among
// its zeros, the error is small only beside 16, not beside the result. It works as Lgamma does.
func Lgammaf(x float32) float32 {
	a := fpu.Abs32(x)
	near := x < 3 && x > -2.75
	n := fpu.Min32(fpu.Floor32(x+0.75), 2)
	r := x - n
	zeros := fpu.FMA32(r, r, r)
	operand := a
	if near {
		operand = fpu.Abs32(stepsBelowTwo32(x, n, zeros))
	}
	e, m := splitExponent32(operand, threeQuartersBits32)
	f := m - 1
	tail := fpu.FMA32(f*logPoly32(f), f, e*ln2ShortLo32)
	var result float32
	if near {
		result = fpu.FMA32(e, -ln2ShortHi32, fpu.FMA32(zeros, lgammaPoly32(r), -f)-tail)
	} else {
		w := fpu.RcpApprox32(a)
		rest := fpu.FMA32(w, stirlingPoly32(w*w), stirlingOffset)
		if x < 0 {
			operand = a * sinPiOverPi32(fpu.Abs32(x-fpu.Rint32(x)))
			rest += log32(operand)
		}
		y := a - 0.5
		result = fpu.FMA32(y, fpu.FMA32(e, ln2ShortHi32, -1), fpu.FMA32(y, f+tail, rest))
		if x < 0 {
			result = -result
		}
	}
	if operand == 0 || a == inf32() {
		return inf32()
	}
	return result
}

func stepsBelowTwo32(x, n, zeros float32) float32 {
	factor := float32(1)
	if fpu.Abs32(n) == 1 {
		factor = x
	}
	if n < -1 {
		factor = fpu.FMA32(x, x, x)
	}
	if n < 1 {
		factor *= zeros
	}
	return factor
}
