// Package bigmath computes elementary and special functions to about 200 bits, slowly, from their
// defining series:
//
//	(this package) -> mathgen -> libdevice's coefficients
//	(this package) -> the test of the accuracy script's reference
//
// Arguments must be finite and inside the function's domain.
package bigmath

import "math/big"

// precision is the least number of bits that an operation keeps.
const precision = 256

// A Real is an immutable number.
type Real struct{ f *big.Float }

// Of returns x as a Real.
func Of(x float64) Real { return Real{new(big.Float).SetPrec(precision).SetFloat64(x)} }

// Add returns x + y. Like the other operations it keeps the precision of the wider operand.
func (x Real) Add(y Real) Real { return Real{new(big.Float).Add(x.f, y.f)} }

// Sub returns x - y.
func (x Real) Sub(y Real) Real { return Real{new(big.Float).Sub(x.f, y.f)} }

// Mul returns x * y.
func (x Real) Mul(y Real) Real { return Real{new(big.Float).Mul(x.f, y.f)} }

// Div returns x / y.
func (x Real) Div(y Real) Real { return Real{new(big.Float).Quo(x.f, y.f)} }

// Plus returns x + c.
func (x Real) Plus(c float64) Real { return x.Add(Of(c)) }

// Times returns x * c.
func (x Real) Times(c float64) Real { return x.Mul(Of(c)) }

// Over returns x / c.
func (x Real) Over(c float64) Real { return x.Div(Of(c)) }

// Inverse returns 1 / x.
func (x Real) Inverse() Real { return Of(1).Div(x) }

// Neg returns -x.
func (x Real) Neg() Real { return Real{new(big.Float).Neg(x.f)} }

// Abs returns |x|.
func (x Real) Abs() Real { return Real{new(big.Float).Abs(x.f)} }

// Sqrt returns the square root.
func (x Real) Sqrt() Real { return Real{new(big.Float).Sqrt(x.f)} }

// Shift returns x * 2**n.
func (x Real) Shift(n int) Real { return Real{new(big.Float).SetMantExp(x.f, n)} }

// Sign returns -1, 0 or 1.
func (x Real) Sign() int { return x.f.Sign() }

// Float64 returns the nearest float64.
func (x Real) Float64() float64 {
	f, _ := x.f.Float64()
	return f
}

// Round returns x rounded to so many significant bits.
func (x Real) Round(bits uint, mode big.RoundingMode) Real {
	return Real{new(big.Float).SetPrec(bits).SetMode(mode).Set(x.f).SetPrec(precision).SetMode(big.ToNearestEven)}
}

// Split returns the integer part of x and the rest, both with x's sign.
func (x Real) Split() (*big.Int, Real) {
	whole, _ := x.f.Int(nil)
	return whole, Real{new(big.Float).SetPrec(x.f.Prec()).Sub(x.f, new(big.Float).SetInt(whole))}
}

func (x Real) exponent() int { return x.f.MantExp(nil) }

// series sums first and the terms that next makes, each from the one before, until they stop mattering.
func series(first Real, next func(term Real, n float64) Real) Real {
	sum, term := first, first
	for n := 1.0; term.Sign() != 0 && term.exponent() > sum.exponent()-int(sum.f.Prec()); n++ {
		term = next(term, n)
		sum = sum.Add(term)
	}
	return sum
}
