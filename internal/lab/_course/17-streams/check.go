package main

import "lab"

func cases(s *lab.Suite) {
	s.Sizes(try, 8, s.Odd(300, 900))
	s.Benchmark(func(c *lab.Case) { try(c, 1<<22) })
}

func try(c *lab.Case, n int) {
	a, b := c.Floats("a", n), c.Floats("b", n)
	x, y, sum, twice := c.Output("x", n), c.Output("y", n), c.Output("sum", n), c.Output("twice", n)
	c.Call(cook, sum, twice, x, y, a, b)
	squared := func(d *lab.Data, i int) float64 {
		v := d.At(i)
		return v * v
	}
	c.Expect(x, func(i int) float64 { return squared(a, i) })
	c.Expect(y, func(i int) float64 { return squared(b, i) })
	c.Expect(sum, func(i int) float64 { return squared(a, i) + squared(b, i) })
	c.Expect(twice, func(i int) float64 { return 2 * squared(b, i) })
	c.AtMost(lab.HostWaits, 0, "While the host waits it queues nothing. Let a stream wait for an event, "+
		"with no Sync between the launches.")
	c.AtLeast(lab.Overlaps, 3, "Use two streams and one event, with no Sync and nothing on the default stream.")
	c.AtMost(lab.Launches, 4, "The four launches of the starter are all that it takes.")
	c.AtMost(lab.Operations, 4*n, "Work nothing out twice: sum should wait for x and y, and use them.")
	c.EachAtMost(lab.GlobalWrites, 1, "Leave the kernels as they are: one thread for each element.")
	c.AtMost(lab.GlobalWrites, 4*n, "Leave the kernels as they are: each element is written once.")
}
