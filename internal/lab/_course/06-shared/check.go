package main

import (
	"gpu"
	"lab"
)

func cases(s *lab.Suite) {
	s.Sizes(try, 8, 2*blockSize, s.Odd(200, 500))
	s.Benchmark(func(c *lab.Case) { try(c, 1<<24) })
}

func try(c *lab.Case, n int) {
	a, out := c.Floats("a", n), c.Output("out", n)
	c.Launch(fold, gpu.Cover(n).Block(blockSize), out, a)
	c.Expect(out, func(i int) float64 {
		start := i - i%blockSize
		return a.At(i) - a.At(min(start+blockSize, n)-1-i%blockSize)
	})
	c.EachAtMost(lab.GlobalReads, 1, "Read your own element once, and your partner's from shared memory.")
	c.EachAtMost(lab.Barriers, 1, "One barrier, between the writes and the reads, is enough.")
	c.EachAtMost(lab.GlobalWrites, 1, "Each thread should write only its own element.")
	c.AtMost(lab.GlobalWrites, n, "Each element should be written once, and threads beyond the end should write nothing.")
	if n%blockSize == 0 {
		c.AtLeast(lab.Coalescing, 80, "Neighbouring threads should touch neighbouring elements of global memory.")
	}
}
