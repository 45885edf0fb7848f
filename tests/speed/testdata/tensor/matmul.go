// Times algo.MatMul, with timing.go.
package main

import (
	"fmt"
	"gpu"
	"gpu/algo"
	"math"
	"os"
)

// A job is the sizes of a product, and how many calls take about 4 ms.
type job struct{ m, n, k, calls int }

func measure[T algo.Float](kind string, j job, round func(float32) T, widen func(T) float64) {
	m, n, k := j.m, j.n, j.k
	name := fmt.Sprintf("%s-%dx%dx%d", kind, m, n, k)
	c, a, b := gpu.NewTensor[T](m, n), normal(1, round, m, k), normal(2, round, k, n)
	report(name, j.calls, func() { algo.MatMul(c, a, b) })
	mustBeRight(name, algo.Sum(c.Len()/101, func(sample int) int {
		i, j, want := 101*sample/n, 101*sample%n, 0.0
		for l := range k {
			want += widen(a.At(i, l)) * widen(b.At(l, j))
		}
		if math.Abs(widen(c.At(i, j))-want) <= math.Abs(want)/256+0.01 {
			return 0
		}
		return 1
	}))
	c.Free()
	a.Free()
	b.Free()
}

func main() {
	brain := func(x gpu.BFloat16) float64 { return float64(x.Float32()) }
	half := func(x gpu.Float16) float64 { return float64(x.Float32()) }
	cube := job{4096, 4096, 4096, 21}
	for _, j := range []job{{1024, 1024, 1024, 200}, cube, {8192, 8192, 8192, 3}, {4000, 3000, 5000, 21}} {
		measure("bf16", j, gpu.ToBFloat16, brain)
		measure("f16", j, gpu.ToFloat16, half)
	}
	for _, j := range []job{{4096, 4096, 4096, 3}, {8192, 1, 8192, 50}, {1, 8192, 8192, 50}} {
		if j.m != j.n {
			measure("bf16", j, gpu.ToBFloat16, brain)
		}
		measure("f32", j, convert[float32, float32], convert[float32, float64])
		measure("f64", j, convert[float32, float64], convert[float64, float64])
	}
	os.Setenv("GPUREPL_TILES", "portable")
	measure("portable", cube, gpu.ToBFloat16, brain)
}

func convert[From, To float32 | float64](x From) To { return To(x) }
