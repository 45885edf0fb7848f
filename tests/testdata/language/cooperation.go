// The corners of the barriers, the warp operations and the half types: threads that have ended, large values, faults.
package main

import (
	"fmt"
	"gpu"
	"strings"
)

// try prints the cause of a failure.
func try(f func()) {
	cause, _, _ := strings.Cut(fmt.Sprint(gpu.Try(f)), "\n")
	fmt.Println(cause)
}

// survivors counts, round by round, the threads that are left. Whole warps and blocks end on the way.
func survivors(counts, seen []int32, last []int) {
	i := gpu.GlobalIdx().X
	for round := range counts {
		if round > last[i] {
			return
		}
		gpu.AtomicAdd(&counts[round], 1)
		gpu.SyncGrid()
		seen[i] += counts[round]
	}
}

func faultsFirst(out []int) {
	i := gpu.GlobalIdx().X
	out[i] = i
	gpu.SyncGrid()
	if i == 0 {
		out[0] = out[len(out)-1]
	}
}

func grid() {
	const n = 4 * 80
	last := make([]int, n)
	for i := range last {
		last[i] = min(i/32, i%7) - 1
	}
	for range 2 { // the barrier's state must be clean again
		counts, seen := make([]int32, 5), make([]int32, n)
		gpu.Launch(survivors, gpu.Grid(4).Block(80), counts, seen, last)
		fmt.Println(counts, seen[n-8:])
	}
	out := gpu.Alloc[int](100)
	try(func() { gpu.Launch(faultsFirst, gpu.Grid(3).Block(64), out) })
	fmt.Println(out.At(0))
}

func votesOfTheLiving(out [][4]int) {
	t := gpu.ThreadIdx().X
	if t%3 == 0 || t >= 64 {
		return
	}
	out[t][0] = gpu.SyncThreadsCount(true)
	if gpu.SyncThreadsAnd(t%3 != 0) && !gpu.SyncThreadsOr(t == 0) {
		out[t][1] = 1
	}
	out[t][2], out[t][3] = int(gpu.Match(t/8)), int(gpu.Match(uint32(7)))
}

type large struct {
	Flags [70]bool
	Z     [40]complex64
}

func swapLarge(out []large) {
	var v large
	lane := gpu.LaneID()
	v.Flags[lane+38], v.Z[lane] = true, complex(float32(lane), 1)
	out[lane] = gpu.ShuffleXor(v, 1)
}

func carve(offset, n int) { gpu.DynamicSharedAt[float64](offset, n) }

func sharedFaults() {
	for _, c := range [][2]int{{8, 7}, {64, 0}, {8, 8}, {4, 1}, {-8, 1}, {72, 0}, {0, -1}, {8, 1 << 61}} {
		try(func() { gpu.Launch(carve, gpu.Grid(1).Block(1).Shared(64), c[0], c[1]) })
	}
}

func helpers[H interface{ Float32() float32 }](round func(float32) H) {
	a := gpu.Alloc[H](2000)
	a.Random(1, round(-1), round(1))
	mean := a.Sum().Float32() / 2000
	fmt.Println(a.Min().Float32() >= -1, a.Max().Float32() < 1, a.Max().Float32() > 0.98, mean*mean < 0.01)
	b := a.Slice(0, 3)
	b.Sequence(round(1), round(0.5))
	fmt.Println(b.Sum(), b.Compare([]H{round(1), round(1.5), round(2.125)}, 0.1))
	fmt.Println(b.Compare([]H{round(1), round(1.5), round(2.5)}, 0.1))
}

func main() {
	grid()

	votes := make([][4]int, 100)
	gpu.Launch(votesOfTheLiving, gpu.Grid(1).Block(100), votes)
	fmt.Printf("%x %x\n", votes[1], votes[62])

	swapped := make([]large, 32)
	gpu.Launch(swapLarge, gpu.Grid(1).Block(32), swapped)
	fmt.Println(swapped[30].Flags[68:], swapped[30].Z[30:32])

	sharedFaults()

	halves, products := make([]gpu.BFloat16, 2), make([]complex64, 1)
	gpu.For(1, func(int) {
		own := [2]gpu.BFloat16{gpu.ToBFloat16(1), gpu.ToBFloat16(2)}
		halves[0] = gpu.AtomicAdd(&own[0], own[1])
		halves[1] = gpu.Asm[gpu.BFloat16]("mov.b16 %0, %1;", own[0].Add(own[1]))
		products[0] = gpu.FastCMul(1+2i, 3-4i)
	})
	fmt.Println(halves, products, gpu.FastCMul(1+2i, 3-4i))

	helpers(gpu.ToFloat16)
	helpers(gpu.ToBFloat16)
}
