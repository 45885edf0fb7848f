package libdevice

import (
	"math"
	"math/bits"

	"github.com/gpurepl/gpurepl/internal/devlib/fpu"
)

// Sinf returns the sine of x, within 2 ulp.
func Sinf(x float32) float32 { return sinOfQuadrant32(reduceAngle32(x)) }

// Cosf returns the cosine of x, within 2 ulp.
func Cosf(x float32) float32 {
	r, quadrant := reduceAngle32(x)
	return sinOfQuadrant32(r, quadrant+1)
}

// Sincosf returns Sinf(x) and Cosf(x), for little more than the cost of one.
func Sincosf(x float32) (sin, cos float32) {
	r, quadrant := reduceAngle32(x)
	return sinOfQuadrant32(r, quadrant), sinOfQuadrant32(r, quadrant+1)
}

// Tanf returns the tangent of x, within 4 ulp.
func Tanf(x float32) float32 {
	r, quadrant := reduceAngle32(x)
	z := r * r
	t := fpu.FMA32(r, z*tanPoly32(z), r)
	cotangent := fpu.RcpApprox32(-t)
	if quadrant&1 != 0 {
		return cotangent
	}
	return t
}

// sinOfQuadrant32 returns sin(r + quadrant*π/2).
func sinOfQuadrant32(r float32, quadrant int32) float32 {
	z := r * r
	// Adding +0 to the cube makes the correction -0 when r is, which keeps r's sign.
	y, cos := fpu.FMA32(fpu.FMA32(r, z, 0), sinPoly32(z), r), fpu.FMA32(z, cosPoly32(z), 1)
	if quadrant&1 != 0 {
		y = cos
	}
	return math.Float32frombits(math.Float32bits(y) ^ uint32(quadrant)<<30&(1<<31))
}

// reduceAngle32 returns r, at most about π/4 in size, with x = r + quadrant*π/2 modulo 2π.
func reduceAngle32(x float32) (r float32, quadrant int32) {
	if fpu.Abs32(x) > 0x1p17 {
		return reduceHuge32(x)
	}
	n, quadrant := nearest32(x, 2/math.Pi)
	r = fpu.FMA32(n, -rightAngleMid32, fpu.FMA32(n, -rightAngleHi32, x))
	return fpu.FMA32(n, -rightAngleLo32, r), quadrant
}

// reduceHuge32 is Payne and Hanek's reduction: an integer product with only those bits of 2/π that
// reach the quadrant and the fraction.
//
//gpu:noinline
func reduceHuge32(x float32) (r float32, quadrant int32) {
	word := math.Float32bits(x)
	m, first := uint64(word&0x7fffff|0x800000), word>>23&0xff-127+39
	carry, _ := bits.Mul64(m, twoOverPiFrom(first+64))
	turns := m*twoOverPiFrom(first) + carry // 2**64 is a whole turn
	if signbit32(x) {
		turns = -turns
	}
	fraction := int64(turns << 2)
	hi := float32(fraction >> 1)
	lo := float32(fraction>>1 - int64(hi))
	const unit = 0x1p-62
	r = fpu.FMA32(hi, quarterPiHi32*unit, fpu.FMA32(hi, quarterPiLo32*unit, lo*(quarterPiHi32*unit)))
	return fpu.FMA32(x, 0, r), int32((turns + 1<<61) >> 62) // NaN for an infinite x
}

// arc32 returns eighths*π/4 + w + w*series.
func arc32(eighths, w, series float32) float32 {
	return fpu.FMA32(eighths, quarterPiHi32, w+fpu.FMA32(w, series, eighths*quarterPiLo32))
}

// arcsine32 returns w + w*series = asin(|x|) for |x| up to 1/2, and acos(|x|) beyond, where
// folded is set.
func arcsine32(x float32) (w, series float32, folded bool) {
	w = fpu.Abs32(x)
	z, chord := x*x, fpu.FMA32(w, -2, 2)
	root := root32(chord)
	folded = w > 0.5
	if folded {
		w, z = root, 0.25*chord
	}
	return w, z * asinPoly32(z), folded
}

// Asinf returns the arcsine of x, within 2 ulp.
func Asinf(x float32) float32 {
	w, series, folded := arcsine32(x)
	var eighths float32
	if folded {
		eighths, w = 2, -w
	}
	return fpu.WithSign32(x, arc32(eighths, w, series))
}

// Acosf returns the arccosine of x, within 2 ulp.
func Acosf(x float32) float32 {
	w, series, folded := arcsine32(x)
	eighths, signed := float32(2), -x
	if folded {
		eighths, signed = 2-fpu.WithSign32(x, 2), fpu.WithSign32(x, w)
	}
	return arc32(eighths, signed, series)
}

// Atanf returns the arctangent of x, within 2 ulp.
func Atanf(x float32) float32 {
	w := fpu.Abs32(x)
	inverse := fpu.RcpApprox32(-w)
	var eighths float32
	if w > 1 {
		eighths, w = 2, inverse
	}
	z := w * w
	return fpu.WithSign32(x, arc32(eighths, w, z*atanPoly32(z)))
}

// Atan2f returns the angle of the point (x, y), from -π to π, within 3 ulp.
func Atan2f(y, x float32) float32 {
	n, d := fpu.Abs32(y), fpu.Abs32(x)
	var eighths float32
	if n > d {
		eighths, n, d = 2, -d, n
	}
	if signbit32(x) {
		eighths, n = 4-eighths, -n
	}
	scale, _ := moderate32(d)
	w := divide32(n*scale, d*scale)
	if w != w {
		return atan2Edge32(y, x, eighths)
	}
	z := w * w
	return fpu.WithSign32(y, arc32(eighths, w, z*atanPoly32(z)))
}

// atan2Edge32 is for two zeros, an infinity or a NaN. eighths is the nearest axis.
//
//gpu:noinline
func atan2Edge32(y, x, eighths float32) float32 {
	switch {
	case x != x || y != y:
		return x + y
	case x != 0 && fpu.Abs32(x) == fpu.Abs32(y):
		eighths = 2 - fpu.WithSign32(x, 1)
	}
	return fpu.WithSign32(y, arc32(eighths, 0, 0))
}
