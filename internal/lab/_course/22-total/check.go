package main

import "lab"

func cases(s *lab.Suite) {
	s.Sizes(try, 300, 5000, s.Odd(16500, 17500))
	s.Benchmark(func(c *lab.Case) { try(c, 1<<24) })
}

func try(c *lab.Case, n int) {
	a, sum := c.Floats("a", n), c.Output("sum", 1)
	c.Call(total, sum, a)
	c.Expect(sum, func(int) (all float64) {
		for i := range n {
			all += a.At(i)
		}
		return all
	})
	c.EachAtMost(lab.GlobalReads, 32, "Share the elements among more blocks, and their sums among the threads of one.")
	c.AtMost(lab.GlobalReads, n+n/32+1024, "Read each element once.")
	c.AtLeast(lab.GlobalReads, n, "Your own kernels must read the elements.")
	c.AtMost(lab.GlobalAtomics, (n+blockSize-1)/blockSize+blockSize,
		"Add up within the block first, and let one of its threads add to the total.")
	c.AtMost(lab.HostWaits, 0, "Launches run in order by themselves. Leave the partial sums on the device.")
	c.AtMost(lab.Launches, 3, "With a grid-stride loop, two launches are enough for any length.")
	c.AtMost(lab.Steps, 100, "Within a block, add in rounds.")
	c.AtLeast(lab.Coalescing, 60, "Deal the elements like cards, with a grid-stride loop.")
	c.AtMost(lab.BankConflicts, 0, "In the tournament, pair t with t+half, "+
		"so that neighbouring threads use neighbouring banks.")
}
