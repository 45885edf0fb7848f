package main

import (
	"fmt"
	"gpu"
	"slices"
	"time"
)

// report prints the microseconds of one call, by the method of peers.py: events around a graph
// of about 4 ms of calls, and the median of 11 replays that are 30 ms apart.
func report(name string, calls int, call func()) {
	call()
	graph := gpu.Capture(func() {
		for range calls {
			call()
		}
	})
	defer graph.Free()
	var times []time.Duration
	for range 11 {
		time.Sleep(30 * time.Millisecond)
		times = append(times, gpu.Time(graph.Launch))
	}
	slices.Sort(times)
	fmt.Println(name, times[5].Seconds()*1e6/float64(calls))
}

// normal returns normally distributed numbers. A GPU's clock depends on the data.
func normal[T any](seed uint64, round func(float32) T, shape ...int) gpu.Tensor[T] {
	t := gpu.NewTensor[T](shape...)
	a := t.Array()
	gpu.For(a.Len(), func(i int) {
		random := gpu.NewRand(seed, i)
		a.Set(i, round(random.NormFloat32()))
	})
	return t
}

func toBFloat(x float32) gpu.BFloat16 { return gpu.ToBFloat16(x) }

func mustBeRight(name string, wrong int) {
	if wrong > 0 {
		panic(fmt.Sprint(name, ": ", wrong, " results are wrong"))
	}
}
