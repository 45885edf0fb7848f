package main

import (
	"fmt"
	"gpu"
	"lab"
)

func cases(s *lab.Suite) {
	product(s, 2, 3, 4)
	product(s, tile, 2*tile, tile)
	product(s, s.Odd(17, 23), s.Odd(33, 41), s.Odd(25, 31))
	s.Benchmark(func(c *lab.Case) { try(c, 2048, 2048, 2048) })
}

func product(s *lab.Suite, m, k, n int) {
	s.Case(fmt.Sprintf("%d x %d times %d x %d", m, k, k, n), 1, func(c *lab.Case) { try(c, m, k, n) })
}

func try(c *lab.Case, rows, inner, cols int) {
	a, b, out := c.Floats("a", rows, inner), c.Floats("b", inner, cols), c.Output("c", rows, cols)
	c.Launch(matmul, gpu.Cover(cols, rows).Block(tile, tile), out, a, b, rows, inner, cols)
	c.Expect(out, func(i int) (sum float64) {
		for k := range inner {
			sum += a.At(i/cols*inner+k) * b.At(k*cols+i%cols)
		}
		return sum
	})
	phases := (inner + tile - 1) / tile
	c.EachAtMost(lab.GlobalReads, 2*phases, "In each phase, load one element of a and one of b into shared tiles.")
	c.EachAtMost(lab.Barriers, 2*phases+1, "In each phase, wait once after loading and once after adding.")
	warps := ((rows + tile - 1) / tile) * ((cols + tile - 1) / tile) * tile * tile / gpu.WarpSize
	c.AtMost(lab.BankConflicts, 4*warps*phases, "Let ThreadIdx().X run along the rows of the tiles, "+
		"or pad a tile that it runs down.")
	c.EachAtMost(lab.GlobalWrites, 1, "Each thread should write only its own element.")
	c.AtMost(lab.GlobalWrites, rows*cols, "Each element should be written once, "+
		"and threads beyond the end should write nothing.")
	if inner%tile == 0 && cols%tile == 0 {
		c.AtLeast(lab.Coalescing, 90, "Let ThreadIdx().X run along the rows of a, b and c in global memory.")
	}
}
