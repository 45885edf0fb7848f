package libdevice

import (
	"math"

	"github.com/gpurepl/gpurepl/internal/devlib/fpu"
)

// Fmod returns the exact remainder of x/y, with the sign of x.
func Fmod(x, y float64) float64 {
	a, b := math.Abs(x), math.Abs(y)
	r := a
	if !(a < b) {
		// The quotient must be small enough to estimate, and 1/b a normal number.
		if absHigh(x)-absHigh(y) < 48<<20 && absHigh(y)-1<<20 < 0x7c0<<20 {
			r = remainder64(a, b, inverse64(b))
			if r < 0 {
				r += b
			}
		} else {
			r = longRemainder64(a, b)
		}
	}
	return math.Copysign(r, x)
}

// remainder64 returns exactly a less a multiple of b, between -b and b.
func remainder64(a, b, inverse float64) float64 {
	q, _ := nearest64(a, inverse)
	return math.FMA(-q, b, a)
}

// longRemainder64 divides the significands 48 bits at a time. a is not below b.
//
//gpu:noinline
func longRemainder64(a, b float64) float64 {
	if !(a < inf64() && b > 0) {
		return nan64()
	}
	ea, r := splitExponent64(a, oneBits64)
	eb, m := splitExponent64(b, oneBits64)
	inverse := inverse64(m)
	for left := ea - eb; ; left -= 48 {
		r = remainder64(r*twoTo64(min(left, 48)), m, inverse)
		if left <= 48 {
			break
		}
	}
	if r < 0 {
		r += m
	}
	return scale64(r, eb)
}

// Fmodf returns the exact remainder of x/y, with the sign of x.
func Fmodf(x, y float32) float32 {
	a, b := fpu.Abs32(x), fpu.Abs32(y)
	r := a
	if !(a < b) {
		// If b is subnormal its inverse is infinite, and if that would be subnormal it is zero.
		inverse := fpu.RcpApprox32(b)
		if q := a * inverse; q < 0x1p21 && q > 0 {
			r = remainder32(a, b, inverse)
			if r < 0 {
				r += b
			}
		} else {
			r = longRemainder32(a, b)
		}
	}
	return fpu.WithSign32(x, r)
}

func remainder32(a, b, inverse float32) float32 {
	q, _ := nearest32(a, inverse)
	return fpu.FMA32(-q, b, a)
}

//gpu:noinline
func longRemainder32(a, b float32) float32 {
	if !(a < inf32() && b > 0) {
		return nan32()
	}
	ea, r := splitExponent32(a, oneBits32)
	eb, m := splitExponent32(b, oneBits32)
	inverse := fpu.RcpApprox32(m)
	for left := int32(ea - eb); ; left -= 20 {
		r = remainder32(r*twoTo32(min(left, 20)), m, inverse)
		if left <= 20 {
			break
		}
	}
	if r < 0 {
		r += m
	}
	return scale32(r, int32(eb))
}
