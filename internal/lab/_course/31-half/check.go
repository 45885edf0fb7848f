package main

import (
	"gpu"
	"lab"
	"math"
)

func cases(s *lab.Suite) {
	s.Shapes(try, 3, 6, 4, 512, s.Odd(5, 7), s.Odd(301, 401))
	s.Benchmark(func(c *lab.Case) { try(c, 512, 2048) })
}

func try(c *lab.Case, rows, cols int) {
	values := make([]gpu.Float16, rows*cols)
	for i := range values {
		unit := []float32{0.125, 32, 2}[i/cols%3]
		values[i] = gpu.ToFloat16(unit * float32(c.Random(20, 99)*(1-2*c.Random(0, 1))))
	}
	m, out := c.Input("m", values, rows, cols), c.OutputOf("out", gpu.ToFloat16(-1), rows)
	c.Launch(rms, gpu.Cover(gpu.WarpSize, rows).Block(gpu.WarpSize, 4), out, m, cols)
	c.Tolerance(1.0 / 1500)
	c.Expect(out, func(row int) (sum float64) {
		for col := range cols {
			v := m.At(row*cols + col)
			sum += v * v
		}
		return math.Sqrt(sum / float64(cols))
	})
	share := (cols + gpu.WarpSize - 1) / gpu.WarpSize
	c.EachAtMost(lab.GlobalReads, share+1, "Have the lanes stride along the row, once.")
	c.AtMost(lab.GlobalBytes, rows*(32+96*share), "Deal the columns like cards, "+
		"so that neighbouring lanes read neighbouring elements.")
	c.EachAtMost(lab.Shuffles, 12, "Halve the distance each time: 16, 8, 4, 2, 1.")
	c.AtMost(lab.GlobalWrites, rows, "One lane of each warp should store the result, once.")
}
