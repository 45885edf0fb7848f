package main

import (
	"errors"
	"gpu"
	"lab"
)

func distance(a, b int32) int32

func compare(out, a, b []int32) {
	if i := gpu.GlobalIdx().X; i < len(out) {
		out[i] = distance(a[i], b[i])
	}
}

func cases(s *lab.Suite) {
	s.Case("your PTX alone", 1, func(c *lab.Case) { try(c, 8, linkSource) })
	s.Case("your PTX and your link", 1, func(c *lab.Case) { try(c, 300, build) })
	s.Benchmark(func(c *lab.Case) { try(c, 1<<24, build) })
}

func linkSource(kernel any) (*gpu.Module, error) {
	link := gpu.NewLink()
	if err := errors.Join(link.AddPTX("source", source), link.AddKernel(kernel)); err != nil {
		return nil, err
	}
	return link.Complete()
}

func try(c *lab.Case, n int, link func(any) (*gpu.Module, error)) {
	module, err := link(compare)
	c.Must(err)
	kernel, err := module.Kernel("compare")
	c.Must(err)
	a, b, out := c.Ints("a", 0, 1<<30, n), c.Ints("b", -1<<30, 1<<30, n), c.Ints("out", -1, -1, n)
	c.Launch(kernel, gpu.Cover(n), out, a, b)
	c.Expect(out, func(i int) (bits float64) {
		for differ := uint32(int32(a.At(i)) ^ int32(b.At(i))); differ != 0; differ &= differ - 1 {
			bits++
		}
		return bits
	})
	c.EachAtMost(lab.GlobalReads, 2, "distance needs nothing but its parameters.")
}
