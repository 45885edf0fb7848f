package main

import (
	"gpu"
	"lab"
)

func cases(s *lab.Suite) {
	s.Sizes(try, 12, 2*guests, s.Odd(200, 400))
	s.Benchmark(func(c *lab.Case) { try(c, 1<<22) })
}

func try(c *lab.Case, n int) {
	stories, heard, shocked := c.Ints("stories", 1, 99, n), c.Ints("heard", 0, 0, n), c.Ints("shocked", 0, 0, 1)
	c.Launch(gossip, gpu.Cover(n).Block(guests), heard, shocked, stories)
	juiciest := func(i int) (best float64) {
		for step := range rounds + 1 {
			if from := i - i%guests + (i+step)%guests; from < n {
				best = max(best, stories.At(from))
			}
		}
		return best
	}
	c.Expect(heard, juiciest)
	c.Expect(shocked, func(int) (count float64) {
		for i := range n {
			if juiciest(i) >= scandal {
				count++
			}
		}
		return count
	})
	c.EachAtMost(lab.GlobalReads, 1, "Keep the gossip in shared memory.")
	c.EachAtMost(lab.Barriers, 2*rounds+2, "Each barrier should separate a write from a read of the same cell. "+
		"Which one does not?")
	c.EachAtMost(lab.SharedAtomics, rounds, "Atomics on the seats only hide a race: they do not say who goes first. "+
		"A barrier does.")
	c.AtMost(lab.GlobalWrites, 2*n, "Each guest writes what was heard, and adds to the count at most once.")
	if n%guests == 0 {
		c.AtLeast(lab.Coalescing, 60, "Neighbouring threads should touch neighbouring elements of global memory.")
	}
}
