package devmath

import (
	"math"

	"github.com/gpurepl/gpurepl/stdlib/gpu/libdevice"
)

// Where Go's special cases are C's, the function is libdevice's.

func Acos(x float64) float64  { return libdevice.Acos(x) }
func Acosh(x float64) float64 { return libdevice.Acosh(x) }
func Asin(x float64) float64  { return libdevice.Asin(x) }
func Asinh(x float64) float64 { return libdevice.Asinh(x) }
func Atan(x float64) float64  { return libdevice.Atan(x) }
func Atanh(x float64) float64 { return libdevice.Atanh(x) }
func Cbrt(x float64) float64  { return libdevice.Cbrt(x) }
func Cos(x float64) float64   { return libdevice.Cos(x) }
func Cosh(x float64) float64  { return libdevice.Cosh(x) }
func Erf(x float64) float64   { return libdevice.Erf(x) }
func Erfc(x float64) float64  { return libdevice.Erfc(x) }
func Exp(x float64) float64   { return libdevice.Exp(x) }
func Exp2(x float64) float64  { return libdevice.Exp2(x) }
func Expm1(x float64) float64 { return libdevice.Expm1(x) }
func Log(x float64) float64   { return libdevice.Log(x) }
func Log10(x float64) float64 { return libdevice.Log10(x) }
func Log1p(x float64) float64 { return libdevice.Log1p(x) }
func Log2(x float64) float64  { return libdevice.Log2(x) }
func Round(x float64) float64 { return libdevice.Round(x) }
func Sin(x float64) float64   { return libdevice.Sin(x) }
func Sinh(x float64) float64  { return libdevice.Sinh(x) }
func Tan(x float64) float64   { return libdevice.Tan(x) }
func Tanh(x float64) float64  { return libdevice.Tanh(x) }
func Gamma(x float64) float64 { return libdevice.Tgamma(x) }

func Atan2(y, x float64) float64          { return libdevice.Atan2(y, x) }
func Hypot(p, q float64) float64          { return libdevice.Hypot(p, q) }
func Mod(x, y float64) float64            { return libdevice.Fmod(x, y) }
func Pow(x, y float64) float64            { return libdevice.Pow(x, y) }
func Sincos(x float64) (sin, cos float64) { return libdevice.Sincos(x) }

func Pow10(n int) float64 {
	if n < -22 || n > 22 { // NVIDIA's Powi, which may stand in, is accurate only while its products are exact
		return libdevice.Pow(10, float64(n))
	}
	return libdevice.Powi(10, int32(n))
}

func Lgamma(x float64) (lgamma float64, sign int) {
	if IsInf(x, -1) {
		return x, 1
	}
	sign = 1
	if below := math.Floor(x); x < 0 && below != x && isOdd(below) {
		sign = -1
	}
	return libdevice.Lgamma(x), sign
}

func isOdd(whole float64) bool { return math.Trunc(whole*0.5) != whole*0.5 }

func Remainder(x, y float64) float64 {
	// The remainder by 2y also tells whether the quotient is even. 2y may overflow harmlessly.
	b := math.Abs(y)
	r := libdevice.Fmod(math.Abs(x), b+b)
	if r+r > b {
		r -= b
		if r+r >= b {
			r -= b
		}
	}
	if Signbit(x) {
		return -r
	}
	return r
}

func Dim(x, y float64) float64 {
	if d := float64(x) - float64(y); !(d <= 0) {
		return d
	}
	return 0
}

func Max(x, y float64) float64 {
	greater := libdevice.Fmax(x, y)
	if (x != x || y != y) && !IsInf(greater, 1) {
		return NaN()
	}
	return greater
}

func Min(x, y float64) float64 {
	lesser := libdevice.Fmin(x, y)
	if (x != x || y != y) && !IsInf(lesser, -1) {
		return NaN()
	}
	return lesser
}
