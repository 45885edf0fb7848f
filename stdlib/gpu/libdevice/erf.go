package libdevice

import (
	"math"

	"github.com/gpurepl/gpurepl/internal/devlib/fpu"
)

// Erf returns the error function of x, within 2 ulp.
func Erf(x float64) float64 {
	a := math.Abs(x)
	if !(a >= 1) {
		return math.FMA(x, erfPoly64(x*x), x)
	}
	exponent := erfFarPoly64(fpu.Min64(a, 6) - 1)
	n, k := nearest64(exponent, 1)
	r := exponent - n
	return flipSign(math.FMA(math.FMA(exp2Poly64(r), r, 1), -twoTo64(k), 1), high(x))
}

// Erff returns the error function of x, within 2 ulp.
func Erff(x float32) float32 {
	a := fpu.Abs32(x)
	r := fpu.FMA32(a, erfPoly32(x*x), a)
	far := 1 - fpu.Exp2Approx32(erfFarPoly32(fpu.Min32(a, 4)-1))
	if a >= 1 {
		r = far
	}
	return fpu.WithSign32(x, r)
}

// Erfc returns 1 - Erf(x), accurately even where that is tiny, within 5 ulp.
//
// It is t/2 * exp(E(t - 1/2) - x²) with t = 2/(2+|x|). The errors of t and of x² would be
// magnified, so both are carried into the exponential's reduced argument.
func Erfc(x float64) float64 {
	a := math.Abs(x)
	if a > 27.3 {
		a = 27.3
	}
	half := float64(0.5 * a)
	t := roughInverse(1 + half)
	tError := math.FMA(-t, half, 1) - t // relative
	q := math.FMA(t, tError, t-0.5)
	slope := erfcPoly64(q)
	n, k := nearest64(math.FMA(-a, a, math.FMA(q, slope, erfcMiddle)), log2eHi64)
	r := math.FMA(q, slope, math.FMA(-a, a, n*-ln2ShortHi64)) + math.FMA(n, -ln2ShortLo64, erfcMiddle+tError)
	p := math.FMA(t, math.FMA(r*r, expPoly64(r), r), t)
	y := float64(p * twoTo64(k+127) * 0x1p-128)
	if signbit64(x) {
		return 2 - y
	}
	return y
}

// Erfcf returns 1 - Erff(x), accurately even where that is tiny, within 4 ulp. It works as Erfc does.
func Erfcf(x float32) float32 {
	a := fpu.Abs32(x)
	if a > 10.1 {
		a = 10.1
	}
	half := float32(0.5 * a)
	t := fpu.RcpApprox32(1 + half)
	tError := fpu.FMA32(-t, half, 1) - t
	q := fpu.FMA32(t, tError, t-0.5)
	slope := erfcPoly32(q)
	n, k := nearest32(fpu.FMA32(-a, a, fpu.FMA32(q, slope, erfcMiddle)), log2eHi32)
	r := fpu.FMA32(q, slope, fpu.FMA32(-a, a, n*-ln2ShortHi32)) + fpu.FMA32(n, -ln2ShortLo32, erfcMiddle+tError)
	p := fpu.FMA32(t, fpu.FMA32(r*r, expPoly32(r), r), t)
	y := float32(p * twoTo32(k+63) * 0x1p-64)
	if x < 0 {
		return 2 - y
	}
	return y
}
