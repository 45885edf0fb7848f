package main

import (
	"gpu"
	"lab"
)

func cases(s *lab.Suite) {
	s.Sizes(try, 8, blockSize, s.Odd(300, 500))
	s.Benchmark(func(c *lab.Case) { try(c, 1<<24) })
}

func try(c *lab.Case, n int) {
	a, out := c.Floats("a", n), c.Output("out", n)
	c.Launch(scan, gpu.Cover(n).Block(blockSize), out, a)
	c.Expect(out, func(i int) (sum float64) {
		for j := i - i%blockSize; j <= i; j++ {
			sum += a.At(j)
		}
		return sum
	})
	const doubling = "Let all threads add at once, and double the reach in each round, so that 8 rounds do it."
	c.EachAtMost(lab.GlobalReads, 4, "Each thread brings its own element to shared memory.")
	c.AtMost(lab.GlobalReads, 2*n, "Keep the running totals in shared memory.")
	c.AtMost(lab.Steps, 32, doubling)
	c.EachAtMost(lab.SharedReads, 64, doubling)
	c.EachAtMost(lab.SharedAtomics, 8, "Order the rounds with barriers. Atomics do not do that.")
	c.EachAtMost(lab.Barriers, 24, "Two barriers in each of 8 rounds are enough.")
	c.AtMost(lab.GlobalWrites, n, "Each element should be written once, and threads beyond the end should write nothing.")
	if n%blockSize == 0 {
		c.AtLeast(lab.Coalescing, 60, "Neighbouring threads should touch neighbouring elements of global memory.")
	}
}
