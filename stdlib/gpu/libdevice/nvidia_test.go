package libdevice_test

import (
	"math"
	"slices"
	"testing"

	"github.com/gpurepl/gpurepl/internal/gpurt"
	"github.com/gpurepl/gpurepl/internal/gpurt/geometry"
	"github.com/gpurepl/gpurepl/internal/testkit/cudatest"
	"github.com/gpurepl/gpurepl/internal/testkit/drivertest"
	"github.com/gpurepl/gpurepl/internal/toolkit/nvvm"
)

func needNVVM(t *testing.T) {
	if _, err := nvvm.PTX([]string{"__nv_expf"}, 90); err != nil {
		cudatest.MissingTool(t, err)
	}
}

func equalsCUDA[F float](t *testing.T, rt *gpurt.Runtime) {
	list := calls[F](slices.Concat(core, extras)...)
	module := compileCUDA(t, rt, once, list)
	for _, c := range list {
		xs, ys, ns := arguments[F](c.pair)
		got := run(rt, compileGo(t, rt, once, c), xs, ys, ns)
		want := run(rt, drivertest.Must(module.Kernel(c.name)), xs, ys, ns)
		for i := range got {
			if !identical(got[i], want[i]) {
				t.Errorf("%s(%v, %v) = %v, and CUDA C gives %v", c.name, xs[i/2], ys[i/2], got[i], want[i])
				break
			}
		}
	}
}

func TestNVIDIAOptionEqualsCUDA(t *testing.T) {
	needNVVM(t)
	drivertest.Each(t, func(t *testing.T, device string) {
		rt := open(t, gpurt.Options{Device: device, NVIDIAMath: true})
		equalsCUDA[float32](t, rt)
		equalsCUDA[float64](t, rt)
	})
}

func TestDeclaredNVIDIAFunctions(t *testing.T) {
	needNVVM(t)
	const src = `package main

func __nv_j0f(x float32) float32
func __nv_frexp(x float64, exp *int32) float64

func kernel(out []float64) {
	var exp int32
	out[0] = float64(__nv_j0f(1))
	out[1] = __nv_frexp(24, &exp)
	out[2] = float64(exp)
}`
	drivertest.Each(t, func(t *testing.T, device string) {
		rt := open(t, gpurt.Options{Device: device})
		out, one := make([]float64, 3), geometry.NewDims([]int{1})
		rt.LaunchKernel(drivertest.Must(rt.CompileSource("kernel.go", src, "kernel")), &gpurt.Config{Request: geometry.Request{Grid: one, Block: one}}, []any{out})
		if math.Abs(out[0]-math.J0(1)) > 1e-6 || out[1] != 0.75 || out[2] != 5 {
			t.Errorf("got %v", out)
		}
	})
}
