package main

import (
	"gpu"
	"lab"
)

func cases(s *lab.Suite) {
	s.Shapes(try, 6, 8, tile, 2*tile, s.Odd(35, 45), s.Odd(47, 61))
	s.Benchmark(func(c *lab.Case) { try(c, 4096, 4096) })
}

// sectors is the most that a row of n elements needs, if each warp's part of it may straddle one more.
func sectors(n int) int { return (n+7)/8 + (n+tile-1)/tile }

func try(c *lab.Case, rows, cols int) {
	in, out := c.Floats("in", rows, cols), c.Output("out", cols, rows)
	c.Launch(transpose, gpu.Cover(cols, rows).Block(tile, tile), out, in, rows, cols)
	c.Expect(out, func(i int) float64 { return in.At(i%rows*cols + i/rows) })
	c.AtMost(lab.Transactions, rows*sectors(cols)+cols*sectors(rows), "A warp should read along a row of in and "+
		"write along a row of out, once. Turn the tile in shared memory.")
	c.EachAtMost(lab.GlobalReads, 4, "Share the moving: each thread has one element to bring in.")
	c.EachAtMost(lab.GlobalWrites, 4, "Share the moving: each thread has one element to take out.")
	c.EachAtMost(lab.Barriers, 1, "Load the tile, then wait once.")
	c.AtMost(lab.GlobalWrites, rows*cols, "Each element should be written once, "+
		"and threads beyond the end should write nothing.")
}
