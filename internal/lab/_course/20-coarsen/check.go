package main

import (
	"gpu"
	"lab"
)

func cases(s *lab.Suite) {
	s.Sizes(func(c *lab.Case, n int) { try(c, n, 12) }, 200, 512, s.Odd(600, 900))
	s.Benchmark(func(c *lab.Case) { try(c, 1<<20, 1024) })
}

func try(c *lab.Case, n, stars int) {
	points, place, mass, out := c.Floats("points", n), c.Floats("place", stars), c.Floats("mass", stars),
		c.Output("out", n)
	blocks := (n + blockSize*each - 1) / (blockSize * each)
	c.Launch(pull, gpu.Grid(blocks).Block(blockSize), out, points, place, mass)
	c.Expect(out, func(i int) (sum float64) {
		x := points.At(i)
		for j := range stars {
			sum += mass.At(j) * (place.At(j) - x)
		}
		return sum
	})
	const once = "Put the loop over the stars outside, and keep your points and their sums in local arrays."
	c.EachAtMost(lab.GlobalReads, each+2*stars, once)
	c.EachAtMost(lab.SharedReads, 2*stars, once)
	c.EachAtMost(lab.GlobalWrites, each, "Keep the sums in a local array, and store each once.")
	c.AtLeast(lab.Coalescing, 90, "Give a thread points that are blockSize apart, "+
		"so that neighbouring threads have neighbouring points.")
	c.AtMost(lab.GlobalWrites, n, "Write each element once: threads beyond the end should write nothing.")
}
