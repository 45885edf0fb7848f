package main

import "math"

// gaussian returns exp(-a*a) / sqrt(π).
func gaussian(a float64) scaled {
	e := exp(product(a, -a))
	return scaled{e.div(sqrtPi()), e.exp}
}

// erfOverX is for |x| up to 3.
func erfOverX(x float64) wide {
	step, s := product(x, 2*x), of(1)
	for n := 131.0; n > 1; n -= 2 {
		s = s.mul(step).over(n).plus(1)
	}
	return s.mul(gaussian(x).value()).times(2)
}

// erfcTail is Laplace's continued fraction, for a from 3.
func erfcTail(a float64) scaled {
	a = min(a, 40)
	fraction := of(a)
	for n := 64.0; n > 0; n-- {
		fraction = of(n / 2).div(fraction).plus(a)
	}
	g := gaussian(a)
	return scaled{g.div(fraction), g.exp}
}

func refErf(x float64) scaled {
	if math.Abs(x) < 3 {
		s := split(x)
		return scaled{erfOverX(x).mul(s.wide), s.exp}
	}
	return of(1).sub(erfcTail(math.Abs(x)).value()).signed(x).unscaled()
}

func refErfc(x float64) scaled {
	if x >= 3 {
		return erfcTail(x)
	}
	return of(1).sub(refErf(x).value()).unscaled()
}

// bernoulli holds the Bernoulli numbers of orders 2 to 18, as fractions.
var bernoulli = [9][2]float64{
	{1, 6}, {-1, 30}, {1, 42}, {-1, 30}, {5, 66}, {-691, 2730}, {7, 6}, {-3617, 510}, {43867, 798},
}

// lgammaOfSuccessor returns lgamma(1+a) for a positive a, by Stirling's series from 40 upward.
func lgammaOfSuccessor(a float64) wide {
	x, skipped := sum(a, 1), of(1)
	for ; x.hi < 40; x = x.plus(1) {
		skipped = skipped.mul(x)
	}
	w := of(1).div(x)
	var s wide
	for i := len(bernoulli) - 1; i >= 0; i-- {
		s = s.mul(w).mul(w).add(of(bernoulli[i][0]).over(bernoulli[i][1] * float64((2*i+2)*(2*i+1))))
	}
	formula := log(x).plus(-1).mul(x.plus(-0.5)).plus(-0.5)
	return formula.add(s.mul(w)).add(log(sqrtPi().mul(of(2).sqrt()).div(skipped)))
}

// logGamma returns lgamma(x) and the sign of Γ(x), for a moderate x that is not a pole.
func logGamma(x float64) (wide, float64) {
	successor := lgammaOfSuccessor(math.Abs(x))
	if x > -negligible*negligible {
		return successor.sub(log(of(math.Abs(x)))), x
	}
	n := math.RoundToEven(x) // Γ(x) = π / (sin(πx) Γ(1-x))
	s := sine(pi().times(x-n), 2*int(n)).div(pi())
	return log(s.signed(s.hi)).add(successor).neg(), s.hi
}

func isPole(x float64) bool { return x < 0 && math.Trunc(x) == x }

func refLgamma(x float64) scaled {
	const (
		euler     = 0.577215664901532860606512090082402431
		eulerHigh = 0x1.2788cfc6fb619p-1
		zeta2     = math.Pi * math.Pi / 6
		zeta3     = 1.20205690315959428540
	)
	n := math.RoundToEven(x)
	switch d, k := x-n, n-1; {
	case isPole(x):
		return plain(math.Inf(1))
	case (n == 1 || n == 2) && math.Abs(d) < 0x1p-22: // the Taylor series keeps the zeros' precision
		return of(k).sub(wide{euler, euler - eulerHigh}).plus(float64(d * ((zeta2-k)/2 - d*(zeta3-k)/3))).times(d).unscaled()
	case x > 0x1p100:
		s := split(x)
		return scaled{log(of(x)).plus(-1).mul(s.wide), s.exp}
	}
	l, _ := logGamma(x)
	return l.unscaled()
}

func refTgamma(x float64) scaled {
	if isPole(x) {
		return undefined()
	}
	l, sign := logGamma(min(x, 200))
	g := exp(l)
	return scaled{g.signed(sign), g.exp}
}
