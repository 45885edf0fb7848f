package main

import (
	"fmt"
	"gpu"
	"lab"
)

func cases(s *lab.Suite) {
	product(s, 16, 8, 8)
	product(s, 32, 24, 16)
	product(s, s.Odd(17, 29), s.Odd(17, 29), s.Odd(9, 15))
	s.Benchmark(func(c *lab.Case) { try(c, 1024, 512, 1024) })
}

func product(s *lab.Suite, m, k, n int) {
	s.Case(fmt.Sprintf("%d x %d times %d x %d", m, k, k, n), 1, func(c *lab.Case) { try(c, m, k, n) })
}

func halves(c *lab.Case, name string, rows, cols int) *lab.Data {
	m := make([]gpu.Float16, rows*cols)
	for i := range m {
		m[i] = gpu.ToFloat16(float32(c.Random(-19, 19)) / 2)
	}
	return c.Input(name, m, rows, cols)
}

func try(c *lab.Case, rows, inner, cols int) {
	a, b, out := halves(c, "a", rows, inner), halves(c, "b", inner, cols), c.Output("c", rows, cols)
	c.Launch(matmul, gpu.Grid((cols+7)/8, (rows+15)/16).Block(gpu.WarpSize), out, a, b, rows, inner, cols)
	c.Expect(out, func(i int) (sum float64) {
		for k := range inner {
			sum += a.At(i/cols*inner+k) * b.At(k*cols+i%cols)
		}
		return sum
	})
	c.AtLeast(lab.TensorOperations, 2*rows*inner*cols, "Let mma make the products, a step of 8 at a time.")
	c.EachAtMost(lab.GlobalReads, 6*((inner+7)/8),
		"For each step of 8, a lane needs only its fragments: four numbers of a and two of b.")
	c.AtMost(lab.GlobalWrites, rows*cols, "Keep the sums in registers, and store each once.")
}
