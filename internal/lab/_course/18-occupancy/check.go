package main

import "lab"

func cases(s *lab.Suite) {
	s.Sizes(try, 40, 1024, s.Odd(1100, 1500))
	s.Benchmark(func(c *lab.Case) { try(c, 1<<24) })
}

func try(c *lab.Case, n int) {
	a, out := c.Floats("a", n), c.Output("out", n)
	c.Call(movingSums, out, a)
	c.Expect(out, func(i int) (sum float64) {
		for k := i; k <= min(i+halo, n-1); k++ {
			sum += a.At(k)
		}
		return sum
	})
	c.AtLeast(lab.Occupancy, 100, "All 64 warps are in use if the block divides 2,048 threads, 32 blocks suffice, "+
		"and their shared memory fits 228 KiB.")
	c.AtMost(lab.GlobalReads, n+halo*(n/128), "Each block fetches its own halo, so use fewer and larger blocks.")
	c.EachAtMost(lab.GlobalWrites, 1, "Leave the kernel as it is: one thread for each element.")
}
