// Conjugate-gradient solves Poisson's equation on a square grid, with a sparse matrix and a graph of launches.
// On a GPU the matrix has 65,536 rows.
package main

import (
	"flag"
	"fmt"
	"log"
	"time"

	"github.com/gpurepl/gpurepl/stdlib/gpu"
	"github.com/gpurepl/gpurepl/stdlib/gpu/algo"
)

var (
	check  = flag.Bool("check", true, "compare with plain loops on the host")
	repeat = flag.Int("repeat", 0, "do the device's work this many more times, and print its mean time")
)

// The host looks at the residual once in a round of iterations.
const tolerance, round = 1e-8, 20

type vector = *gpu.Array[float64]

func dot(dst, a, b vector) {
	algo.SumInto(dst, a.Len(), func(i int) float64 { return a.At(i) * b.At(i) })
}

// solve returns the x for which m times x is b, and the number of iterations.
func solve(m sparse, b vector) (x vector, iterations int) {
	n := b.Len()
	starts, columns, values := gpu.ToDevice(m.starts), gpu.ToDevice(m.columns), gpu.ToDevice(m.values)
	x, residual, direction, product := gpu.Alloc[float64](n), b.Clone(), b.Clone(), gpu.Alloc[float64](n)
	square, nextSquare, curvature := gpu.Alloc[float64](1), gpu.Alloc[float64](1), gpu.Alloc[float64](1)

	// The squared length of the residual stays on the device, in two arrays that take turns.
	iterate := func(square, nextSquare vector) {
		algo.SumInto(curvature, n, func(i int) float64 {
			row := sparse{starts.Data(), columns.Data(), values.Data()}.rowTimes(i, direction.Data())
			product.Set(i, row)
			return direction.At(i) * row
		})
		algo.SumInto(nextSquare, n, func(i int) float64 {
			step := ratio(square.At(0), curvature.At(0))
			x.Data()[i] += step * direction.At(i)
			residual.Data()[i] -= step * product.At(i)
			return residual.At(i) * residual.At(i)
		})
		gpu.For(n, func(i int) {
			direction.Set(i, residual.At(i)+ratio(nextSquare.At(0), square.At(0))*direction.At(i))
		})
	}
	oneRound := gpu.Capture(func() {
		for range round / 2 {
			iterate(square, nextSquare)
			iterate(nextSquare, square)
		}
	})
	dot(square, b, b)
	for goal := tolerance * tolerance * square.At(0); square.At(0) > goal; iterations += round {
		oneRound.Launch()
	}
	return x, iterations
}

// ratio is a / b, or 0 for 0 / 0, which arises when the exact solution is reached in the middle of a round.
func ratio(a, b float64) float64 {
	if b == 0 {
		return 0
	}
	return a / b
}

func main() {
	flag.Parse()
	side := 256
	if gpu.Current().Simulated() {
		side = 16
	}
	m, b := poisson(side), gpu.Alloc[float64](side*side)
	b.Fill(1)
	x, iterations := solve(m, b)
	fmt.Printf("%d rows solved in %d iterations, the largest value %.3f\n", x.Len(), iterations, x.Max())

	if *repeat > 0 {
		total := gpu.Time(func() {
			for range *repeat {
				solve(m, b)
			}
		})
		fmt.Println("device time:", total/time.Duration(*repeat))
	}
	if *check {
		solution, product := x.ToHost(), make([]float64, x.Len())
		for i := range product {
			product[i] = m.rowTimes(i, solution)
		}
		if err := b.Compare(product, 1e-5); err != nil {
			log.Fatal(err)
		}
		fmt.Println("the host agrees")
	}
}
