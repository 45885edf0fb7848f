package libdevice

import (
	"math"

	"github.com/gpurepl/gpurepl/internal/devlib/fpu"
)

// Ceil rounds x up to an integer.
func Ceil(x float64) float64 { return math.Ceil(x) }

// Ceilf rounds x up to an integer.
func Ceilf(x float32) float32 { return fpu.Ceil32(x) }

// Floor rounds x down to an integer.
func Floor(x float64) float64 { return math.Floor(x) }

// Floorf rounds x down to an integer.
func Floorf(x float32) float32 { return fpu.Floor32(x) }

// Trunc rounds x toward zero to an integer.
func Trunc(x float64) float64 { return math.Trunc(x) }

// Truncf rounds x toward zero to an integer.
func Truncf(x float32) float32 { return fpu.Trunc32(x) }

// Rint rounds x to the nearest integer, ties to even.
func Rint(x float64) float64 { return math.RoundToEven(x) }

// Rintf rounds x to the nearest integer, ties to even.
func Rintf(x float32) float32 { return fpu.Rint32(x) }

// Round rounds x to the nearest integer, ties away from zero.
func Round(x float64) float64 {
	// Adding a whole 1/2 would carry the number just below 1/2 up to 1.
	return math.Trunc(float64(x) + math.Copysign(0.5-0x1p-54, x))
}

// Roundf rounds x to the nearest integer, ties away from zero.
func Roundf(x float32) float32 { return fpu.Trunc32(float32(x) + fpu.WithSign32(x, 0.5-0x1p-25)) }

// Fabs returns the absolute value of x.
func Fabs(x float64) float64 { return math.Abs(x) }

// Fabsf returns the absolute value of x.
func Fabsf(x float32) float32 { return fpu.Abs32(x) }

// Copysign returns x with the sign of y.
func Copysign(x, y float64) float64 { return math.Copysign(x, y) }

// Copysignf returns x with the sign of y.
func Copysignf(x, y float32) float32 { return fpu.WithSign32(y, x) }

// Fma returns x*y + z, rounded once.
func Fma(x, y, z float64) float64 { return math.FMA(x, y, z) }

// Fmaf returns x*y + z, rounded once.
func Fmaf(x, y, z float32) float32 { return fpu.FMA32(x, y, z) }

// Fmin returns the lesser of x and y. Unlike Go's min, it ignores a NaN beside a number.
func Fmin(x, y float64) float64 { return fpu.Min64(x, y) }

// Fminf returns the lesser of x and y. Unlike Go's min, it ignores a NaN beside a number.
func Fminf(x, y float32) float32 { return fpu.Min32(x, y) }

// Fmax returns the greater of x and y. Unlike Go's max, it ignores a NaN beside a number.
func Fmax(x, y float64) float64 { return fpu.Max64(x, y) }

// Fmaxf returns the greater of x and y. Unlike Go's max, it ignores a NaN beside a number.
func Fmaxf(x, y float32) float32 { return fpu.Max32(x, y) }

// Isnan reports whether x is NaN.
func Isnan(x float64) bool { return x != x }

// Isnanf reports whether x is NaN.
func Isnanf(x float32) bool { return x != x }

// Isinf reports whether x is an infinity of either sign.
func Isinf(x float64) bool { return math.Abs(x) == inf64() }

// Isinff reports whether x is an infinity of either sign.
func Isinff(x float32) bool { return fpu.Abs32(x) == inf32() }
