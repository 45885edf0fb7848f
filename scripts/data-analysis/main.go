// Data-analysis filters, sorts, groups and sums a table of keys and values.
//
//	gpurepl run data-analysis [flags] [TABLE.npz]
//
// The archive has the columns "keys" and "values". Without one it makes up a table, on a GPU of 20 million rows.
package main

import (
	"flag"
	"fmt"
	"log"
	"math"
	"slices"
	"time"

	"github.com/gpurepl/gpurepl/stdlib/gpu"
	"github.com/gpurepl/gpurepl/stdlib/gpu/algo"
	"github.com/gpurepl/gpurepl/stdlib/npy"
)

var (
	check  = flag.Bool("check", true, "compare with plain loops on the host")
	repeat = flag.Int("repeat", 0, "do the device's work this many more times, and print its mean time")
)

const threshold, bins, best = 0.5, 100, 10

type row struct {
	key   int32
	value float32
}

type report struct {
	large     *gpu.Array[row]     // the rows above the threshold
	running   *gpu.Array[float64] // the sum up to each row
	byKey     *gpu.Array[float64] // the values, sorted by their keys
	groups    *gpu.Array[int32]   // each key once
	totals    *gpu.Array[float64] // of the groups
	top       *gpu.Array[float32]
	histogram *gpu.Array[int]
}

func add(a, b float64) float64 { return a + b }

// binOf spreads the values from -5 up to 5 over the bins. Others fall outside them, and are not counted.
func binOf(value float32) int { return int(math.Floor(float64(value+5) * bins / 10)) }

func analyze(keys *gpu.Array[int32], values *gpu.Array[float32]) report {
	n := keys.Len()
	above := algo.Where(n, func(i int) bool { return values.At(i) > threshold })
	large := gpu.Alloc[row](above.Len())
	gpu.For(above.Len(), func(i int) { large.Set(i, row{keys.At(above.At(i)), values.At(above.At(i))}) })

	wide, running := gpu.Alloc[float64](n), gpu.Alloc[float64](n)
	gpu.For(n, func(i int) { wide.Set(i, float64(values.At(i))) })
	algo.Scan(running, wide, 0, add)

	sortedKeys := keys.Clone()
	algo.SortByKey(sortedKeys, wide)
	groups, totals := algo.ReduceByKey(sortedKeys, wide, add)

	top, _ := algo.TopK(values, min(best, n))
	histogram := algo.Histogram(n, bins, func(i int) int { return binOf(values.At(i)) })
	return report{
		large: large, running: running, byKey: wide, groups: groups, totals: totals, top: top, histogram: histogram,
	}
}

func main() {
	flag.Parse()
	if flag.NArg() > 1 {
		log.Fatal("usage: data-analysis [flags] [TABLE.npz]")
	}
	keys, values, err := table(flag.Arg(0))
	if err != nil {
		log.Fatal(err)
	}
	r := analyze(keys, values)
	fmt.Printf("%d rows in %d groups, %d of them above %v\n", keys.Len(), r.groups.Len(), r.large.Len(), threshold)
	fmt.Printf("the largest values are %.3f\n", r.top.ToHost())

	if *repeat > 0 {
		total := gpu.Time(func() {
			for range *repeat {
				analyze(keys, values)
			}
		})
		fmt.Println("device time:", total/time.Duration(*repeat))
	}
	if *check {
		if err := r.compare(keys.ToHost(), values.ToHost()); err != nil {
			log.Fatal(err)
		}
		fmt.Println("the host agrees")
	}
}

func table(archive string) (*gpu.Array[int32], *gpu.Array[float32], error) {
	if archive != "" {
		return load(archive)
	}
	n := 20_000_000
	if gpu.Current().Simulated() {
		n = 5000
	}
	keys, values := gpu.Alloc[int32](n), gpu.Alloc[float32](n)
	keys.Random(1, 0, 1000)
	values.Random(2, -4, 4)
	return keys, values, nil
}

func load(archive string) (*gpu.Array[int32], *gpu.Array[float32], error) {
	keys, keysShape, err := npy.LoadArray[int32](archive + "/keys")
	if err != nil {
		return nil, nil, err
	}
	values, valuesShape, err := npy.LoadArray[float32](archive + "/values")
	if err != nil {
		return nil, nil, err
	}
	if !slices.Equal(keysShape, valuesShape) {
		return nil, nil, fmt.Errorf("%s has keys of shape %v, but values of shape %v", archive, keysShape, valuesShape)
	}
	return keys, values, nil
}
