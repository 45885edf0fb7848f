package main

import "lab"

func cases(s *lab.Suite) {
	s.Sizes(try, 140, 4*blockSize, s.Odd(2500, 3500))
	s.Benchmark(func(c *lab.Case) { try(c, blockSize*blockSize) })
}

func try(c *lab.Case, n int) {
	a, out := c.Floats("a", n), c.Output("out", n)
	c.Call(scan, out, a)
	want := a.Values().([]float32)
	for i := 1; i < n; i++ {
		want[i] += want[i-1]
	}
	c.ExpectValues(out, want)
	c.EachAtMost(lab.GlobalReads, 4, "Scan the totals with a block of their own, so that no thread adds them up alone.")
	c.AtMost(lab.Launches, 5, "Three launches do it: the blocks, their totals, and the offsets.")
	c.AtMost(lab.HostWaits, 0, "Launches run in order by themselves. Leave the totals on the device.")
	c.AtMost(lab.Steps, 80, "Within a block, scan in rounds.")
	c.AtLeast(lab.Coalescing, 60, "Neighbouring threads should touch neighbouring elements.")
}
