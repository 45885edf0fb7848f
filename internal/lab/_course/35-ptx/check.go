package main

import (
	"gpu"
	"lab"
)

func cases(s *lab.Suite) {
	s.Sizes(try, 5, 256, s.Odd(300, 900))
	s.Benchmark(func(c *lab.Case) { try(c, 1<<24) })
}

func try(c *lab.Case, n int) {
	module, err := gpu.LoadPTX(source)
	c.Must(err)
	kernel, err := module.Kernel("saxpy")
	c.Must(err)
	x, y, a := c.Floats("x", n), c.Floats("y", n), float32(2+n%7)
	c.Launch(kernel, gpu.Cover(n).Block(128), y, x, a, uint32(n))
	c.Expect(y, func(i int) float64 { return float64(a)*x.At(i) + y.At(i) })
	c.EachAtMost(lab.GlobalReads, 2, "Each thread should read only its own element of x and of y.")
	c.EachAtMost(lab.GlobalWrites, 1, "Each thread should write only its own element.")
	c.AtMost(lab.GlobalWrites, n, "Each element should be written once, and threads beyond the end should write nothing.")
	if n%128 == 0 {
		c.AtLeast(lab.Coalescing, 90, "Neighbouring threads should touch neighbouring elements of global memory.")
	}
}
