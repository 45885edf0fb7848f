package fpu

import "math"

// FMA32 returns a*b + c, rounded once to nearest.
//
//gpu:ptx fma.rn.f32
func FMA32(a, b, c float32) float32 {
	sum := float64(a)*float64(b) + float64(c) // the product is exact, fused or not
	// A second rounding goes wrong only from a point halfway between two float32 values.
	if math.Float64bits(sum)<<36 != 0 {
		return float32(sum)
	}
	return float32(fmaToOdd(a, b, c))
}

// fmaToOdd returns a*b + c, with the last bit set if it is inexact, which makes any later
// rounding to float32 right.
func fmaToOdd(a, b, c float32) float64 {
	p, q := float64(a)*float64(b), float64(c)
	sum := p + q
	back := sum - p
	lost := (p - (sum - back)) + (q - back)
	word := math.Float64bits(sum)
	if word&1 == 0 && math.Abs(lost) > 0 {
		if (lost > 0) == (sum > 0) {
			word++
		} else {
			word--
		}
	}
	return math.Float64frombits(word)
}

// FMADown32 returns a*b + c, rounded once toward minus infinity.
//
//gpu:ptx fma.rm.f32
func FMADown32(a, b, c float32) float32 {
	sum := fmaToOdd(a, b, c)
	if sum == 0 {
		return -float32(fmaToOdd(-a, b, -c)) // a cancellation gives -0 in this mode
	}
	r := float32(sum)
	if float64(r) > sum {
		r = math.Nextafter32(r, float32(math.Inf(-1)))
	}
	return r
}

// Sqrt32 returns the correctly rounded square root.
//
//gpu:ptx sqrt.rn.f32
func Sqrt32(x float32) float32 { return float32(math.Sqrt(float64(x))) }

// Abs32 clears the sign.
//
//gpu:ptx abs.f32
func Abs32(x float32) float32 { return math.Float32frombits(math.Float32bits(x) &^ (1 << 31)) }

// WithSign32 returns x with the sign of its first argument, which is PTX's order and not C's.
//
//gpu:ptx copysign.f32
func WithSign32(sign, x float32) float32 {
	return math.Float32frombits(math.Float32bits(sign)&(1<<31) | math.Float32bits(x)&^(1<<31))
}

// Floor32 rounds down to an integer.
//
//gpu:ptx cvt.rmi.f32.f32
func Floor32(x float32) float32 { return float32(math.Floor(float64(x))) }

// Ceil32 rounds up to an integer.
//
//gpu:ptx cvt.rpi.f32.f32
func Ceil32(x float32) float32 { return float32(math.Ceil(float64(x))) }

// Trunc32 rounds toward zero to an integer.
//
//gpu:ptx cvt.rzi.f32.f32
func Trunc32(x float32) float32 { return float32(math.Trunc(float64(x))) }

// Rint32 rounds to the nearest integer, ties to even.
//
//gpu:ptx cvt.rni.f32.f32
func Rint32(x float32) float32 { return float32(math.RoundToEven(float64(x))) }

// Min32 returns the lesser argument, or the one that is not NaN. -0 is less than +0.
//
//gpu:ptx min.f32
func Min32(a, b float32) float32 { return lesser(a, b) }

// Max32 returns the greater argument, or the one that is not NaN. +0 is greater than -0.
//
//gpu:ptx max.f32
func Max32(a, b float32) float32 { return -lesser(-a, -b) }

// Min64 is Min32 for float64.
//
//gpu:ptx min.f64
func Min64(a, b float64) float64 { return lesser(a, b) }

// Max64 is Max32 for float64.
//
//gpu:ptx max.f64
func Max64(a, b float64) float64 { return -lesser(-a, -b) }

func lesser[F float32 | float64](a, b F) F {
	switch {
	case a != a:
		return b
	case b != b:
		return a
	}
	return min(a, b)
}
