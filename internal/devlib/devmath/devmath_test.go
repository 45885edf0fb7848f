package devmath

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"
)

var edges = func() []float64 {
	list := []float64{math.NaN()}
	for _, x := range []float64{0, 5e-324, 0x1p-1022, 1e-300, 0.25, 0.5, 1, 1.5, 2, 2.5, 3, 4, 7.5, 1e3, 0x1p53, 1e300, math.MaxFloat64, math.Inf(1)} {
		list = append(list, x, -x)
	}
	return list
}()

func same(a, b float64) bool {
	return math.Float64bits(a) == math.Float64bits(b) || a != a && b != b
}

// agree is strict about zeros, infinities and NaN, and allows package math its own errors elsewhere.
func agree(got, want, tolerance, floor float64) bool {
	if tolerance == 0 || !hasExponent(want) {
		return same(got, want)
	}
	return math.Abs(got-want) <= tolerance*max(math.Abs(want), floor)+5e-324
}

func TestAgreesWithPackageMath(t *testing.T) {
	type binary = func(x, y float64) float64
	one := func(f func(float64) float64) binary { return func(x, _ float64) float64 { return f(x) } }
	order := func(f func(int, float64) float64) binary {
		return func(x, y float64) float64 { return f(int(math.Float64bits(y)>>48%61)-30, x) }
	}
	// Package math is wrong for subnormal numbers on some machines, and its sine is coarse for huge ones.
	normal := func(x, _ float64) bool { return x == 0 || !(math.Abs(x) < 0x1p-1022) }
	const near = 1e-13
	for _, c := range []struct {
		name             string
		ours, theirs     binary
		tolerance, floor float64
		applies          func(x, y float64) bool
	}{
		{"Acos", one(Acos), one(math.Acos), near, 0, nil},
		{"Acosh", one(Acosh), one(math.Acosh), near, 0, nil},
		{"Asin", one(Asin), one(math.Asin), near, 0, nil},
		{"Asinh", one(Asinh), one(math.Asinh), near, 0, nil},
		{"Atan", one(Atan), one(math.Atan), near, 0, nil},
		{"Atanh", one(Atanh), one(math.Atanh), near, 0, nil},
		{"Cbrt", one(Cbrt), one(math.Cbrt), near, 0, nil},
		{"Cos", one(Cos), one(math.Cos), near, 0, nil},
		{"Cosh", one(Cosh), one(math.Cosh), near, 0, nil},
		{"Erf", one(Erf), one(math.Erf), near, 0, nil},
		{"Erfc", one(Erfc), one(math.Erfc), near, 0, nil},
		{"Exp", one(Exp), one(math.Exp), near, 0, nil},
		{"Exp2", one(Exp2), one(math.Exp2), near, 0, nil},
		{"Expm1", one(Expm1), one(math.Expm1), near, 0, nil},
		{"Log1p", one(Log1p), one(math.Log1p), near, 0, nil},
		{"Sin", one(Sin), one(math.Sin), near, 0, nil},
		{"Sinh", one(Sinh), one(math.Sinh), near, 0, nil},
		{"Tan", one(Tan), one(math.Tan), near, 0, nil},
		{"Tanh", one(Tanh), one(math.Tanh), near, 0, nil},
		{"Gamma", one(Gamma), one(math.Gamma), near, 0, nil},
		{"Erfinv", one(Erfinv), one(math.Erfinv), near, 0, nil},
		{"Log", one(Log), one(math.Log), near, 1, normal},
		{"Log10", one(Log10), one(math.Log10), near, 1, normal},
		{"Log2", one(Log2), one(math.Log2), near, 1, normal},
		{"J0", one(J0), one(math.J0), near, 0.1, normal},
		{"J1", one(J1), one(math.J1), near, 0.1, normal},
		{"Y0", one(Y0), one(math.Y0), near, 0.1, normal},
		{"Y1", one(Y1), one(math.Y1), near, 0.1, normal},
		{"Round", one(Round), one(math.Round), 0, 0, nil},
		{"Logb", one(Logb), one(math.Logb), 0, 0, nil},
		{"Mod", Mod, math.Mod, 0, 0, nil},
		{"Remainder", Remainder, math.Remainder, 0, 0, nil},
		{"Dim", Dim, math.Dim, 0, 0, nil},
		{"Max", Max, math.Max, 0, 0, nil},
		{"Min", Min, math.Min, 0, 0, nil},
		{"Nextafter", Nextafter, math.Nextafter, 0, 0, nil},
		{"Hypot", Hypot, math.Hypot, near, 0, nil},
		{"Pow", Pow, math.Pow, 10 * near, 0, normal},
		{"Atan2", Atan2, math.Atan2, near, 0, func(y, x float64) bool {
			return y == 0 || y/x != 0 || math.IsInf(x, 0)
		}},
		{"Erfcinv", one(Erfcinv), one(math.Erfcinv), near, 0, func(x, _ float64) bool {
			return x == 0 || !(math.Abs(x) < 0.01)
		}},
		{"Jn", order(Jn), order(math.Jn), near, 0.1, normal},
		{"Yn", order(Yn), order(math.Yn), near, 0.1, normal},
	} {
		check := func(x, y float64) {
			if c.applies != nil && !c.applies(x, y) {
				return
			}
			if got, want := c.ours(x, y), c.theirs(x, y); !agree(got, want, c.tolerance, c.floor) {
				t.Errorf("%s(%v, %v) = %v, package math gives %v", c.name, x, y, got, want)
			}
		}
		for _, x := range edges {
			for _, y := range edges {
				check(x, y)
			}
		}
		rng := rand.New(rand.NewPCG(1, 2))
		for range 1000 {
			check(math.Ldexp(rng.NormFloat64(), rng.IntN(10)-4), rng.NormFloat64()*4)
		}
	}
}

func TestPartsAgreeWithPackageMath(t *testing.T) {
	for _, x := range edges {
		expect := func(name string, ok bool) {
			t.Helper()
			if !ok {
				t.Errorf("%s differs at %v", name, x)
			}
		}
		m, e := Frexp(x)
		wantM, wantE := math.Frexp(x)
		expect("Frexp", same(m, wantM) && e == wantE)
		whole, rest := Modf(x)
		wantWhole, wantRest := math.Modf(x)
		expect("Modf", same(whole, wantWhole) && same(rest, wantRest))
		l, sign := Lgamma(x)
		wantL, wantSign := math.Lgamma(x)
		expect("Lgamma", sign == wantSign && (agree(l, wantL, 1e-13, 0) || math.Abs(x) == 5e-324))
		sin, cos := Sincos(x)
		expect("Sincos", same(sin, Sin(x)) && same(cos, Cos(x)))
		expect("Ilogb", Ilogb(x) == math.Ilogb(x))
		expect("IsNaN", IsNaN(x) == math.IsNaN(x))
		expect("Signbit", Signbit(x) == math.Signbit(x))
		for _, n := range []int{-1 << 30, -2100, -1075, -1074, -1023, -1, 0, 1, 1023, 2097, 1 << 30} {
			expect("Ldexp", same(Ldexp(x, n), math.Ldexp(x, n)))
			expect("IsInf", IsInf(x, n) == math.IsInf(x, n) && Inf(n) == math.Inf(n))
		}
		for _, y := range edges {
			a, b := float32(x), float32(y)
			expect("Nextafter32", same(float64(Nextafter32(a, b)), float64(math.Nextafter32(a, b))))
		}
	}
	for n := -330; n <= 315; n++ {
		if got, want := Pow10(n), math.Pow10(n); !agree(got, want, 4e-16, 0) || n >= -22 && n <= 22 && got != want {
			t.Errorf("Pow10(%d) = %v, want %v", n, got, want)
		}
	}
}

// Package math computes Erfcinv from 1-x, so the tail is checked against Erfc.
func TestErfcinvTail(t *testing.T) {
	for q := 0.49; q > 1e-307; q *= 0.37 {
		y := Erfcinv(q)
		if back := Erfc(y); math.Abs(back/q-1) > 1e-15*(1+2*y*y) {
			t.Errorf("Erfc(Erfcinv(%v)) = %v", q, back)
		}
	}
}

func TestSourceCoversPackageMath(t *testing.T) {
	instructions := strings.Fields(`Abs Ceil Copysign FMA Floor RoundToEven Sqrt Trunc
		Float32bits Float32frombits Float64bits Float64frombits`)
	fset, declared := token.NewFileSet(), map[string]bool{}
	names, _ := fs.Glob(Source, "*.go")
	for _, name := range names {
		src, _ := Source.ReadFile(name)
		file, err := parser.ParseFile(fset, name, src, 0)
		if err != nil {
			t.Fatal(err)
		}
		for _, d := range file.Decls {
			if f, ok := d.(*ast.FuncDecl); ok {
				declared[f.Name.Name] = true
			}
		}
	}
	loaded, err := packages.Load(&packages.Config{Mode: packages.NeedTypes}, "math")
	if err != nil {
		t.Skipf("listing package math needs the go command: %v", err)
	}
	pkg := loaded[0].Types
	for _, name := range pkg.Scope().Names() {
		f, ok := pkg.Scope().Lookup(name).(*types.Func)
		if ok && f.Exported() && !declared[name] && !slices.Contains(instructions, name) {
			t.Errorf("math.%s is missing", name)
		}
	}
}
