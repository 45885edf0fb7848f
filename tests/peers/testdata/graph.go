// The cost of a kernel in a graph.
package main

import (
	"fmt"
	"gpu"
	"time"
)

func saxpy(a float32, x, y []float32) {
	if i := gpu.GlobalIdx().X; i < len(y) {
		y[i] += a * x[i]
	}
}

func main() {
	const n, launches = 1024, 20000
	x, y := gpu.Alloc[float32](n), gpu.Alloc[float32](n)
	x.Fill(1)
	for _, size := range []int{1, 10, 100} {
		g := gpu.Capture(func() {
			for range size {
				gpu.Launch(saxpy, gpu.Grid(4).Block(256), 2, x, y)
			}
		})
		for range 3 {
			start := time.Now()
			for range launches / size {
				g.Launch()
			}
			gpu.Sync()
			fmt.Printf("%f us-a-kernel-of-%d\n", time.Since(start).Seconds()*1e6/launches, size)
		}
	}
	if got := y.At(5); got != 2*9*launches {
		panic(got)
	}
}
