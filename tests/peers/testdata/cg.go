// Times conjugate gradient on the Poisson matrix of a square grid, written with package algo and a graph.
package main

import (
	"fmt"
	"gpu"
	"gpu/algo"
	"math"
	"os"
	"time"
)

type vector = *gpu.Array[float64]

func dot(dst, a, b vector) {
	algo.SumInto(dst, a.Len(), func(i int) float64 { return a.At(i) * b.At(i) })
}

func laplace(q, p gpu.Tensor[float64]) {
	at := func(y, x int) float64 {
		if y < 0 || y >= p.Dim(0) || x < 0 || x >= p.Dim(1) {
			return 0
		}
		return p.At(y, x)
	}
	gpu.For2(p.Dim(0), p.Dim(1), func(y, x int) {
		q.Put(4*at(y, x)-at(y, x-1)-at(y, x+1)-at(y-1, x)-at(y+1, x), y, x)
	})
}

func main() {
	side, iterations := 256, 200
	if len(os.Args) > 1 && os.Args[1] == "small" {
		side, iterations = 20, 4
	}
	n := side * side
	x, r, p, q := gpu.Alloc[float64](n), gpu.Alloc[float64](n), gpu.Alloc[float64](n), gpu.Alloc[float64](n)
	even, odd, pq := gpu.Alloc[float64](1), gpu.Alloc[float64](1), gpu.Alloc[float64](1)
	iterate := func(rr, next vector) {
		laplace(q.Reshape(side, side), p.Reshape(side, side))
		dot(pq, p, q)
		gpu.For(n, func(i int) {
			a := rr.At(0) / pq.At(0)
			x.Set(i, x.At(i)+a*p.At(i))
			r.Set(i, r.At(i)-a*q.At(i))
		})
		dot(next, r, r)
		gpu.For(n, func(i int) { p.Set(i, r.At(i)+next.At(0)/rr.At(0)*p.At(i)) })
	}
	twice := gpu.Capture(func() {
		iterate(even, odd)
		iterate(odd, even)
	})
	for range 7 {
		x.Fill(0)
		r.Fill(1)
		p.Fill(1)
		gpu.Sync()
		start := time.Now()
		dot(even, r, r)
		for range iterations / 2 {
			twice.Launch()
		}
		residual := math.Sqrt(even.At(0))
		fmt.Printf("%f cg/iteration-us\n", time.Since(start).Seconds()*1e6/float64(iterations))
		fmt.Printf("%f cg/residual\n", residual)
	}
}
