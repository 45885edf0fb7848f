package main

import (
	"lab"
	"slices"
)

func cases(s *lab.Suite) {
	s.Sizes(func(c *lab.Case, n int) { try(c, n, -9, 9) }, 70, 2*blockSize, s.Odd(900, 1500))
	s.Case("nothing to keep", 1, func(c *lab.Case) { try(c, 40, -5, 0) })
	s.Benchmark(func(c *lab.Case) { try(c, blockSize*blockSize, -9, 9) })
}

func try(c *lab.Case, n, lo, hi int) {
	a, out, count := c.Ints("a", lo, hi, n), c.OutputOf("out", int32(-1), n), c.OutputOf("count", int32(-1), 1)
	c.Call(compact, out, count, a)
	want := slices.DeleteFunc(a.Values().([]int32), func(v int32) bool { return v <= 0 })
	c.ExpectValues(out, want)
	c.ExpectValues(count, []int32{int32(len(want))})
	c.EachAtMost(lab.GlobalReads, 6, "Let a scan count the keepers before each element, so that no thread has to.")
	c.AtMost(lab.Launches, 6, "Mark, scan and scatter: five launches.")
	c.AtMost(lab.HostWaits, 0, "Launches run in order by themselves. Let a kernel store the count.")
	if n >= blockSize {
		c.AtLeast(lab.Coalescing, 60, "Neighbouring threads should take neighbouring elements.")
	}
}
