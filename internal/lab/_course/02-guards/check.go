package main

import (
	"gpu"
	"lab"
)

func cases(s *lab.Suite) {
	s.Sizes(try, 13, 1, 256, s.Odd(300, 900))
	s.Benchmark(func(c *lab.Case) { try(c, 1<<24) })
}

func try(c *lab.Case, n int) {
	a, b, out := c.Floats("a", n), c.Floats("b", n), c.Output("out", n)
	block := 128
	if n < block {
		block = 8
	}
	c.Launch(add, gpu.Cover(n).Block(block), out, a, b)
	c.Expect(out, func(i int) float64 { return a.At(i) + b.At(i) })
	c.EachAtMost(lab.GlobalReads, 2, "Each thread should read only its own element of a and of b.")
	c.EachAtMost(lab.GlobalWrites, 1, "Each thread should write only its own element.")
	c.AtMost(lab.GlobalWrites, n, "Each element should be written once: guard the threads beyond the end, "+
		"so that they do nothing.")
}
