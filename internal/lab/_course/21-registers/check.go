package main

import (
	"fmt"
	"gpu"
	"lab"
)

func cases(s *lab.Suite) {
	product(s, 10, 5, 12)
	product(s, tile, tile, tile)
	product(s, s.Odd(33, 39), s.Odd(9, 15), s.Odd(35, 41))
	s.Benchmark(func(c *lab.Case) { try(c, 2048, 2048, 2048) })
}

func product(s *lab.Suite, m, k, n int) {
	s.Case(fmt.Sprintf("%d x %d times %d x %d", m, k, k, n), 1, func(c *lab.Case) { try(c, m, k, n) })
}

func try(c *lab.Case, rows, inner, cols int) {
	a, b, out := c.Floats("a", rows, inner), c.Floats("b", inner, cols), c.Output("c", rows, cols)
	across, down := (cols+tile-1)/tile, (rows+tile-1)/tile
	c.Launch(matmul, gpu.Grid(across, down).Block(threads, threads), out, a, b, rows, inner, cols)
	c.Expect(out, func(i int) (sum float64) {
		for k := range inner {
			sum += a.At(i/cols*inner+k) * b.At(k*cols+i%cols)
		}
		return sum
	})
	phases, warps := (inner+threads-1)/threads, 2*across*down
	c.EachAtMost(lab.SharedReads, 2*each*threads*phases,
		"For each step, read 4 numbers of each tile into local arrays, and make all 16 products from those.")
	c.EachAtMost(lab.GlobalReads, 2*each*phases, "Load the tiles as the starter does: 4 elements of each for a thread.")
	c.EachAtMost(lab.GlobalWrites, each*each, "Keep the sums in a local array, and store each once.")
	c.EachAtMost(lab.Barriers, 2*phases+1, "In each phase, wait once after loading and once after adding.")
	c.AtMost(lab.BankConflicts, 128*warps*phases, "Keep neighbouring threads on neighbouring columns of the tiles.")
	if inner%tile == 0 {
		c.AtLeast(lab.Coalescing, 45, "Let ThreadIdx().X run along the rows of a, b and c in global memory.")
	}
	c.AtLeast(lab.Operations, rows*inner*cols, "The products must be made on the device.")
	c.AtMost(lab.GlobalWrites, rows*cols, "Write each element once: threads beyond the end should write nothing.")
}
