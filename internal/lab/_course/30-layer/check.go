package main

import (
	"fmt"
	"gpu"
	"lab"
)

type shape struct{ images, filters, channels, rows, cols int }

func cases(s *lab.Suite) {
	add(s, shape{1, 2, 2, 5, 6})
	add(s, shape{2, 3, 2, 10, 10})
	add(s, shape{2, 2, 3, s.Odd(11, 13), s.Odd(15, 19)})
	s.Benchmark(func(c *lab.Case) { try(c, shape{32, 32, 16, 66, 66}) })
}

func add(s *lab.Suite, p shape) {
	name := fmt.Sprintf("in %d x %d x %d x %d, filters = %d", p.images, p.channels, p.rows, p.cols, p.filters)
	s.Case(name, 1, func(c *lab.Case) { try(c, p) })
}

func try(c *lab.Case, p shape) {
	outRows, outCols := p.rows-span+1, p.cols-span+1
	in, weights := c.Floats("in", p.images, p.channels, p.rows, p.cols),
		c.Floats("weights", p.filters, p.channels, span, span)
	out := c.Output("out", p.images, p.filters, outRows, outCols)
	grid := gpu.Cover(outCols, outRows, p.images*p.filters).Block(tile, tile, 1)
	c.Launch(layer, grid, out, in, weights, p.filters, p.channels, p.rows, p.cols)
	c.Expect(out, func(i int) (sum float64) {
		row, col, z := i/outCols%outRows, i%outCols, i/outCols/outRows
		for k := range p.channels * span * span {
			plane := z/p.filters*p.channels + k/(span*span)
			sum += in.At((plane*p.rows+row+k/span%span)*p.cols+col+k%span) * weights.At(z%p.filters*p.channels*span*span+k)
		}
		return sum
	})
	c.EachAtMost(lab.GlobalReads, 13*p.channels, "For each channel, load the block's patch into shared memory as a team.")
	c.EachAtMost(lab.Barriers, 2*p.channels+1, "For each channel, wait once after loading and once after adding.")
	c.EachAtMost(lab.GlobalWrites, 1, "Keep the sum over the channels in a variable, and store it once.")
	c.AtMost(lab.GlobalWrites, p.images*p.filters*outRows*outCols,
		"Write each element once: threads beyond the end should write nothing.")
}
