package main

import (
	"gpu"
	"lab"
)

func cases(s *lab.Suite) {
	s.Case("n = 13, 2 blocks of 2", 1, func(c *lab.Case) { try(c, 13, 2, 2) })
	s.Sizes(func(c *lab.Case, n int) { try(c, n, 3, 32) }, 97, 960, s.Odd(1000, 2000))
	s.Benchmark(func(c *lab.Case) { try(c, 1<<24, 1024, 256) })
}

func try(c *lab.Case, n, blocks, block int) {
	a, out := c.Floats("a", n), c.Output("out", n)
	factor, threads := 2+n%7, blocks*block
	c.Launch(scale, gpu.Grid(blocks).Block(block), out, a, factor)
	c.Expect(out, func(i int) float64 { return float64(factor) * a.At(i) })
	c.EachAtMost(lab.GlobalReads, (n+threads-1)/threads,
		"Share the work evenly, and do each element once: step by the size of the whole grid.")
	c.AtMost(lab.GlobalWrites, n, "Each element should be written once, by one thread.")
	if block%gpu.WarpSize == 0 {
		c.AtLeast(lab.Coalescing, 95, "Deal the elements like cards, "+
			"so that neighbouring threads touch neighbouring elements.")
	}
}
