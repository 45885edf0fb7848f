package libdevice

import (
	"math"

	"github.com/gpurepl/gpurepl/internal/devlib/fpu"
)

// rounder32 rounds a number below 2**22 to an integer when added to it, and leaves that integer in
// the low bits of the sum.
const rounder32 = 0x1.8p23

func inf32() float32 { return math.Float32frombits(0x7f800000) }
func nan32() float32 { return math.Float32frombits(0x7fc00000) }

func signbit32(x float32) bool { return int32(math.Float32bits(x)) < 0 }

// nearest32 returns the integer nearest to x*y, in both types.
func nearest32(x, y float32) (float32, int32) {
	t := fpu.FMA32(x, y, rounder32)
	return t - rounder32, int32(math.Float32bits(t) - 0x4b400000)
}

// twoTo32 returns 2**k for k from -126 to 127, and 0 for -127.
func twoTo32(k int32) float32 { return math.Float32frombits(uint32(k+127) << 23) }

// scale32 returns x * 2**k, rounded once, for a moderate x and |k| up to 252.
func scale32(x float32, k int32) float32 {
	half := k >> 1
	return float32(x * twoTo32(half) * twoTo32(k-half))
}

// moderate32 returns a power of two that brings a, which is not negative, near 2**8, or as close
// as it can, and its inverse.
func moderate32(a float32) (scale, inverse float32) {
	field := max(math.Float32bits(a)&0x7f800000, 9<<23)
	return math.Float32frombits(262<<23 - field), math.Float32frombits(field - 8<<23)
}

// divide32 returns n/d, nearly always correctly rounded, for moderate operands.
func divide32(n, d float32) float32 {
	r := fpu.RcpApprox32(d)
	q := float32(n * r)
	return fpu.FMA32(fpu.FMA32(-q, d, n), r, q)
}

// root32 returns the square root, nearly always correctly rounded, of a moderate number or zero.
func root32(x float32) float32 {
	r := fpu.RsqrtApprox32(x + 0x1p-126)
	s := float32(x * r)
	return fpu.FMA32(fpu.FMA32(-s, s, x), 0.5*r, s)
}
