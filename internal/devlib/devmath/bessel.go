package devmath

import "math"

// The Bessel functions come from their recurrences and series, with no fitted coefficients. They
// are not tuned, and near a zero their error is small beside the function's envelope only.

const (
	eulerGamma = 0.57721566490153286061
	// hankelFrom is where the asymptotic series reaches full precision.
	hankelFrom = 20
	// tinyArgument is where the first term of each power series is enough.
	tinyArgument = 0x1p-32
)

func J0(x float64) float64 { return Jn(0, x) }
func J1(x float64) float64 { return Jn(1, x) }
func Y0(x float64) float64 { return Yn(0, x) }
func Y1(x float64) float64 { return Yn(1, x) }

func Jn(n int, x float64) float64 {
	a, order := math.Abs(x), max(n, -n)
	var j float64
	switch {
	case x != x:
		return x
	case IsInf(x, 0) || x == 0 && n != 0:
		return 0
	case a < tinyArgument:
		j = 1
		for k := 1; k <= order && j != 0; k++ {
			j *= a / float64(2*k)
		}
	case a >= hankelFrom && float64(order) <= a:
		j0, _ := hankel(0, a)
		j1, _ := hankel(1, a)
		j = climb(order, a, j0, j1)
	case float64(order) < 2*a+1000: // beyond, the result underflows
		j, _, _ = miller(order, a)
	}
	if n&1 != 0 && (n < 0) != (x < 0) {
		return -j
	}
	return j
}

func Yn(n int, x float64) float64 {
	var y0, y1 float64
	switch {
	case !(x >= 0):
		return NaN()
	case IsInf(x, 1):
		return 0
	case x < tinyArgument:
		y0, y1 = (Log(x)+(eulerGamma-math.Ln2))*(2/math.Pi), -(2/math.Pi)/math.Abs(x)
	case x < hankelFrom:
		_, y0, y1 = miller(0, x)
	default:
		_, y0 = hankel(0, x)
		_, y1 = hankel(1, x)
	}
	y := climb(max(n, -n), math.Abs(x), y0, y1)
	if n < 0 && n&1 != 0 {
		return -y
	}
	return y
}

// climb runs the recurrence from orders 0 and 1 up to n, or to overflow.
func climb(n int, x, f, next float64) float64 {
	for k := 1; k <= n && !IsInf(f, 0); k++ {
		f, next = next, math.FMA(float64(2*k)/x, next, -f)
	}
	return f
}

// hankel returns J and Y of order 0 or 1 for a large x.
func hankel(order int, x float64) (j, y float64) {
	p, q, term := 1.0, 0.0, 1.0
	for k := 1; k < 2*hankelFrom && math.Abs(term) > 0x1p-56; k++ {
		term *= float64(4*order-(2*k-1)*(2*k-1)) / float64(8*k) / x
		if k&1 != 0 {
			q += term
		} else {
			term = -term
			p += term
		}
	}
	// c and s are √2 times the cosine and sine of x - (2*order+1)π/4.
	sin, cos := Sincos(x)
	c, s := sin+cos, sin-cos
	if order == 1 {
		c, s = s, -c
	}
	scale := (1 / math.SqrtPi) / math.Sqrt(x)
	return scale * math.FMA(p, c, -q*s), scale * math.FMA(p, s, q*c)
}

// miller runs the recurrence down from an order where J is negligible, and returns J of order n.
// Neumann's series over the same values give Y of orders 0 and 1.
func miller(n int, x float64) (j, y0, y1 float64) {
	top := max(float64(n), x)
	var above, norm, even, odd float64
	f := 1.0 // J of order k, to a common factor
	for k := int(top + 12*Cbrt(top) + 12); k > 0; k-- {
		half := float64(k >> 1)
		signed := float64(1-k&2) * f
		if k&1 == 0 {
			norm += 2 * f
			even += signed / half
		} else if k > 1 {
			odd += signed * float64(k) / (half * (half + 1))
		}
		f, above = math.FMA(float64(2*k)/x, f, -above), f
		if k-1 == n {
			j = f
		}
		if math.Abs(f) > 0x1p500 {
			const shrink = 0x1p-500
			f, above, j = f*shrink, above*shrink, j*shrink
			norm, even, odd = norm*shrink, even*shrink, odd*shrink
		}
	}
	norm += f
	log, scale := Log(x/2)+eulerGamma, (2/math.Pi)/norm
	return j / norm, scale * math.FMA(log, f, -2*even), scale * (math.FMA(log-1, above, -f/x) - odd)
}
