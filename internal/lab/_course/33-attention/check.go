package main

import (
	"gpu"
	"lab"
	"math"
)

func cases(s *lab.Suite) {
	s.Sizes(try, 3, 2*tile, s.Odd(19, 29))
	s.Benchmark(func(c *lab.Case) { try(c, 4096) })
}

// vectors returns small numbers, except that each row starts with one of lead.
func vectors(c *lab.Case, n int, lead ...float32) []float32 {
	m := make([]float32, n*width)
	for i := range m {
		if m[i] = float32(c.Random(-8, 8)) / 4; i%width == 0 {
			m[i] = lead[i/width%len(lead)]
		}
	}
	return m
}

func try(c *lab.Case, n int) {
	const scale = 0.25
	qs, ks := vectors(c, n, 0, 25, -25), vectors(c, n, 20) // so some rows have huge scores, and some hugely negative ones
	v, out := c.Floats("v", n, width), c.Output("out", n, width)
	c.Launch(attend, gpu.Cover(width, n).Block(width, tile), out, c.Input("q", qs, n, width), c.Input("k", ks, n, width),
		v, n, float32(scale))
	weights := make([]float64, n*n) // float64 has the range for them
	for i := range weights {
		var dot float32
		for d := range width {
			dot += qs[i/n*width+d] * ks[i%n*width+d]
		}
		weights[i] = math.Exp(scale * float64(dot))
	}
	c.Tolerance(5e-4)
	c.Expect(out, func(i int) float64 {
		var sum, acc float64
		for j, weight := range weights[i/width*n:][:n] {
			sum, acc = sum+weight, acc+weight*v.At(j*width+i%width)
		}
		return acc / sum
	})
	phases := (n + tile - 1) / tile
	c.EachAtMost(lab.GlobalReads, 1+2*phases, "In each phase, load one element of k and one of v into shared tiles, "+
		"and go through them only once.")
	c.EachAtMost(lab.Shuffles, 5*tile*phases, "Work out each score once: rescale the sums when a larger one comes.")
	c.EachAtMost(lab.Barriers, 2*phases+1, "In each phase, wait once after loading and once after using the tiles.")
	c.EachAtMost(lab.GlobalWrites, 1, "Keep the sums in variables, and store the result once.")
	c.AtLeast(lab.Coalescing, 90, "Let the lanes run along the rows of q, k, v and out.")
	c.AtMost(lab.BankConflicts, 0, "Let the lanes run along the rows of the tiles.")
	c.AtMost(lab.GlobalWrites, n*width, "Write each element once: threads beyond the end should write nothing.")
}
