package main

import (
	"fmt"
	"lab"
	"slices"
)

func cases(s *lab.Suite) {
	sorts(s, 20, 3)
	sorts(s, 2*blockSize, 4)
	sorts(s, s.Odd(400, 600), 9)
	s.Benchmark(func(c *lab.Case) { try(c, blockSize*blockSize, 16) })
}

func sorts(s *lab.Suite, n, width int) {
	s.Case(fmt.Sprintf("%d keys of %d bits", n, width), 1, func(c *lab.Case) { try(c, n, width) })
}

func try(c *lab.Case, n, width int) {
	values := make([]uint32, n)
	for i := range values {
		values[i] = uint32(c.Random(0, 1<<width-1))
	}
	keys := c.Input("keys", values)
	c.Call(sortKeys, keys, width)
	slices.Sort(values)
	c.ExpectValues(keys, values)
	c.EachAtMost(lab.GlobalReads, 6, "Let a scan count the ones before each key, so that no thread has to.")
	c.AtMost(lab.Launches, 6*width, "Mark, scan and scatter: five launches for each of width bits.")
	c.AtMost(lab.HostWaits, 0, "Let the threads read the number of ones from the last running total.")
	if n >= blockSize {
		c.AtLeast(lab.Coalescing, 60, "Neighbouring threads should take neighbouring elements.")
	}
}
