package main

import (
	"gpu"
	"lab"
)

// cases adds the cases that students see and run. Those of hidden.go are for grading only.
func cases(s *lab.Suite) {
	s.Case("five elements", 2, func(c *lab.Case) { try(c, 5) })
	s.Sizes(try, 128, s.Odd(200, 900))
	s.Benchmark(func(c *lab.Case) { try(c, 1<<22) })
}

func try(c *lab.Case, n int) {
	a, out := c.Floats("a", n), c.Output("out", n)
	c.Launch(square, gpu.Cover(n).Block(64), out, a)
	c.Expect(out, func(i int) float64 {
		v := a.At(i)
		return v * v
	})
	c.EachAtMost(lab.GlobalReads, 2, "Each thread should read only its own element.")
	c.EachAtMost(lab.GlobalWrites, 1, "Each thread should write only its own element.")
	c.AtMost(lab.GlobalWrites, n, "Threads beyond the end should write nothing.")
}
