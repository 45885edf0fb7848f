// y += a*x in half precision, eight elements per thread.
// The twin of saxpy_half.cu.
package main

import (
	"fmt"
	"gpu"
	"os"
)

func saxpy(a gpu.Float16, x, y []gpu.Float16) {
	if first := 8 * gpu.GlobalIdx().X; first+8 <= len(y) {
		for j := range 8 {
			y[first+j] = a.FMA(x[first+j], y[first+j])
		}
	}
}

func main() {
	n := 1 << 29
	if len(os.Args) > 1 && os.Args[1] == "small" {
		n = 5000
	}
	x := randomArray(n, 1, -1, 1)
	y := randomArray(n, 2, -1, 1)
	a := gpu.ToFloat16(0.25)
	ms := bestTime(func() { gpu.Launch(saxpy, gpu.Cover(n/8).Block(256), a, x, y) })
	fmt.Printf("saxpy_half %.4f %.9g\n", ms, checksum(y))
}

// hash returns the i'th number of the pseudo-random sequence that seed names.
func hash(seed, i int) uint32 {
	x := uint32(i) + uint32(seed)*0x9e3779b9
	x = (x ^ x>>16) * 0x7feb352d
	x = (x ^ x>>15) * 0x846ca68b
	return x ^ x>>16
}

// uniform is hash scaled to [lo, hi).
func uniform(seed, i int, lo, hi float32) float32 {
	return lo + (hi-lo)*(float32(hash(seed, i)>>8)/(1<<24))
}

func fill(a []gpu.Float16, seed int, lo, hi float32) {
	if i := gpu.GlobalIdx().X; i < len(a) {
		a[i] = gpu.ToFloat16(uniform(seed, i, lo, hi))
	}
}

// randomArray returns n numbers in [lo, hi) on the device.
func randomArray(n, seed int, lo, hi float32) *gpu.Array[gpu.Float16] {
	a := gpu.Alloc[gpu.Float16](n)
	gpu.Launch(fill, gpu.Cover(n), a, seed, lo, hi)
	return a
}

func weigh(a []gpu.Float16, partial []float64) {
	t := gpu.GlobalIdx().X
	sum := 0.0
	for i := t; i < len(a); i += len(partial) {
		sum += float64(uniform(0, i, -1, 1)) * float64(a[i].Float32())
	}
	partial[t] = sum
}

// checksum sums a with pseudo-random weights of both signs, so that wrong or
// misplaced elements do not average out.
func checksum(a *gpu.Array[gpu.Float16]) float64 {
	partial := make([]float64, 1024)
	gpu.Launch(weigh, gpu.Grid(8).Block(128), a, partial)
	sum := 0.0
	for _, p := range partial {
		sum += p
	}
	return sum
}

// bestTime warms up once and returns the shortest of five runs, in milliseconds.
func bestTime(launch func()) float64 {
	launch()
	gpu.Sync()
	best := gpu.Time(launch)
	for range 4 {
		best = min(best, gpu.Time(launch))
	}
	return best.Seconds() * 1000
}
