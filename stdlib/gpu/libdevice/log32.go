package libdevice

import (
	"math"

	"github.com/gpurepl/gpurepl/internal/devlib/fpu"
)

// The bits of the numbers at which splitExponent32 may start its octave.
const (
	oneBits32           = 0x3f800000
	threeQuartersBits32 = 0x3f400000
	rootHalfBits32      = 0x3f3504f3
)

// splitExponent32 returns e and m with x = m * 2**e and m in the octave that begins at start. x
// must be positive and finite.
func splitExponent32(x float32, start uint32) (e, m float32) {
	if x < 0x1p-126 {
		x, e = x*0x1p23, -23
	}
	field := (math.Float32bits(x) - start) & 0xff800000
	return fpu.FMA32(float32(int32(field)), 0x1p-23, e), math.Float32frombits(math.Float32bits(x) - field)
}

// orLogEdge32 returns r, unless x is outside the domain or at its ends.
func orLogEdge32(r, x float32) float32 {
	if x < 0x1p-126 {
		x *= 0x1p23 // the instruction would take a negative subnormal for zero
	}
	edge := fpu.Log2Approx32(x)
	if fpu.Abs32(edge) < inf32() {
		return r
	}
	return edge
}

// logOfParts32 returns log((1+f) * 2**e) for f from -1/4 to 1/2.
func logOfParts32(e, f float32) float32 {
	return fpu.FMA32(e, ln2Hi32, fpu.FMA32(f*logPoly32(f), f, f))
}

func log32(x float32) float32 {
	e, m := splitExponent32(x, threeQuartersBits32)
	return logOfParts32(e, m-1)
}

// Logf returns the natural logarithm of x, within 1 ulp.
func Logf(x float32) float32 { return orLogEdge32(log32(x), x) }

// Log2f returns the binary logarithm of x, within 1 ulp.
func Log2f(x float32) float32 {
	e, m := splitExponent32(x, rootHalfBits32)
	f := m - 1
	return orLogEdge32(e+fpu.FMA32(f, log2eHi32, f*log2Poly32(f)), x)
}

// Log10f returns the decimal logarithm of x, within 2 ulp.
func Log10f(x float32) float32 {
	e, m := splitExponent32(x, rootHalfBits32)
	f := m - 1
	// The low part of log10(2) makes powers of ten come out exactly.
	tail := fpu.FMA32(f, log10Poly32(f), e*log10Of2Lo32)
	return orLogEdge32(fpu.FMA32(e, log10Of2Hi32, fpu.FMA32(f, log10eHi32, tail)), x)
}

// log1pScaled32 returns log((1+x) * 2**extra) for a finite x above -1.
func log1pScaled32(x, extra float32) float32 {
	field := (math.Float32bits(fpu.FMADown32(x, 1, 1)) - threeQuartersBits32) & 0xff800000
	// f = (1+x)/2**e - 1 is exact if summed in this order. 4/2**e is normal for every e.
	offset := fpu.FMA32(math.Float32frombits(0x40800000-field), 0.25, -1)
	f := math.Float32frombits(math.Float32bits(x)-field) + offset
	return logOfParts32(fpu.FMA32(float32(int32(field)), 0x1p-23, extra), f)
}

// Log1pf returns Logf(1+x), accurately even for a small x, within 1 ulp.
func Log1pf(x float32) float32 {
	r, edge := log1pScaled32(x, 0), fpu.Log2Approx32(x+1)
	if !(fpu.Abs32(edge) < inf32()) {
		r = edge
	}
	return fpu.WithSign32(x, r)
}

// areaOf32 returns log(1+u), where 1+u is a plus the root of a² ± 1. Where the square may have
// overflowed, that sum is 2a.
func areaOf32(a, u float32) float32 {
	var doubled float32
	if a > 0x1p30 {
		u, doubled = a, 1
	}
	r := log1pScaled32(u, doubled)
	if a < inf32() {
		return r
	}
	return a
}

// Asinhf returns the inverse hyperbolic sine of x, within 3 ulp.
func Asinhf(x float32) float32 {
	a := fpu.Abs32(x)
	ratio := a * fpu.RcpApprox32(1+fpu.SqrtApprox32(fpu.FMA32(a, a, 1)))
	return fpu.WithSign32(x, areaOf32(a, fpu.FMA32(a, ratio, a)))
}

// Acoshf returns the inverse hyperbolic cosine of x, within 4 ulp.
func Acoshf(x float32) float32 {
	r := areaOf32(x, x-1+fpu.SqrtApprox32(fpu.FMA32(x, x, -1)))
	if x < 1 {
		return nan32()
	}
	return r
}

// Atanhf returns the inverse hyperbolic tangent of x, within 3 ulp.
func Atanhf(x float32) float32 {
	a := fpu.Abs32(x)
	r := 0.5 * log1pScaled32(fpu.FMA32(a+a, a*fpu.RcpApprox32(1-a), a+a), 0)
	edge := fpu.RsqrtApprox32(1 - a)
	if !(a < 1) {
		r = edge
	}
	return fpu.WithSign32(x, r)
}
