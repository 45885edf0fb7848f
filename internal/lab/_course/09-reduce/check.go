package main

import (
	"gpu"
	"lab"
)

func cases(s *lab.Suite) {
	s.Sizes(try, 8, 2*blockSize, s.Odd(400, 900))
	s.Benchmark(func(c *lab.Case) { try(c, 1<<24) })
}

func try(c *lab.Case, n int) {
	blocks := (n + blockSize - 1) / blockSize
	a, sums := c.Floats("a", n), c.Output("sums", blocks)
	c.Launch(blockSums, gpu.Grid(blocks).Block(blockSize), sums, a)
	c.Expect(sums, func(b int) (sum float64) {
		for i := b * blockSize; i < min((b+1)*blockSize, n); i++ {
			sum += a.At(i)
		}
		return sum
	})
	const rounds = "Add in rounds, halving the number of values each time."
	const noAtomics = "A tournament needs no atomics. On one cell they take turns, " +
		"and they are no substitute for a barrier."
	c.EachAtMost(lab.GlobalReads, 4, "Share the reading: each thread brings its own element to shared memory.")
	c.AtMost(lab.GlobalReads, n, "Read each element once.")
	c.AtMost(lab.Steps, 16, rounds)
	c.EachAtMost(lab.SharedReads, 24, rounds)
	c.EachAtMost(lab.Shuffles, 24, rounds)
	c.AtMost(lab.DivergentBranches, 16*blocks, "Keep the threads that still play together: pair t with t+half, "+
		"so that whole warps retire.")
	c.EachAtMost(lab.Barriers, 10, "One barrier after loading and one after each round are enough.")
	c.AtMost(lab.GlobalWrites, blocks, "One thread of each block should store its sum.")
	c.AtMost(lab.SharedAtomics, 0, noAtomics)
	c.AtMost(lab.GlobalAtomics, 0, noAtomics)
	if n%blockSize == 0 {
		c.AtLeast(lab.Coalescing, 45, "Neighbouring threads should touch neighbouring elements of global memory.")
	}
}
