package libdevice

import (
	"math"

	"github.com/gpurepl/gpurepl/internal/devlib/fpu"
)

// Expf returns e**x, within 2 ulp.
func Expf(x float32) float32 {
	k, power := wholePower(x, log2eHi32)
	fraction := fpu.FMA32(x, log2eLo32, fpu.FMA32(x, log2eHi32, -k))
	return float32(fpu.Exp2Approx32(fraction) * power)
}

// Exp2f returns 2**x, within 2 ulp.
func Exp2f(x float32) float32 {
	k, power := wholePower(x, 1)
	return float32(fpu.Exp2Approx32(x-k) * power)
}

// wholePower returns k, the floor of x*y held within the normal exponents, and 2**k. Where k is
// held back, the hardware's power of the rest overflows or underflows as the result should.
func wholePower(x, y float32) (k, power float32) {
	const biased = rounder32 + 127
	t := fpu.Min32(fpu.Max32(fpu.FMADown32(x, y, biased), biased-126), biased+127)
	return t - biased, math.Float32frombits(math.Float32bits(t) << 23)
}

// Expm1f returns e**x - 1, accurately even for a small x, within 1 ulp.
func Expm1f(x float32) float32 {
	held := fpu.Min32(fpu.Max32(x, -20), 89)
	n, k := nearest32(held, log2eHi32)
	hi, lo := fpu.FMA32(n, -ln2Hi32, held), float32(n*-ln2Lo32)
	r := hi + lo
	tail := fpu.FMA32(0.5*hi, hi, fpu.FMA32(r*r*r, expm1Poly32(r), fpu.FMA32(lo, hi, lo)))

	// Half the result is s*(1 + hi + tail) - 1/2. The half keeps s finite.
	s := twoTo32(k - 1)
	base := s - 0.5
	head := fpu.FMA32(s, hi, base)
	lost := fpu.FMA32(s, hi, base-head)
	if k > 24 { // base is s
		lost -= 0.5
	}
	half := head + fpu.FMA32(s, tail, lost)
	if !(fpu.Abs32(x) > 0x1p-25) {
		return x
	}
	return half + half
}

// hyperbolic32 writes a as k*log(2) + r. It returns 2**(k-2), 2**(-k-2), cosh(r) - 1 and sinh(r).
// They give half of each result, which is finite wherever the result is.
func hyperbolic32(a float32) (up, down, even, odd float32) {
	n, k := nearest32(fpu.Min32(a, 89.5), log2eHi32)
	r := fpu.FMA32(n, -ln2Lo32, fpu.FMA32(n, -ln2Hi32, a))
	z := r * r
	return twoTo32(k - 2), twoTo32(max(-k-2, -127)), z * coshPoly32(z), fpu.FMA32(r*z, sinhPoly32(z), r)
}

// Coshf returns the hyperbolic cosine of x, within 2 ulp.
func Coshf(x float32) float32 {
	up, down, even, odd := hyperbolic32(fpu.Abs32(x))
	half := up + fpu.FMA32(up-down, odd, fpu.FMA32(up+down, even, down))
	return half + half
}

// Sinhf returns the hyperbolic sine of x, within 3 ulp.
func Sinhf(x float32) float32 {
	up, down, even, odd := hyperbolic32(fpu.Abs32(x))
	sinhK := up - down
	half := sinhK + fpu.FMA32(up+down, odd, sinhK*even)
	if fpu.Abs32(x) < 0x1p-100 { // halving would lose a bit
		return x
	}
	return fpu.WithSign32(x, half+half)
}

// Tanhf returns the hyperbolic tangent of x, within 2 ulp.
func Tanhf(x float32) float32 {
	a, z := fpu.Abs32(x), x*x
	r := fpu.FMA32(a, z*tanhPoly32(z), a)
	far := fpu.FMA32(-2, fpu.RcpApprox32(fpu.Exp2Approx32(a*(2*math.Log2E))+1), 1)
	if a > 0.7 {
		r = far
	}
	return fpu.WithSign32(x, r)
}
