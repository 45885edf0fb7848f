package main

import "lab"

func cases(s *lab.Suite) {
	s.Sizes(try, 64, 1024, s.Odd(1500, 2500))
	s.Benchmark(func(c *lab.Case) { try(c, 1<<24) })
}

func try(c *lab.Case, n int) {
	x, gain, bias, out := c.Floats("x", n), c.Floats("gain", n), c.Floats("bias", n), c.Output("out", n)
	c.Call(activate, out, x, gain, bias)
	c.Expect(out, func(i int) float64 { return max(0, x.At(i)*gain.At(i)+bias.At(i)) })
	const passes = 5 // one more than it takes, since a store in each arm of an if is two requests for the same bytes
	c.AtMost(lab.GlobalBytes, passes*32*((n+7)/8), "Read each input once and write out once, with neighbouring threads on "+
		"neighbouring elements. Keep what is between in registers.")
	c.AtMost(lab.GlobalReads, 3*n, "Read each input once, and nothing else.")
	c.EachAtMost(lab.GlobalWrites, 8, "Launch enough threads to share the work.")
	if n >= 1024 {
		c.AtLeast(lab.Occupancy, 75, "Use blocks that fill a multiprocessor, such as those of 256 threads.")
	}
}
