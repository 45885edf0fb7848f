package devmath

import "math"

func Erfinv(x float64) float64 {
	a := math.Abs(x)
	if a <= 0.5 {
		return erfinvNearZero(x)
	}
	return math.Copysign(erfcinvTail(1-a), x)
}

func Erfcinv(x float64) float64 {
	if math.Abs(1-x) <= 0.5 {
		return erfinvNearZero(1 - x)
	}
	return math.Copysign(erfcinvTail(min(x, 2-x)), 1-x)
}

// erfinvNearZero refines the start of the Taylor series by Halley's method.
func erfinvNearZero(x float64) float64 {
	t := x * (math.SqrtPi / 2)
	z := t * t
	y := t * math.FMA(z, math.FMA(z, 7.0/30, 1.0/3), 1)
	for range 2 {
		step := (Erf(y) - x) * (math.SqrtPi / 2) * Exp(y*y)
		y -= step / math.FMA(step, y, 1)
	}
	return math.Copysign(y, x)
}

// erfcinvTail solves erfc(y) = q for q below 1/2, by Halley's method on the logarithms of both sides.
func erfcinvTail(q float64) float64 {
	if q == 0 {
		return Inf(1)
	}
	target := Log(q)
	y := math.Sqrt(-target - 0.5*Log(1-2*target)) // erfc(y) is roughly exp(-y²) / sqrt(1 + 2y²)
	for range 3 {
		value := logErfc(y)
		run := Exp(math.FMA(y, y, value)) * (math.SqrtPi / 2) // -1 over the slope
		step := (value - target) * run
		y += step / math.FMA(step, 0.5/run-y, 1)
	}
	return y
}

func logErfc(y float64) float64 {
	if y < 26 {
		return Log(Erfc(y))
	}
	// Erfc underflows here, and its asymptotic series is accurate.
	w, sum := -0.5/(y*y), 1.0
	for odd := 11.0; odd > 0; odd -= 2 {
		sum = math.FMA(odd*w, sum, 1)
	}
	return math.FMA(-y, y, Log(sum/(y*math.SqrtPi)))
}
