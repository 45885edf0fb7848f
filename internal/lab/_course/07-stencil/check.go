package main

import (
	"gpu"
	"lab"
)

func cases(s *lab.Suite) {
	s.Sizes(try, 7, 2*blockSize, s.Odd(200, 500))
	s.Benchmark(func(c *lab.Case) { try(c, 1<<24) })
}

func try(c *lab.Case, n int) {
	a, out := c.Floats("a", n), c.Output("out", n)
	c.Launch(smooth, gpu.Cover(n).Block(blockSize), out, a)
	c.Expect(out, func(i int) (sum float64) {
		for j, weight := range []float64{1, 2, 1} {
			if k := i + j - 1; k >= 0 && k < n {
				sum += weight * a.At(k)
			}
		}
		return sum
	})
	blocks := (n + blockSize - 1) / blockSize
	c.AtMost(lab.GlobalReads, n+2*blocks, "Fetch each element once into a shared tile, with a halo cell on each side.")
	c.EachAtMost(lab.GlobalReads, 3, "Let each thread fetch its own element, and the end threads the halo.")
	c.EachAtMost(lab.Barriers, 1, "Load the tile and its halo, then wait once.")
	c.EachAtMost(lab.GlobalWrites, 1, "Each thread should write only its own element.")
	c.AtMost(lab.GlobalWrites, n, "Each element should be written once, and threads beyond the end should write nothing.")
	if n%blockSize == 0 {
		c.AtLeast(lab.Coalescing, 75, "Neighbouring threads should touch neighbouring elements of global memory.")
	}
}
