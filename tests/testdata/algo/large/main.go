// Runs each algorithm on as many elements as its argument says, and checks the results on the device.
package main

import (
	"fmt"
	"gpu"
	"gpu/algo"
	"os"
	"strconv"
)

// all reports the indices below n at which a property does not hold.
func all(what string, n int, holds func(i int) bool) {
	wrong := gpu.Alloc[int](2)
	gpu.For(n, func(i int) {
		if !holds(i) {
			gpu.AtomicAdd(&wrong.Data()[0], 1)
			gpu.AtomicMax(&wrong.Data()[1], i)
		}
	})
	if found := wrong.ToHost(); found[0] > 0 {
		fmt.Printf("%s is wrong at %d of %d indices, last at %d\n", what, found[0], n, found[1])
	}
}

func equal(what string, got, want int) {
	if got != want {
		fmt.Printf("%s is %d, want %d\n", what, got, want)
	}
}

func add(a, b uint32) uint32 { return a + b }

func scrambled(i int) uint16 { return uint16(uint64(i) * 0x9e3779b97f4a7c15 >> 48) }

func main() {
	n, err := strconv.Atoi(os.Args[1])
	if err != nil {
		panic(err)
	}
	equal("Sum", algo.Sum(n, func(i int) int { return i }), n*(n-1)/2)
	counts := algo.Histogram(n, 2, func(i int) int { return i / (n - 5) })
	equal("Histogram", counts.At(0), n-5)

	words := gpu.Alloc[uint32](n)
	words.Fill(1)
	equal("Array.Sum", int(words.Sum()), int(uint32(n)))
	algo.ExclusiveScan(words, words, 0, add)
	all("ExclusiveScan", n, func(i int) bool { return words.At(i) == uint32(i) })
	equal("Array.Max", int(words.Max()), n-1)

	kept := algo.Filter(words, func(w uint32) bool { return w != 3 })
	equal("Filter's length", kept.Len(), n-1)
	all("Filter", n-1, func(i int) bool { return i < 3 || kept.At(i) == uint32(i+1) })
	kept.Free()
	last := algo.Where(n, func(i int) bool { return i >= n-1000 })
	all("Where", 1000, func(i int) bool { return last.At(i) == n-1000+i })
	top, places := algo.TopK(words, 1000)
	all("TopK", 1000, func(i int) bool { return places.At(i) == n-1-i && top.At(i) == uint32(n-1-i) })

	keys := gpu.Alloc[uint16](n)
	gpu.For(n, func(i int) { keys.Set(i, scrambled(i)) })
	algo.SortByKey(keys, words)
	all("SortByKey", n, func(i int) bool {
		key, index := keys.At(i), words.At(i)
		return key == scrambled(int(index)) && (i == 0 || keys.At(i-1) < key || keys.At(i-1) == key && words.At(i-1) < index)
	})
	algo.SortFunc(words, func(a, b uint32) int { return int(a) - int(b) })
	all("SortFunc", n, func(i int) bool { return words.At(i) == uint32(i) })

	words.Fill(1)
	distinct, lengths := algo.ReduceByKey(keys, words, add)
	counts = algo.Histogram(n, 1<<16, func(i int) int { return int(scrambled(i)) })
	all("ReduceByKey", distinct.Len(), func(i int) bool { return int(lengths.At(i)) == counts.At(int(distinct.At(i))) })
	equal("ReduceByKey's total", int(lengths.Sum()), n)

	gpu.For(n, func(i int) { words.Set(i, uint32(n-1-i)) })
	algo.Sort(words)
	all("Sort", n, func(i int) bool { return words.At(i) == uint32(i) })

	matrix := words.Slice(0, n/3*3).Reshape(-1, 3).Transpose(0, 1).Clone()
	all("Clone", n/3, func(i int) bool { return matrix.At(2, i) == uint32(3*i+2) })
	fmt.Println("ok")
}
