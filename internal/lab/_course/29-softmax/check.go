package main

import (
	"gpu"
	"lab"
	"math"
	"slices"
)

func cases(s *lab.Suite) {
	s.Shapes(try, 3, 5, 4, 128, s.Odd(5, 9), s.Odd(165, 199))
	s.Benchmark(func(c *lab.Case) { try(c, 1024, 1024) })
}

func try(c *lab.Case, rows, cols int) {
	scores := make([]float32, rows*cols)
	for i := range scores {
		scores[i] = float32(c.Random(-12, 12))/4 + []float32{0, 500, -500}[i/cols%3]
	}
	if rows > 3 { // one score towers over its row
		scores[3*cols+c.Random(0, cols-1)] = 200
	}
	x, out := c.Input("x", scores, rows, cols), c.Output("out", rows, cols)
	c.Launch(softmax, gpu.Cover(gpu.WarpSize, rows).Block(gpu.WarpSize, 4), out, x, rows, cols)
	tops, sums := make([]float64, rows), make([]float64, rows)
	for row := range rows {
		tops[row] = float64(slices.Max(scores[row*cols:][:cols]))
		for _, score := range scores[row*cols:][:cols] {
			sums[row] += math.Exp(float64(score) - tops[row])
		}
	}
	c.Tolerance(2e-5)
	c.Expect(out, func(i int) float64 { return math.Exp(x.At(i)-tops[i/cols]) / sums[i/cols] })
	share := (cols + gpu.WarpSize - 1) / gpu.WarpSize
	c.EachAtMost(lab.GlobalReads, 3*share, "Have the lanes stride along the row, "+
		"and combine what they find with shuffles.")
	c.EachAtMost(lab.GlobalWrites, 2*share, "Have the lanes share the writing too.")
	c.EachAtMost(lab.Shuffles, 24, "Five shuffles give all lanes the maximum, and five more the sum.")
	c.EachAtMost(lab.SharedReads, 24, "Combine the lanes' values in rounds.")
	if cols >= 2*gpu.WarpSize {
		c.AtLeast(lab.Coalescing, 60, "Deal the columns like cards, so that neighbouring lanes touch neighbouring elements.")
	}
}
