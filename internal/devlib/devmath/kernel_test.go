package devmath_test

import (
	"fmt"
	"math"
	"reflect"
	"strings"
	"testing"

	"github.com/gpurepl/gpurepl/internal/devlib/devmath"
	"github.com/gpurepl/gpurepl/internal/gpurt"
	"github.com/gpurepl/gpurepl/internal/gpurt/geometry"
	"github.com/gpurepl/gpurepl/internal/testkit/drivertest"
)

// Those that only forward to libdevice are tested there.
var ownFunctions = map[string]any{
	"Dim": devmath.Dim, "Erfcinv": devmath.Erfcinv, "Erfinv": devmath.Erfinv, "Frexp": devmath.Frexp,
	"Gamma": devmath.Gamma, "Ilogb": devmath.Ilogb, "Inf": devmath.Inf, "J0": devmath.J0,
	"J1": devmath.J1, "Jn": devmath.Jn, "Ldexp": devmath.Ldexp, "Lgamma": devmath.Lgamma,
	"Logb": devmath.Logb, "Max": devmath.Max, "Min": devmath.Min, "Mod": devmath.Mod,
	"Modf": devmath.Modf, "Nextafter": devmath.Nextafter, "Pow10": devmath.Pow10, "Remainder": devmath.Remainder,
	"Sincos": devmath.Sincos, "Y0": devmath.Y0, "Y1": devmath.Y1, "Yn": devmath.Yn,
}

func TestKernelsAgreeWithHost(t *testing.T) {
	values := []float64{0, math.Copysign(0,
		-1), 5e-324, 1e-20, 0.3, -0.7, 1, 1.9, -2.5, 7, 19.5, 33.25, -1e9, math.Inf(1), math.Inf(-1), math.NaN()}
	const src = `package main; import ("gpu"; "math")
func kernel(values, out []float64) {
	i := gpu.GlobalIdx().X
	x, y, n := values[i%%16], values[i/16], i/16-8
	_, _, _ = x, y, n
	%s
	out[2*i], out[2*i+1] = float64(r), float64(s)
}`
	drivertest.Each(t, func(t *testing.T, device string) {
		rt := drivertest.Must(gpurt.New(gpurt.Options{Device: device}))
		t.Cleanup(func() { _ = rt.Close() })
		for name, f := range ownFunctions {
			f := reflect.ValueOf(f)
			var params []string
			for in := range f.Type().Ins() {
				switch {
				case in.Kind() == reflect.Int:
					params = append(params, "n")
				case len(params) == 1 && params[0] == "x":
					params = append(params, "y")
				default:
					params = append(params, "x")
				}
			}
			statement := fmt.Sprintf("r, s := math.%s(%s)", name, strings.Join(params, ", "))
			if f.Type().NumOut() == 1 {
				statement += ", 0"
			}
			k := drivertest.Must(rt.CompileSource("kernel.go", fmt.Sprintf(src, statement), "kernel"))
			out := make([]float64, 2*256)
			rt.LaunchKernel(k, &gpurt.Config{
				Request: geometry.Request{Grid: geometry.NewDims([]int{1}), Block: geometry.NewDims([]int{256})},
			}, []any{values, out})

			for i := range 256 {
				named := map[string]any{"x": values[i%16], "y": values[i/16], "n": i/16 - 8}
				var args []reflect.Value
				for _, p := range params {
					args = append(args, reflect.ValueOf(named[p]))
				}
				for j, result := range f.Call(args) {
					got, want := out[2*i+j], result.Convert(reflect.TypeFor[float64]()).Float()
					same := math.Float64bits(got) == math.Float64bits(want) || got != got && want != want
					if !same && !(math.Abs(got/want-1) < 1e-13) {
						t.Errorf("%s%v: result %d is %v in a kernel and %v on the host", name, named, j, got, want)
					}
				}
			}
		}
	})
}
