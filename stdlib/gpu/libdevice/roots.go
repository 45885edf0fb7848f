package libdevice

import (
	"math"

	"github.com/gpurepl/gpurepl/internal/devlib/fpu"
)

// Sqrt returns the correctly rounded square root of x.
func Sqrt(x float64) float64 { return math.Sqrt(x) }

// Sqrtf returns the correctly rounded square root of x.
func Sqrtf(x float32) float32 { return fpu.Sqrt32(x) }

// Rsqrt returns 1/Sqrt(x), within 1 ulp.
func Rsqrt(x float64) float64 {
	if !isNormalPositive(x) {
		return rsqrtEdge(x)
	}
	return rsqrtNormal(x)
}

func rsqrtNormal(x float64) float64 {
	r := fpu.RsqrtApprox64(x)
	e := math.FMA(-x, r*r, 1) // r is short enough for its square to be exact
	return math.FMA(r*e, math.FMA(e, 0.375, 0.5), r)
}

//gpu:noinline
func rsqrtEdge(x float64) float64 {
	x *= 0x1p54
	if isNormalPositive(x) {
		return rsqrtNormal(x) * 0x1p27
	}
	return fpu.RsqrtApprox64(x)
}

// Rsqrtf returns 1/Sqrtf(x), within 2 ulp.
func Rsqrtf(x float32) float32 { return fpu.RsqrtSubnormalApprox32(x) }

// Cbrt returns the cube root of x, within 1 ulp.
func Cbrt(x float64) float64 {
	e, m := splitExponent64(math.Abs(x), oneBits64)
	third := int32(uint32(e+1077)/3) - 359
	m *= twoTo64(e - 3*third)
	z := float64(fpu.Exp2Approx32(fpu.Log2Approx32(float32(m)) * (-2.0 / 3)))
	y, slope := float64(m*z), z*(1.0/3)
	y = math.FMA(math.FMA(-y, y*y, m), slope, y)
	square := float64(y * y)
	y = math.FMA(math.FMA(-y, math.FMA(y, y, -square), math.FMA(-y, square, m)), slope, y)
	y = flipSign(withHigh(y, high(y)+uint32(third)<<20), high(x))
	if x+x == x || x != x {
		return x
	}
	return y
}

// Cbrtf returns the cube root of x, within 1 ulp.
func Cbrtf(x float32) float32 {
	a, scale := fpu.Abs32(x), float32(1)
	if a < 0x1p-64 { // the residual would underflow
		a, scale = a*0x1p96, 0x1p-32
	}
	y := fpu.Exp2Approx32(fpu.Log2Approx32(a) * (1.0 / 3))
	square := float32(y * y)
	residual := fpu.FMA32(-y, fpu.FMA32(y, y, -square), fpu.FMA32(-y, square, a))
	y = fpu.FMA32(residual, fpu.RcpApprox32(3*square), y) * scale
	if y != y { // from zero, infinity or NaN
		return x
	}
	return fpu.WithSign32(x, y)
}

// Hypot returns Sqrt(x*x + y*y) with no needless overflow or underflow, within 2 ulp.
func Hypot(x, y float64) float64 {
	top := max(absHigh(x), absHigh(y))
	if top >= 0x7ff00000 {
		return hypotEdge(x, y)
	}
	scale, inverse := moderate64(fromHigh(top))
	a, b := x*scale, y*scale
	return float64(root64(math.FMA(a, a, b*b)) * inverse)
}

//gpu:noinline
func hypotEdge(x, y float64) float64 {
	if fpu.Max64(math.Abs(x), math.Abs(y)) == inf64() {
		return inf64()
	}
	return x + y
}

// Hypotf returns Sqrtf(x*x + y*y) with no needless overflow or underflow, within 3 ulp.
func Hypotf(x, y float32) float32 {
	top := fpu.Max32(fpu.Abs32(x), fpu.Abs32(y))
	scale, inverse := moderate32(top)
	a, b := x*scale, y*scale
	r := float32(root32(fpu.FMA32(a, a, b*b)) * inverse)
	if top == inf32() {
		return top
	}
	return r
}
