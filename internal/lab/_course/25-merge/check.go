package main

import (
	"fmt"
	"gpu"
	"lab"
	"slices"
)

func cases(s *lab.Suite) {
	lists(s, 14, 11)
	lists(s, 256, 256)
	lists(s, s.Odd(500, 700), s.Odd(100, 200))
	s.Benchmark(func(c *lab.Case) { try(c, 1<<18, 1<<18) })
}

func lists(s *lab.Suite, m, n int) {
	s.Case(fmt.Sprintf("%d and %d", m, n), 1, func(c *lab.Case) { try(c, m, n) })
}

// sorted returns pairs with many equal keys, labelled from first on.
func sorted(c *lab.Case, n, first int) [][2]int32 {
	pairs, key := make([][2]int32, n), int32(-3)
	for i := range pairs {
		key += int32(c.Random(0, 3) / 3)
		pairs[i] = [2]int32{key, int32(first + i)}
	}
	return pairs
}

func try(c *lab.Case, m, n int) {
	a, b := sorted(c, m, 1000), sorted(c, n, 2000)
	out := c.OutputOf("out", [2]int32{-1, -1}, m+n)
	c.Launch(merge, gpu.Cover((m+n+each-1)/each).Block(64), out, c.Input("a", a), c.Input("b", b))
	want := slices.Concat(a, b)
	slices.SortStableFunc(want, func(p, q [2]int32) int { return int(p[0] - q[0]) })
	c.ExpectValues(out, want)
	c.EachAtMost(lab.GlobalReads, 150, "Find the co-rank by a binary search, once for each thread.")
	c.EachAtMost(lab.GlobalWrites, 2*each, "Each thread should write only its own 8 pairs.")
	c.AtMost(lab.GlobalWrites, 2*(m+n), "Write each element once: threads beyond the end should write nothing.")
}
