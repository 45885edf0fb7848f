package standard

import "math"

// The inverse functions use Kahan's products of roots, which keep the sign of a zero on a branch cut.
// Acosh, Atan and Atanh take one side of some cuts for both zeros, as the host does.
// Infinities and NaNs follow Annex G of C99.

func isInf(x float64) bool    { return math.IsInf(x, 0) }
func isFinite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

func timesI(z complex128) complex128 { return complex(-imag(z), real(z)) }
func overI(z complex128) complex128  { return complex(imag(z), -real(z)) }

// scaled is x*factor, where a zero x stays zero.
func scaled(x, factor float64) float64 {
	if x == 0 {
		return x * math.Copysign(1, factor)
	}
	return x * factor
}

func CmplxInf() complex128         { return complex(math.Inf(1), math.Inf(1)) }
func CmplxNaN() complex128         { return complex(math.NaN(), math.NaN()) }
func CmplxIsInf(z complex128) bool { return isInf(real(z)) || isInf(imag(z)) }
func CmplxIsNaN(z complex128) bool {
	return !CmplxIsInf(z) && (math.IsNaN(real(z)) || math.IsNaN(imag(z)))
}
func CmplxAbs(z complex128) float64              { return math.Hypot(real(z), imag(z)) }
func CmplxPhase(z complex128) float64            { return math.Atan2(imag(z), real(z)) }
func CmplxPolar(z complex128) (float64, float64) { return CmplxAbs(z), CmplxPhase(z) }
func CmplxConj(z complex128) complex128          { return complex(real(z), -imag(z)) }
func CmplxLog(z complex128) complex128           { return complex(math.Log(CmplxAbs(z)), CmplxPhase(z)) }

func CmplxLog10(z complex128) complex128 {
	w := CmplxLog(z)
	return complex(real(w)*math.Log10E, imag(w)*math.Log10E)
}

func CmplxRect(length, angle float64) complex128 {
	sin, cos := math.Sincos(angle)
	return complex(length*cos, length*sin)
}

func CmplxExp(z complex128) complex128 {
	switch x, y := real(z), imag(z); {
	case y == 0:
		return complex(math.Exp(x), y)
	case x < 0 && isInf(x) && !isFinite(y):
		return complex(0, math.Copysign(0, y))
	case isInf(x) && !isFinite(y):
		return complex(x, math.NaN())
	}
	return CmplxRect(math.Exp(real(z)), imag(z))
}

func CmplxPow(z, w complex128) complex128 {
	switch {
	case z != 0:
	case CmplxIsNaN(w):
		return CmplxNaN()
	case real(w) > 0:
		return 0
	case real(w) == 0:
		return 1
	case imag(w) == 0:
		return complex(math.Inf(1), 0)
	default:
		return CmplxInf()
	}
	length, angle := CmplxPolar(z)
	if imag(w) == 0 {
		return CmplxRect(math.Pow(length, real(w)), angle*real(w))
	}
	return CmplxRect(math.Pow(length, real(w))*math.Exp(-angle*imag(w)), angle*real(w)+math.Log(length)*imag(w))
}

func CmplxSqrt(z complex128) complex128 {
	x, y := real(z), imag(z)
	switch {
	case isInf(y):
		return complex(math.Inf(1), y)
	case z == 0:
		return complex(0, y)
	case isInf(x) && x > 0:
		return complex(x, y*0)
	case isInf(x):
		return complex(math.Abs(y*0), math.Copysign(x, y))
	}
	shrink, root := 0x1p-4, 0x1p2 // so that the sum neither overflows nor loses bits
	if max(math.Abs(x), math.Abs(y)) < 1 {
		shrink, root = 0x1p108, 0x1p-54
	}
	larger := root * math.Sqrt((math.Abs(x*shrink)+math.Hypot(x*shrink, y*shrink))/2)
	if x >= 0 {
		return complex(larger, y/(2*larger))
	}
	return complex(math.Abs(y)/(2*larger), math.Copysign(larger, y))
}

func CmplxSinh(z complex128) complex128 {
	x, y := real(z), imag(z)
	if !isFinite(y) && (x == 0 || isInf(x)) {
		return complex(x, math.NaN())
	}
	sin, cos := math.Sincos(y)
	return complex(math.Sinh(x)*cos, scaled(sin, math.Cosh(x)))
}

func CmplxCosh(z complex128) complex128 {
	x, y := real(z), imag(z)
	switch {
	case !isFinite(y) && x == 0:
		return complex(math.NaN(), x)
	case !isFinite(y) && isInf(x):
		return complex(math.Abs(x), math.NaN())
	}
	sin, cos := math.Sincos(y)
	return complex(math.Cosh(x)*cos, scaled(sin, math.Sinh(x)))
}

func CmplxTanh(z complex128) complex128 {
	const saturated = 20 // from here on the real part rounds to 1
	x, y := real(z), imag(z)
	sin, cos := math.Sincos(y)
	switch {
	case isInf(x) && !isFinite(y):
		return complex(math.Copysign(1, x), math.Copysign(0, y))
	case math.Abs(x) > saturated && isFinite(y):
		return complex(math.Copysign(1, x), 4*sin*cos*math.Exp(-2*math.Abs(x)))
	}
	sinh := math.Sinh(x)
	divisor := sinh*sinh + cos*cos
	return complex(sinh*math.Cosh(x)/divisor, scaled(sin*cos, 1/divisor))
}

func CmplxSin(z complex128) complex128 { return overI(CmplxSinh(timesI(z))) }
func CmplxCos(z complex128) complex128 { return CmplxCosh(timesI(z)) }
func CmplxTan(z complex128) complex128 { return overI(CmplxTanh(timesI(z))) }

func CmplxCot(z complex128) complex128 {
	if z == 0 {
		return CmplxInf()
	}
	return 1 / CmplxTan(z)
}

// far is a size from which 1 no longer counts beside z*z.
const far = 0x1p30

func isFar(z complex128) bool { return math.Abs(real(z)) > far || math.Abs(imag(z)) > far }

// logTwice returns log|2z| without overflow.
func logTwice(z complex128) float64 { return math.Log(math.Hypot(real(z)/2, imag(z)/2)) + 2*math.Ln2 }

// roots returns the roots of 1-z and 1+z.
func roots(z complex128) (complex128, complex128) {
	return CmplxSqrt(complex(1-real(z), -imag(z))), CmplxSqrt(complex(1+real(z), imag(z)))
}

func CmplxAsin(z complex128) complex128 {
	x, y := real(z), imag(z)
	switch {
	case isFar(z):
		return complex(math.Atan2(x, math.Abs(y)), math.Copysign(logTwice(z), y))
	case x == 0:
		return complex(x, math.Asinh(y))
	}
	a, b := roots(z)
	return complex(math.Atan2(x, real(a)*real(b)-imag(a)*imag(b)), math.Asinh(real(a)*imag(b)-imag(a)*real(b)))
}

func CmplxAcos(z complex128) complex128 {
	x, y := real(z), imag(z)
	switch {
	case isFar(z):
		return complex(math.Atan2(math.Abs(y), x), math.Copysign(logTwice(z), -y))
	case x == 0:
		return complex(math.Pi/2, -math.Asinh(y))
	}
	a, b := roots(z)
	return complex(2*math.Atan2(real(a), real(b)), math.Asinh(real(b)*imag(a)-imag(b)*real(a)))
}

func CmplxAsinh(z complex128) complex128 { return overI(CmplxAsin(timesI(z))) }

func CmplxAcosh(z complex128) complex128 {
	w := CmplxAcos(z)
	if imag(z) == 0 && z != 0 && math.Abs(real(z)) <= 1 {
		return complex(0, real(w))
	}
	return complex(math.Abs(imag(w)), math.Copysign(real(w), imag(z)))
}

func CmplxAtanh(z complex128) complex128 {
	x, y := math.Abs(real(z)), imag(z)
	var re, im float64
	switch {
	case x == 0:
		im = math.Atan(y)
	case isInf(x) && math.IsNaN(y):
		im = y
	case CmplxIsInf(z):
		im = math.Copysign(math.Pi/2, y)
	case y == 0 && x > 1:
		re, im = math.Atanh(1/x), math.Pi/2
	case isFar(z):
		length := math.Hypot(x, y)
		re, im = x/length/length, math.Copysign(math.Pi/2, y)-y/length/length
	default:
		re, im = math.Log1p(4*x/((1-x)*(1-x)+y*y))/4, math.Atan2(2*y, (1-x)*(1+x)-y*y)/2
	}
	return complex(math.Copysign(re, real(z)), im)
}

func CmplxAtan(z complex128) complex128 { return timesI(CmplxAtanh(overI(z))) }
