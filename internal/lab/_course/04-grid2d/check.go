package main

import (
	"gpu"
	"lab"
)

func cases(s *lab.Suite) {
	s.Shapes(try, 2, 3, 16, 32, s.Odd(20, 40), s.Odd(3, 15))
	s.Benchmark(func(c *lab.Case) { try(c, 4096, 4096) })
}

func try(c *lab.Case, rows, cols int) {
	down, across, out := c.Floats("down", rows), c.Floats("across", cols), c.Output("out", rows, cols)
	c.Launch(table, gpu.Cover(cols, rows).Block(16, 8), out, down, across)
	c.Expect(out, func(i int) float64 { return down.At(i/cols) * across.At(i%cols) })
	c.EachAtMost(lab.GlobalReads, 2, "Each thread needs one number for its row and one for its column.")
	c.EachAtMost(lab.GlobalWrites, 1, "Each thread should write only its own element.")
	c.AtMost(lab.GlobalWrites, rows*cols, "Each element should be written once: "+
		"threads beyond the right edge or the bottom should write nothing.")
	if cols%16 == 0 {
		c.AtLeast(lab.Coalescing, 80, "Let X be the column, so that a warp lies along the rows of out.")
	}
}
