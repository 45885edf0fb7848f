package main

import (
	"gpu"
	"lab"
)

func cases(s *lab.Suite) {
	s.Shapes(try, 2, 5, 4, 64, s.Odd(5, 11), s.Odd(70, 150))
	s.Benchmark(func(c *lab.Case) { try(c, 16384, 1024) })
}

func try(c *lab.Case, rows, cols int) {
	m, sums := c.Floats("m", rows, cols), c.Output("sums", rows)
	c.Launch(rowSums, gpu.Cover(gpu.WarpSize, rows).Block(gpu.WarpSize, 4), sums, m, cols)
	c.Expect(sums, func(row int) (sum float64) {
		for col := range cols {
			sum += m.At(row*cols + col)
		}
		return sum
	})
	const inRegisters = "Combine the lanes' subtotals with shuffles alone."
	c.EachAtMost(lab.GlobalReads, (cols+gpu.WarpSize-1)/gpu.WarpSize, "Have the lanes stride along the row.")
	c.EachAtMost(lab.Shuffles, 12, "Halve the distance each time: 16, 8, 4, 2, 1.")
	c.AtMost(lab.GlobalWrites, rows, "One lane of each warp should store its sum, once.")
	c.AtMost(lab.SharedWrites, 0, inRegisters)
	c.AtMost(lab.GlobalAtomics, 0, inRegisters)
	c.AtMost(lab.Barriers, 0, "A shuffle waits for the warp by itself.")
	if cols >= 2*gpu.WarpSize {
		c.AtLeast(lab.Coalescing, 60, "Deal the columns like cards, so that neighbouring lanes read neighbouring elements.")
	}
}
