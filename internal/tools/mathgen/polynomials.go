package main

import (
	"math"

	"github.com/gpurepl/gpurepl/internal/tools/bigmath"
)

// A polynomial becomes the function NAMEPoly32, NAMEPoly64 or both.
type polynomial struct {
	name             string
	meaning          string // of the polynomial's value at x
	terms32, terms64 int    // zero where that width has no use for it
	target
}

// The reductions round their quotients, so that remainders run a little past their ideal ends.
const (
	halfLn2   = math.Ln2 / 2 * 1.0001
	quarterPi = math.Pi / 4 * 1.005
)

// oddTail is for f(r) = r + r**3 * P(r*r), with |r| up to limit.
func oddTail(f func(number) number, limit float64) target {
	return target{0, limit * limit, func(z number) (number, number) {
		r := z.Sqrt()
		y, cube := f(r), r.Mul(z)
		return y.Sub(r).Div(cube), cube.Div(y)
	}}
}

// evenTail is for f(r) = 1 + r*r * P(r*r), with |r| up to limit.
func evenTail(f func(number) number, limit float64) target {
	return target{0, limit * limit, func(z number) (number, number) {
		y := f(z.Sqrt())
		return y.Plus(-1).Div(z), z.Div(y)
	}}
}

// linearTail is for f(r) = 1 + r * P(r), with |r| up to limit.
func linearTail(f func(number) number, limit float64) target {
	return target{-limit, limit, func(r number) (number, number) {
		y := f(r)
		return y.Plus(-1).Div(r), r.Div(y)
	}}
}

// squareTail is for f(r) = r + r*r * P(r).
func squareTail(f func(number) number, lo, hi float64) target {
	return target{lo, hi, func(r number) (number, number) {
		y, square := f(r), r.Mul(r)
		return y.Sub(r).Div(square), square.Div(y)
	}}
}

// logInBase is for log(1+f) / log(base) = f * (c + P(f)), where c is 1 / log(base) as a float32.
func logInBase(base float64) target {
	return target{math.Sqrt2/2 - 1, math.Sqrt2 - 1, func(f number) (number, number) {
		scale := ln(base).Inverse()
		y := log1p(f).Mul(scale).Div(f)
		return y.Plus(-float64(float32(scale.Float64()))), y.Inverse()
	}}
}

// erfBeyondOne is for erf(1+t) = 1 - 2**P(t).
func erfBeyondOne(end float64) target {
	return target{0, end - 1, func(t number) (number, number) {
		y := bigmath.Erfc(t.Plus(1))
		return bigmath.Log(y).Div(bigmath.Ln2()), y
	}}
}

// erfcExponent returns E(q), where erfc(a) = t/2 * exp(E(q) - a*a), t = 2/(2+a) and q = t - 1/2.
func erfcExponent(q number) number {
	t := q.Plus(0.5)
	a := t.Inverse().Plus(-1).Shift(1)
	return bigmath.Log(bigmath.Erfc(a).Div(t).Shift(1)).Add(a.Mul(a))
}

func erfcSlope(end float64) target {
	middle := erfcExponent(bigmath.Of(0))
	return target{2/(2+end) - 0.5, 0.5, func(q number) (number, number) {
		return erfcExponent(q).Sub(middle).Div(q), q
	}}
}

func ln(x float64) number      { return bigmath.Log(bigmath.Of(x)) }
func log1p(x number) number    { return bigmath.Log(x.Plus(1)) }
func expm1(x number) number    { return bigmath.Exp(x).Plus(-1) }
func exp2(x number) number     { return bigmath.Exp(x.Mul(bigmath.Ln2())) }
func tan(x number) number      { return bigmath.Sin(x).Div(bigmath.Cos(x)) }
func tanh(x number) number     { return bigmath.Sinh(x).Div(bigmath.Cosh(x)) }
func sinPi(x number) number    { return bigmath.Sin(x.Mul(bigmath.Pi())).Div(bigmath.Pi()) }
func logRatio(u number) number { return bigmath.Log(u.Plus(2).Div(u.Neg().Plus(2))) }

// narrowRatio bounds u = 2(m-1)/(m+1) for m between the roots of 1/2 and 2.
const narrowRatio = 0.3432

func polynomials() []polynomial {
	return []polynomial{
		{"exp", "(exp(x) - 1 - x) / x²", 5, 10, squareTail(expm1, -halfLn2, halfLn2)},
		{"expm1", "(exp(x) - 1 - x - x²/2) / x³", 4, 10, target{-halfLn2, halfLn2, func(r number) (number, number) {
			y, weight := squareTail(expm1, 0, 0).at(r)
			return y.Plus(-0.5).Div(r), weight.Mul(r)
		}}},
		{"exp2", "(2**x - 1) / x", 6, 11, linearTail(exp2, 0.5001)},
		{"sinh", "(sinh(r) - r) / r³ for x = r²", 2, 5, oddTail(bigmath.Sinh, halfLn2)},
		{"cosh", "(cosh(r) - 1) / r² for x = r²", 3, 5, evenTail(bigmath.Cosh, halfLn2)},
		{"tanh", "(tanh(r) - r) / r³ for x = r²", 5, 0, oddTail(tanh, 0.7)},

		{"log", "(log(1+x) - x) / x²", 9, 0, squareTail(log1p, -0.25, 0.5)},
		{"log2", "log2(1+x)/x - log2eHi32", 10, 0, logInBase(2)},
		{"log10", "log10(1+x)/x - log10eHi32", 9, 0, logInBase(10)},
		{"log", "(log((2+u)/(2-u)) - u) / u³ for x = u²", 0, 7, oddTail(logRatio, 0.4)},
		{"pow", "(log((2+u)/(2-u)) - u) / (u³ log(2)) for x = u²", 4, 0, target{0, narrowRatio * narrowRatio, func(v number) (number, number) {
			y, weight := oddTail(logRatio, narrowRatio).at(v)
			return y.Div(bigmath.Ln2()), weight.Mul(bigmath.Ln2())
		}}},
		{"pow", "(log((2+u)/(2-u)) - u - u³/12) / u⁵ for x = u²", 0, 7, target{0, narrowRatio * narrowRatio, func(v number) (number, number) {
			y, weight := oddTail(logRatio, narrowRatio).at(v)
			return y.Sub(bigmath.Of(12).Inverse()).Div(v), weight.Mul(v)
		}}},

		{"sin", "(sin(r) - r) / r³ for x = r²", 3, 6, oddTail(bigmath.Sin, quarterPi)},
		{"cos", "(cos(r) - 1) / r² for x = r²", 4, 7, evenTail(bigmath.Cos, quarterPi)},
		{"tan", "(tan(r) - r) / r³ for x = r²", 6, 0, oddTail(tan, quarterPi)},
		{"sinPi", "(sin(πr)/π - r) / r³ for x = r²", 4, 8, oddTail(sinPi, 0.5)},
		{"asin", "(asin(r) - r) / r³ for x = r²", 5, 12, oddTail(bigmath.Asin, 0.5)},
		{"atan", "(atan(r) - r) / r³ for x = r²", 8, 0, oddTail(bigmath.Atan, 1)},
		{"atan", "(atan(r) - r) / r³ for x = r²", 0, 12, oddTail(bigmath.Atan, 0.5)},

		{"erf", "erf(r)/r - 1 for x = r²", 7, 12, target{0, 1, func(z number) (number, number) {
			y := bigmath.Erf(z.Sqrt()).Div(z.Sqrt())
			return y.Plus(-1), y.Inverse()
		}}},
		{"erfFar", "log2(erfc(1+x))", 6, 0, erfBeyondOne(4)},
		{"erfFar", "log2(erfc(1+x))", 0, 17, erfBeyondOne(6)},
		{"erfc", "(E(x) - erfcMiddle) / x", 10, 0, erfcSlope(10.1)},
		{"erfc", "(E(x) - erfcMiddle) / x", 0, 25, erfcSlope(27.3)},

		{"gamma", "(1/Γ(1+x) - 1) / x", 8, 15, linearTail(func(r number) number { return bigmath.Exp(bigmath.Lgamma(r.Plus(1)).Neg()) }, 0.5)},
		{"lgamma", "lgamma(2+x) / (x + x²)", 11, 24, target{-0.75, 1, func(r number) (number, number) {
			y := bigmath.Lgamma(r.Plus(2)).Div(r.Mul(r).Add(r))
			return y, y.Inverse()
		}}},
		{"stirling", "a times what Stirling's formula lacks of lgamma(a), for x = 1/a²", 3, 11, target{0, 1 / (2.5 * 2.5), func(z number) (number, number) {
			a := z.Sqrt().Inverse()
			formula := bigmath.Log(a).Mul(a.Plus(-0.5)).Sub(a).Add(bigmath.HalfLog2Pi())
			return bigmath.Lgamma(a).Sub(formula).Mul(a), a.Inverse()
		}}},
	}
}

// tangentFraction returns N and D with tan(r) = r * N(r*r) / D(r*r), both starting with 1:
// Lambert's continued fraction, cut after nine steps.
func tangentFraction() (numerator, denominator []number) {
	step := func(older, old [5]float64, odd float64) (next [5]float64) {
		for i := range next {
			next[i] = odd * old[i]
			if i > 0 {
				next[i] -= older[i-1]
			}
		}
		return next
	}
	var n0, n1, d0, d1 [5]float64
	n1[0], d0[0], d1[0] = 1, 1, 1
	for odd := 3.0; odd <= 17; odd += 2 {
		n0, n1 = n1, step(n0, n1, odd)
		d0, d1 = d1, step(d0, d1, odd)
	}
	for i := range n1 {
		numerator = append(numerator, bigmath.Of(n1[i]).Over(n1[0]))
		denominator = append(denominator, bigmath.Of(d1[i]).Over(d1[0]))
	}
	return numerator, denominator
}
