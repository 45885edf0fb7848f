// Times package algo, as with_peers.py times CuPy and torch. The arguments are the numbers of elements.
package main

import (
	"fmt"
	"gpu"
	"gpu/algo"
	"os"
	"strconv"
	"time"
)

var firstCalls = map[string]bool{}

// measure prints the time of a first call, and that of each of some runs of calls with one wait at their end.
func measure(name string, n int, call func()) {
	run := func(calls int) float64 {
		gpu.Sync()
		start := time.Now()
		for range calls {
			call()
		}
		gpu.Sync()
		return time.Since(start).Seconds() / float64(calls)
	}
	if first := run(1); !firstCalls[name] {
		firstCalls[name] = true
		fmt.Printf("%f %s/first-ms\n", first*1e3, name)
	}
	calls := max(2, min(50, 1<<28/n))
	for range 7 {
		fmt.Printf("%f %s/%d-us\n", run(calls)*1e6, name, n)
	}
}

func add(a, b float32) float32 { return a + b }

func measureAll(n int) {
	x, y := gpu.Alloc[float32](n), gpu.Alloc[float32](n)
	keys, sorted, runs := gpu.Alloc[int32](n), gpu.Alloc[int32](n), gpu.Alloc[int32](n)
	x.Random(1, 0, 1)
	keys.Random(2, -1<<31, 1<<31-1)
	gpu.For(n, func(i int) { runs.Set(i, int32(i/1000)) })
	bins := gpu.Alloc[int32](n)
	bins.Random(3, 0, 256)

	measure("sum", n, func() { algo.Sum(n, func(i int) float32 { return x.At(i) }) })
	measure("array-sum", n, func() { x.Sum() })
	measure("scan", n, func() { algo.Scan(y, x, 0, add) })
	measure("filter", n, func() { algo.Filter(x, func(v float32) bool { return v > 0.5 }).Free() })
	measure("sort", n, func() {
		gpu.Copy(sorted, keys)
		algo.Sort(sorted)
	})
	measure("sort-floats", n, func() {
		gpu.Copy(y, x)
		algo.Sort(y)
	})
	measure("sort-by-key", n, func() {
		gpu.Copy(sorted, keys)
		gpu.Copy(y, x)
		algo.SortByKey(sorted, y)
	})
	measure("top-k", n, func() {
		values, indices := algo.TopK(x, 100)
		values.Free()
		indices.Free()
	})
	measure("reduce-by-key", n, func() {
		firsts, totals := algo.ReduceByKey(runs, x, add)
		firsts.Free()
		totals.Free()
	})
	measure("histogram", n, func() { algo.Histogram(n, 256, func(i int) int { return int(bins.At(i)) }).Free() })
	measure("sort-func", n, func() {
		gpu.Copy(sorted, keys)
		algo.SortFunc(sorted, func(a, b int32) int { return int(a) - int(b) })
	})
}

func main() {
	for _, arg := range os.Args[1:] {
		n, err := strconv.Atoi(arg)
		if err != nil {
			panic(err)
		}
		measureAll(n)
	}
}
