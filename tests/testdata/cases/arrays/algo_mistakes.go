// Each misuse of package algo names its cause and leaves the inputs intact. A fault in a function
// of the program's names its line, and nothing hangs.
package main

import (
	"fmt"
	"gpu"
	"gpu/algo"
	"regexp"
	"strings"
)

var place = regexp.MustCompile(`^\S+\.go:\d+:\d+: |(?s)\n.*| at \S+\.go.*| on (sim|cuda).*`)

func try(f func()) { fmt.Println(place.ReplaceAllString(fmt.Sprint(gpu.Try(f)), "")) }

func add(a, b int) int { return a + b }

func faults(f func()) {
	lines := strings.Split(fmt.Sprint(gpu.Try(f))+"\n", "\n")
	fmt.Println(lines[0], strings.Contains(lines[1], "algo_mistakes.go"))
}

func main() {
	a, short, freed := gpu.ToDevice([]int{3, 1, 2}), gpu.Alloc[int](2), gpu.Alloc[int](3)
	freed.Free()
	same := func(i int) int { return i }
	try(func() { algo.Scan(a, short, 0, add) })
	try(func() { algo.Scan(a, freed, 0, add) })
	try(func() { algo.ExclusiveScan(a, a, 0, nil) })
	try(func() { algo.Sort[int](nil) })
	try(func() { algo.SortByKey(a, short) })
	try(func() { algo.SortByKey(a.Slice(0, 2), a.Slice(1, 3)) })
	try(func() { algo.ReduceByKey(a, short, add) })
	try(func() { algo.TopK(a, 4) })
	try(func() { algo.Sum(-1, same) })
	try(func() { algo.SumInto(a, 3, same) })
	try(func() { algo.Histogram(3, -2, same) })
	try(func() { algo.Histogram(3, 1<<44, same) })
	try(func() { algo.Where(1<<50, func(int) bool { return true }) })
	try(func() { algo.Reduce(1, "", func(int) string { return "" }, func(a, b string) string { return a }) })
	try(func() { gpu.Capture(func() { algo.Sum(3, same) }) })
	try(func() { gpu.Capture(func() { algo.Filter(a, func(int) bool { return true }) }) })
	fmt.Println(a.ToHost())

	const n = 4000
	long := gpu.Alloc[int](n)
	long.Sequence(0, 1)
	divide := func(a, b int) int { return a / (b - b) }
	faults(func() { algo.Sum(n, func(i int) int { return long.At(i - 1) }) })
	faults(func() { algo.Where(n, func(i int) bool { return long.At(i-1) > 0 }) })
	faults(func() { algo.Filter(long, func(v int) bool { return a.At(v) > 0 }) })
	faults(func() { algo.Histogram(n, 5, func(i int) int { return long.At(i + 1) }) })
	faults(func() { algo.Scan(long.Clone(), long, 0, divide) })
	faults(func() { algo.ReduceByKey(gpu.Alloc[int](n), long, divide) })
	faults(func() { algo.SortFunc(long.Clone(), func(x, y int) int { return a.At(x/1000) - y }) })
	fmt.Println(algo.Sum(n, func(i int) int { return long.At(i) }))
}
