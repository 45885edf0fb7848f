package main

import (
	"flag"
	"math"
	"os"
	"testing"

	"github.com/gpurepl/gpurepl/internal/tools/bigmath"
)

var hostInputs = flag.Int("inputs", 8192, "inputs for each function on the host; GPUREPL_FULL=1 makes it 10^7")

func TestBoundsOnHost(t *testing.T) {
	n := *hostInputs
	if os.Getenv("GPUREPL_FULL") == "1" {
		n = 10_000_000
	}
	for _, f := range functions() {
		t.Run(f.name, func(t *testing.T) {
			t.Parallel()
			check := func(trial trial, width int, bound float64) {
				worst, at := 0.0, 0
				for i := range trial.inputs {
					if e := trial.errorAt(i); e > worst || e != e {
						worst, at = e, i
					}
				}
				report := t.Logf
				if !(worst <= bound) {
					report = t.Errorf
				}
				report("%s float%d: %.3f ulp at %s, bound %g", f.name, width, worst, f.arguments(trial, at, width), bound)
			}
			check(f.trial32(n), 32, f.bound32)
			check(f.trial64(n), 64, f.bound64)
		})
	}
}

func TestErrorMeasure(t *testing.T) {
	inf := math.Inf(1)
	for _, c := range []struct {
		got  float64
		want scaled
		ulps float64
	}{
		{1 + 0x1p-52, plain(1), 1},
		{1, wide{1, -0x1p-55}.unscaled(), 0.25},
		{0, scaled{of(1.5), -1075}, 0.75},
		{inf, scaled{of(1), 1024}, 0},
		{inf, plain(math.MaxFloat64), 1},
		{math.MaxFloat64, plain(inf), inf},
		{math.Copysign(0, -1), plain(0), inf},
		{0, scaled{of(-1), -2000}, inf},
		{math.NaN(), plain(1), inf},
		{1, undefined(), inf},
	} {
		if got := ulps(c.got, c.want, double(), math.MinInt32); got != c.ulps {
			t.Errorf("%v is %v ulp from %v, want %v", c.got, got, c.want, c.ulps)
		}
	}
}

// The references must be good to a thousandth of an ulp.
func TestReferencesAgainstBigMath(t *testing.T) {
	type number = bigmath.Real
	tan := func(x number) number { return bigmath.Sin(x).Div(bigmath.Cos(x)) }
	pow := func(x, y number) number { return bigmath.Exp(bigmath.Log(x.Abs()).Mul(y)) }
	// Signs are left out, as the bounds test fails on any difference there.
	exact := map[string]func(x, y number) number{
		"acos":  func(x, _ number) number { return bigmath.Pi().Shift(-1).Sub(bigmath.Asin(x)) },
		"acosh": func(x, _ number) number { return bigmath.Log(x.Mul(x).Plus(-1).Sqrt().Add(x)) },
		"asin":  func(x, _ number) number { return bigmath.Asin(x) },
		"asinh": func(x, _ number) number { return bigmath.Log(x.Mul(x).Plus(1).Sqrt().Add(x.Abs())) },
		"atan":  func(x, _ number) number { return bigmath.Atan(x) },
		"atan2": func(y, x number) number {
			return bigmath.Atan(y.Abs().Div(x)).Add(bigmath.Pi().Times(float64(1-x.Sign()) / 2))
		},
		"atanh":  func(x, _ number) number { return bigmath.Log(x.Plus(1).Div(x.Neg().Plus(1))).Shift(-1) },
		"cbrt":   func(x, _ number) number { return pow(x, bigmath.Of(3).Inverse()) },
		"cos":    func(x, _ number) number { return bigmath.Cos(x) },
		"cosh":   func(x, _ number) number { return bigmath.Cosh(x) },
		"erf":    func(x, _ number) number { return bigmath.Erfc(x.Abs()).Plus(-1) },
		"erfc":   func(x, _ number) number { return bigmath.Erfc(x) },
		"exp":    func(x, _ number) number { return bigmath.Exp(x) },
		"exp2":   func(x, _ number) number { return pow(bigmath.Of(2), x) },
		"expm1":  func(x, _ number) number { return bigmath.Exp(x).Plus(-1) },
		"hypot":  func(x, y number) number { return x.Mul(x).Add(y.Mul(y)).Sqrt() },
		"lgamma": func(x, _ number) number { return bigmath.Lgamma(x) },
		"log":    func(x, _ number) number { return bigmath.Log(x) },
		"log10":  func(x, _ number) number { return bigmath.Log(x).Div(bigmath.Log(bigmath.Of(10))) },
		"log1p":  func(x, _ number) number { return bigmath.Log(x.Plus(1)) },
		"log2":   func(x, _ number) number { return bigmath.Log(x).Div(bigmath.Ln2()) },
		"pow":    pow,
		"rsqrt":  func(x, _ number) number { return x.Sqrt().Inverse() },
		"sin":    func(x, _ number) number { return bigmath.Sin(x) },
		"sinh":   func(x, _ number) number { return bigmath.Sinh(x) },
		"tan":    func(x, _ number) number { return tan(x) },
		"tanh":   func(x, _ number) number { return bigmath.Sinh(x).Div(bigmath.Cosh(x)) },
		"tgamma": func(x, _ number) number { return bigmath.Exp(bigmath.Lgamma(x)) },
	}
	for _, f := range functions() {
		if exact[f.name] == nil {
			continue
		}
		check := func(x, y float64) {
			ref := f.reference(x, y)
			slow := (x < f.domain64.lo || x > f.domain64.hi) && f.domain64.step != math.Pi/4 && f.name[:3] != "log"
			if slow || math.Abs(x) < 0x1p-100 || ref.hi == 0 || !(math.Abs(ref.hi) < math.Inf(1)) || ref.exp > 1030 || ref.exp < -1100 {
				return
			}
			got := bigmath.Of(ref.hi).Plus(ref.lo).Shift(ref.exp)
			if e := got.Div(exact[f.name](bigmath.Of(x), bigmath.Of(y))).Abs().Plus(-1).Float64(); math.Abs(e) > 0x1p-63 {
				t.Errorf("%s(%v, %v): the reference is off by %g", f.name, x, y, e)
			}
		}
		trial := f.trial64(256)
		for i := range trial.inputs {
			check(trial.input(i))
		}
		check(0x1.6ac5b262ca1ffp+849, 1) // the float64 nearest to a multiple of π/2
	}
}
