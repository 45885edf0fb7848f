package alu

import "math"

const (
	quietBit   = 1 << 51
	invalidNaN = 0xfff8 << 48 // what float64 arithmetic on numbers gives when it has no answer
)

func toFloat64(x uint64) float64 { return math.Float64frombits(x) }

// doubleNaN returns the NaN that the hardware makes of these operands. Unlike
// the narrower formats, float64 keeps a payload.
func doubleNaN(a, b, c uint64) uint64 {
	for _, x := range [...]uint64{b, c, a} {
		if double.isNaN(x) {
			return x | quietBit
		}
	}
	return invalidNaN
}

func fromFloat64(v float64, a, b, c uint64) uint64 {
	if v != v {
		return doubleNaN(a, b, c)
	}
	return math.Float64bits(v)
}

func doubleKernel(op string) kernel {
	switch op {
	case "add":
		return func(d, a, b, _ *Vec) {
			d.each(a, b, b, func(a, b, _ uint64) uint64 { return fromFloat64(toFloat64(a)+toFloat64(b), a, b, b) })
		}
	case "sub":
		return func(d, a, b, _ *Vec) {
			d.each(a, b, b, func(a, b, _ uint64) uint64 { return fromFloat64(toFloat64(a)-toFloat64(b), a, b, b) })
		}
	case "mul":
		return func(d, a, b, _ *Vec) {
			d.each(a, b, b, func(a, b, _ uint64) uint64 { return fromFloat64(toFloat64(a)*toFloat64(b), a, b, b) })
		}
	case "fma", "mad":
		return func(d, a, b, c *Vec) {
			for i := range d {
				d[i] = fromFloat64(math.FMA(toFloat64(a[i]), toFloat64(b[i]), toFloat64(c[i])), a[i], b[i], c[i])
			}
		}
	}
	return nil
}

// doubleFunction computes the nearest result on the host, and for the other
// modes moves it by one place if it lies on the wrong side of the exact one.
func doubleFunction(op string, mode rounding) scalar {
	switch op {
	case "add":
		return func(a, b, _, _ uint64) uint64 { return fromFloat64(mode.fma(toFloat64(a), 1, toFloat64(b)), a, b, b) }
	case "sub":
		return func(a, b, _, _ uint64) uint64 { return fromFloat64(mode.fma(toFloat64(a), 1, -toFloat64(b)), a, b, b) }
	case "mul":
		return func(a, b, _, _ uint64) uint64 {
			zero := toFloat64((a ^ b) & double.signBit())
			return fromFloat64(mode.fma(toFloat64(a), toFloat64(b), zero), a, b, b)
		}
	case "div":
		return func(a, b, _, _ uint64) uint64 { return fromFloat64(mode.div(toFloat64(a), toFloat64(b)), b, a, a) }
	case "rcp":
		return func(a, _, _, _ uint64) uint64 { return fromFloat64(mode.div(1, toFloat64(a)), a, a, a) }
	case "sqrt":
		return func(a, _, _, _ uint64) uint64 { return fromFloat64(mode.sqrt(toFloat64(a)), a, a, a) }
	}
	return func(a, b, c, _ uint64) uint64 {
		return fromFloat64(mode.fma(toFloat64(a), toFloat64(b), toFloat64(c)), a, b, c)
	}
}

func finite(v float64) bool { return v-v == 0 }

func (m rounding) fma(a, b, c float64) float64 {
	r := math.FMA(a, b, c)
	if m == nearestEven || !finite(a) || !finite(b) || !finite(c) {
		return r
	}
	if !finite(r) {
		return m.adjust(r, -r)
	}
	excess := signOfSum(a, b, c, -r)
	if r == 0 && excess == 0 && m == downward {
		return -math.FMA(-a, b, -c) // x + -x is -0 in this mode
	}
	return m.adjust(r, excess)
}

func (m rounding) div(a, b float64) float64 {
	r := a / b
	switch {
	case m == nearestEven || !finite(a) || !finite(b) || b == 0:
		return r
	case !finite(r):
		return m.adjust(r, -r)
	}
	return m.adjust(r, signOfSum(-r, b, a, 0)*math.Copysign(1, b))
}

func (m rounding) sqrt(a float64) float64 {
	r := math.Sqrt(a)
	if m == nearestEven || !finite(r) {
		return r
	}
	return m.adjust(r, signOfSum(-r, r, a, 0))
}

// adjust turns the nearest result into the directed one. excess has the sign
// of the exact result less the nearest.
func (m rounding) adjust(nearest, excess float64) float64 {
	if excess > 0 && (m == upward || m == towardZero && nearest < 0) ||
		excess < 0 && (m == downward || m == towardZero && nearest > 0) {
		return math.Nextafter(nearest, math.Copysign(math.Inf(1), excess))
	}
	return nearest
}

// signOfSum returns a number with the sign of the exact a*b + c + d, where d is
// zero or minus the rounded a*b + c.
func signOfSum(a, b, c, d float64) float64 {
	const far = 200 // binary places beyond which only the sign of the smaller term matters
	if a == 0 || b == 0 {
		return c + d
	}
	// Scale the product to about 1, where nothing underflows.
	a, expA := math.Frexp(a)
	b, expB := math.Frexp(b)
	scale := expA + expB
	fracC, expC := math.Frexp(c)
	if c != 0 && expC-scale > far {
		if c+d != 0 {
			return c + d
		}
		return a * b
	}
	product := float64(a * b)
	terms := [...]float64{
		math.FMA(a, b, -product), product, math.Ldexp(fracC, max(expC-scale, -far)), math.Ldexp(d, -scale),
	}
	// Add each term into those before it, keeping them free of overlap and in rising order.
	for n := 2; n < len(terms); n++ {
		for i := range n {
			terms[n], terms[i] = twoSum(terms[n], terms[i])
		}
	}
	var leading float64
	for _, term := range terms {
		if term != 0 {
			leading = term
		}
	}
	return leading
}
