// The cost of a = a + b, where each result is a new array, and nothing is freed.
package main

import (
	"fmt"
	"gpu"
	"time"
)

func add(a, b *gpu.Array[float32]) *gpu.Array[float32] {
	sum := gpu.Alloc[float32](a.Len())
	gpu.For(a.Len(), func(i int) { sum.Set(i, a.At(i)+b.At(i)) })
	return sum
}

func main() {
	const rounds = 1000
	for _, n := range []int{1 << 10, 1 << 20, 1 << 24} {
		a, b := gpu.Alloc[float32](n), gpu.Alloc[float32](n)
		b.Fill(1)
		a = add(a, b)
		for range 3 {
			gpu.Sync()
			start := time.Now()
			for range rounds {
				a = add(a, b)
			}
			gpu.Sync()
			fmt.Printf("%f us-for-%d\n", time.Since(start).Seconds()*1e6/rounds, n)
		}
		if got := a.At(n - 1); got != 1+3*rounds {
			panic(got)
		}
	}
	memory := gpu.Current().Memory()
	fmt.Println((memory.Used+memory.Cached)>>20, "MiB")
}
