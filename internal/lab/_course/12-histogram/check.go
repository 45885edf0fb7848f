package main

import (
	"gpu"
	"lab"
)

func cases(s *lab.Suite) {
	s.Case("a village", 1, func(c *lab.Case) { try(c, 20, 1, candidates-1) })
	s.Case("a landslide", 1, func(c *lab.Case) { try(c, 500, 2, 1) })
	s.Sizes(func(c *lab.Case, n int) { try(c, n, 3, candidates-1) }, s.Odd(700, 1500))
	s.Benchmark(func(c *lab.Case) { try(c, 1<<24, 2048, candidates-1) })
}

func try(c *lab.Case, n, blocks, highest int) {
	const block = 64
	votes, bins := c.Ints("votes", 0, highest, n), c.Ints("bins", 0, 0, candidates)
	c.Launch(tally, gpu.Grid(blocks).Block(block), bins, votes)
	c.Expect(bins, func(v int) (count float64) {
		for i := range n {
			if int(votes.At(i)) == v {
				count++
			}
		}
		return count
	})
	c.AtMost(lab.GlobalAtomics, blocks*candidates,
		"Count in shared memory, and add each block's bins to the global ones at the end.")
	c.EachAtMost(lab.GlobalReads, n/(blocks*block)+2, "Share the votes among all threads with a grid-stride loop.")
	c.EachAtMost(lab.Barriers, 2, "Wait after clearing and after counting, not inside the loop.")
	if n > 2*blocks*block {
		c.AtLeast(lab.Coalescing, 65, "Deal the votes like cards, with a grid-stride loop, "+
			"so that neighbouring threads read neighbouring votes.")
	}
}
