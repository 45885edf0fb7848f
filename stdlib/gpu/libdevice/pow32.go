package libdevice

import (
	"math"
	"math/bits"

	"github.com/gpurepl/gpurepl/internal/devlib/fpu"
)

// Powf returns x**y, within 4 ulp.
func Powf(x, y float32) float32 {
	hi, lo := log2Pair32(fpu.Abs32(x))
	r := exp2OfProduct32(y, hi, lo)
	if math.Float32bits(x)-1 >= 0x7f7fffff || r != r {
		return powEdge32(x, y, r)
	}
	return r
}

// log2Pair32 returns hi + lo = log2(x) to about 30 bits, for a positive finite x.
func log2Pair32(x float32) (hi, lo float32) {
	e, m := splitExponent32(x, rootHalfBits32)
	f := m - 1
	half := float32(0.5 * f)
	r := fpu.RcpApprox32(1 + half)
	u := float32(f * r) // u + uLo = 2f / (2+f), as in logRatio
	uLo := r * fpu.FMA32(-u, half, f-u)
	v := u * u
	cube, p := u*v, powPoly32(v)

	head := fpu.FMA32(u, log2eHi32, e)
	hi = fpu.FMA32(cube, p, head)
	lo = fpu.FMA32(u, log2eHi32, e-head) + fpu.FMA32(cube, p, head-hi)
	lo = fpu.FMA32(uLo, fpu.FMA32(v, math.Log2E/4, math.Log2E), lo)
	return hi, fpu.FMA32(u, log2eLo32, lo)
}

// exp2OfProduct32 returns 2**(y * (hi+lo)).
func exp2OfProduct32(y, hi, lo float32) float32 {
	n, k := nearest32(y, hi)
	f := fpu.FMA32(y, lo, fpu.FMA32(y, hi, -n))
	r := scale32(fpu.FMA32(exp2Poly32(f), f, 1), k)
	far := fpu.Max32(n, 0) * 0x1p127
	if fpu.Abs32(n) > 160 {
		return far
	}
	return r
}

// powEdge32 corrects r = |x|**y for an x that is not positive and finite, or a y that is not finite.
//
//gpu:noinline
func powEdge32(x, y, r float32) float32 {
	a := fpu.Abs32(x)
	whole := fpu.Trunc32(y) == y
	switch {
	case y == 0 || x == 1:
		return 1
	case x != x || y != y:
		return x + y
	case a == 0 || a == inf32():
		r = 0
		if (a == 0) == (y < 0) {
			r = inf32()
		}
	case !whole:
		return nan32()
	case a == 1:
		r = 1
	}
	if whole && fpu.Trunc32(0.5*y) != 0.5*y {
		return fpu.WithSign32(x, r)
	}
	return r
}

// Powif returns x**n, within 4 ulp.
func Powif(x float32, n int32) float32 {
	count := uint32(max(n, -n))
	hi, lo := x, float32(0)
	// Squaring with the rounding errors carried in lo. Their square stays negligible for a short count.
	for bit := uint32(1) << bits.Len32(count&255) >> 2; bit != 0; bit >>= 1 {
		square := float32(hi * hi)
		hi, lo = square, fpu.FMA32(hi+hi, lo, fpu.FMA32(hi, hi, -square))
		if count&bit != 0 {
			product := float32(hi * x)
			hi, lo = product, fpu.FMA32(lo, x, fpu.FMA32(hi, x, -product))
		}
	}
	if a := fpu.Abs32(hi); n != 0 && !(count < 256 && a > 0x1p-100 && a < 0x1p100) {
		return powiFar32(x, n)
	}
	r := hi + lo
	inverse := fpu.RcpApprox32(hi)
	inverse = fpu.FMA32(fpu.FMA32(-inverse, lo, fpu.FMA32(-inverse, hi, 1)), inverse, inverse)
	if n < 0 {
		r = inverse
	}
	if n == 0 {
		r = 1
	}
	return r
}

//gpu:noinline
func powiFar32(x float32, n int32) float32 {
	a, y := fpu.Abs32(x), float32(n)
	hi, lo := log2Pair32(a)
	dropped := float32(int64(n) - int64(y)) // a float32 holds only 24 bits of n
	r := exp2OfProduct32(y, hi, fpu.FMA32(hi, dropped*fpu.RcpApprox32(y), lo))
	if math.Float32bits(a)-1 >= 0x7f7fffff {
		r = powEdge32(a, y, r)
	}
	if n&1 != 0 {
		return fpu.WithSign32(x, r)
	}
	return r
}
