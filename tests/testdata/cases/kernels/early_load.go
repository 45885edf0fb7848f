// A load stays behind every check that its own proof rests on. In each kernel a[n] faults, and only that shows a[t]
// to be safe.
package main

import (
	"fmt"
	"gpu"
	"strings"
)

func throughASlice(out, a []int32, counts []uint8, weights *[300]int32) {
	t, n := gpu.ThreadIdx().X, int(counts[0])+4
	w := weights[:n]
	out[t] = w[t] + a[n] + a[t]
}

func throughAPart(out, a []int32, counts []uint8, weights *[300]int32) {
	t, n := gpu.ThreadIdx().X, int(counts[0])+4
	w := weights[:n]
	out[t] = w[t] + a[n+1] + a[t+1]
}

func throughTwoLoads(out, a []int32, counts []uint8, weights *[300]int32) {
	t, n, again := gpu.ThreadIdx().X, int(counts[0])+4, int(counts[0])+4
	w := weights[:again]
	out[t] = w[t] + a[n] + a[again] + a[t]
}

func throughAGuard(out, a []int32, counts []uint8, _ *[300]int32) {
	t, n := gpu.ThreadIdx().X, int(counts[0])+4
	if t >= n {
		panic("too far")
	}
	out[t] = a[n] + a[t]
}

func main() {
	for _, kernel := range []any{throughASlice, throughAPart, throughTwoLoads, throughAGuard} {
		err := gpu.Try(func() {
			gpu.Launch(kernel, gpu.Grid(1).Block(4), make([]int32, 4), []int32{}, []uint8{1}, new([300]int32))
		})
		fmt.Println(strings.Split(err.Error(), "\n")[0])
	}
}
