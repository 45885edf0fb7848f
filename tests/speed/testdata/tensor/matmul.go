// Times algo.MatMul, with timing.go.
package main

import (
	"fmt"
	"gpu"
	"gpu/algo"
	"math"
	"os"
)

func measure[T algo.Float](kind string, m, n, k, calls int, round func(float32) T, widen func(T) float64) {
	name := fmt.Sprintf("%s-%dx%dx%d", kind, m, n, k)
	c, a, b := gpu.NewTensor[T](m, n), normal(1, round, m, k), normal(2, round, k, n)
	report(name, calls, func() { algo.MatMul(c, a, b) })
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
	for _, s := range [][4]int{{1024, 1024, 1024, 200}, {4096, 4096, 4096, 21}, {8192, 8192, 8192, 3}, {4000, 3000, 5000, 21}} {
		measure("bf16", s[0], s[1], s[2], s[3], toBFloat, brain)
		measure("f16", s[0], s[1], s[2], s[3], func(x float32) gpu.Float16 { return gpu.ToFloat16(x) },
			func(x gpu.Float16) float64 { return float64(x.Float32()) })
	}
	for _, s := range [][4]int{{4096, 4096, 4096, 3}, {8192, 1, 8192, 50}, {1, 8192, 8192, 50}} {
		if s[0] != s[1] {
			measure("bf16", s[0], s[1], s[2], s[3], toBFloat, brain)
		}
		measure("f32", s[0], s[1], s[2], s[3], func(x float32) float32 { return x }, func(x float32) float64 { return float64(x) })
		measure("f64", s[0], s[1], s[2], s[3], func(x float32) float64 { return float64(x) }, func(x float64) float64 { return x })
	}
	os.Setenv("GPUREPL_TILES", "portable")
	measure("portable", 4096, 4096, 4096, 21, toBFloat, brain)
}
