package main

import (
	"fmt"
	"lab"
	"slices"
)

func cases(s *lab.Suite) {
	rod(s, 12, 8)
	rod(s, 64, 9)
	rod(s, s.Odd(101, 301), s.Odd(21, 41))
	s.Benchmark(func(c *lab.Case) { try(c, 1024, 1000) })
}

func rod(s *lab.Suite, n, steps int) {
	s.Case(fmt.Sprintf("n = %d, steps = %d", n, steps), 1, func(c *lab.Case) { try(c, n, steps) })
}

func try(c *lab.Case, n, steps int) {
	heat := c.Floats("heat", n)
	want := heat.Values().([]float32)
	c.Call(cool, heat, steps)
	for range steps {
		before := slices.Clone(want)
		for i := range want {
			want[i] = (before[(i+n-1)%n] + before[(i+1)%n]) / 2
		}
	}
	c.Tolerance(1e-5)
	c.ExpectValues(heat, want)
	c.AtMost(lab.LaunchCalls, 6, "Capture a short stretch of steps once, outside the loop, and replay it.")
	c.AtLeast(lab.Launches, steps, "Leave the kernel as it is: a launch for each step.")
	c.AtMost(lab.HostWaits, 0, "Replays run in order by themselves.")
}
