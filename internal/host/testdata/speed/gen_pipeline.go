// Passes numbers through unbuffered channels and a select, and starts many short goroutines.
package main

import (
	"fmt"
	"os"
	"sync"
	"sync/atomic"
)

func stage(in <-chan int, f func(int) int) <-chan int {
	out := make(chan int)
	go func() {
		defer close(out)
		for v := range in {
			out <- f(v)
		}
	}()
	return out
}

func main() {
	n := 200_000
	if len(os.Args) > 1 && os.Args[1] == "small" {
		n /= 200
	}
	source, quit := make(chan int), make(chan struct{})
	go func() {
		defer close(source)
		for i := range n {
			select {
			case source <- i:
			case <-quit:
				return
			}
		}
	}()
	sum := 0
	for v := range stage(stage(source, func(v int) int { return v * v }), func(v int) int { return v % 1000 }) {
		sum += v
	}
	var total atomic.Int64
	for round := range n / 100 {
		var wg sync.WaitGroup
		for i := range 50 {
			wg.Add(1)
			go func() {
				defer wg.Done()
				total.Add(int64(i * round))
			}()
		}
		wg.Wait()
	}
	fmt.Println(sum, total.Load())
}
