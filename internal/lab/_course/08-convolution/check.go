package main

import (
	"gpu"
	"lab"
)

func cases(s *lab.Suite) {
	s.Shapes(try, 3, 4, 16, 24, s.Odd(9, 19), s.Odd(21, 29))
	s.Benchmark(func(c *lab.Case) { try(c, 4096, 4096) })
}

func try(c *lab.Case, rows, cols int) {
	image, weights, out := c.Floats("image", rows, cols), c.Floats("weights", span, span), c.Output("out", rows, cols)
	c.Launch(convolve, gpu.Cover(cols, rows).Block(tile, tile), out, image, weights, rows, cols)
	c.Expect(out, func(i int) (sum float64) {
		for k := range span * span {
			if y, x := i/cols+k/span-radius, i%cols+k%span-radius; y >= 0 && y < rows && x >= 0 && x < cols {
				sum += weights.At(k) * image.At(y*cols+x)
			}
		}
		return sum
	})
	const side = tile + 2*radius
	blocks := ((rows + tile - 1) / tile) * ((cols + tile - 1) / tile)
	c.AtMost(lab.GlobalReads, blocks*(side*side+span*span),
		"Load the block's patch of the image, and the weights, into shared memory once.")
	c.EachAtMost(lab.GlobalReads, 10, "No thread should fetch much: "+
		"share the loading of the patch and the weights among the whole block.")
	c.EachAtMost(lab.GlobalWrites, 1, "Each thread should write only its own pixel.")
	c.EachAtMost(lab.Barriers, 1, "Load everything, then wait once.")
	c.AtMost(lab.GlobalWrites, rows*cols, "Each element should be written once, "+
		"and threads beyond the end should write nothing.")
	if rows%tile == 0 && cols%tile == 0 {
		c.AtLeast(lab.Coalescing, 48, "Neighbouring movers should take neighbouring boxes of one row.")
	}
}
