package bigmath

import (
	"math/big"
	"sync"
)

// Pi returns π to 1,536 bits, enough to reduce any float64 angle.
var Pi = sync.OnceValue(func() Real {
	one := Real{new(big.Float).SetPrec(1536).SetInt64(1)}
	return oddPowers(one.Over(5), -1).Times(16).Sub(oddPowers(one.Over(239), -1).Times(4))
})

// Ln2 returns the natural logarithm of 2.
var Ln2 = sync.OnceValue(func() Real { return oddPowers(Of(1).Over(3), 1).Shift(1) })

// oddPowers sums sign**n * x**(2n+1) / (2n+1): atanh for sign 1 and atan for -1.
func oddPowers(x Real, sign float64) Real {
	square := x.Mul(x)
	return series(x, func(t Real, n float64) Real { return t.Mul(square).Times(sign * (2*n - 1)).Over(2*n + 1) })
}

// Exp returns e**x.
func Exp(x Real) Real {
	k, fraction := x.Div(Ln2()).Split()
	r := fraction.Mul(Ln2())
	return series(Of(1), func(t Real, n float64) Real { return t.Mul(r).Over(n) }).Shift(int(k.Int64()))
}

// Log returns the natural logarithm.
func Log(x Real) Real {
	k := x.Times(0.75).exponent()
	m := x.Shift(-k)
	return oddPowers(m.Plus(-1).Div(m.Plus(1)), 1).Shift(1).Add(Ln2().Times(float64(k)))
}

// Sinh returns the hyperbolic sine.
func Sinh(x Real) Real { return Exp(x).Sub(Exp(x.Neg())).Shift(-1) }

// Cosh returns the hyperbolic cosine.
func Cosh(x Real) Real { return Exp(x).Add(Exp(x.Neg())).Shift(-1) }

// Sin returns the sine.
func Sin(x Real) Real {
	turn := Pi().Shift(1)
	_, fraction := x.Div(turn).Split()
	r := fraction.Mul(turn).Round(precision, big.ToNearestEven)
	square := r.Mul(r)
	return series(r, func(t Real, n float64) Real { return t.Mul(square).Over(-2 * n * (2*n + 1)) })
}

// Cos returns the cosine.
func Cos(x Real) Real { return Sin(x.Add(Pi().Shift(-1))) }

// Atan returns the arctangent.
func Atan(x Real) Real {
	const halvings = 3
	for range halvings {
		x = x.Div(x.Mul(x).Plus(1).Sqrt().Plus(1))
	}
	return oddPowers(x, -1).Shift(halvings)
}

// Asin returns the arcsine.
func Asin(x Real) Real { return Atan(x.Div(x.Mul(x).Neg().Plus(1).Sqrt().Plus(1))).Shift(1) }

func gaussian(x Real) Real {
	return Exp(x.Mul(x).Neg()).Div(Pi().Round(precision, big.ToNearestEven).Sqrt())
}

// Erf returns the error function. Its cost grows with x squared.
func Erf(x Real) Real {
	step := x.Mul(x).Shift(1)
	return series(x, func(t Real, n float64) Real { return t.Mul(step).Over(2*n + 1) }).Mul(gaussian(x)).Shift(1)
}

// Erfc returns 1 - Erf(x).
func Erfc(x Real) Real {
	if x.Float64() < 6 {
		return Of(1).Sub(Erf(x))
	}
	fraction := x // Laplace's continued fraction, from its far end
	for n := 120.0; n > 0; n-- {
		fraction = x.Add(Of(n / 2).Div(fraction))
	}
	return gaussian(x).Div(fraction)
}

// stirlingTerms returns B(2n) / (2n (2n-1)) for n from 1, where B are the Bernoulli numbers.
var stirlingTerms = sync.OnceValue(func() []Real {
	var terms []Real
	var row []*big.Rat // Akiyama and Tanigawa's triangle
	for m := int64(0); m <= 50; m++ {
		row = append(row, big.NewRat(1, m+1))
		for j := m; j > 0; j-- {
			row[j-1].Sub(row[j-1], row[j]).Mul(row[j-1], big.NewRat(j, 1))
		}
		if m > 0 && m%2 == 0 {
			terms = append(terms, Real{new(big.Float).SetPrec(precision).SetRat(row[0])}.Over(float64(m*(m-1))))
		}
	}
	return terms
})

// HalfLog2Pi returns log(2π) / 2, the constant of Stirling's formula.
var HalfLog2Pi = sync.OnceValue(func() Real { return Log(Pi().Shift(1).Round(precision, big.ToNearestEven)).Shift(-1) })

// Lgamma returns the logarithm of |Γ(x)|. Its cost grows with -x.
func Lgamma(x Real) Real {
	product := Of(1)
	for ; x.Float64() < 64; x = x.Plus(1) {
		product = product.Mul(x)
	}
	sum := Log(x).Mul(x.Plus(-0.5)).Sub(x).Add(HalfLog2Pi())
	power, square := x, x.Mul(x)
	for _, c := range stirlingTerms() {
		sum = sum.Add(c.Div(power))
		power = power.Mul(square)
	}
	return sum.Sub(Log(product.Abs()))
}
