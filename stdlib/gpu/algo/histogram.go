package algo

import "github.com/gpurepl/gpurepl/stdlib/gpu"

// maxSharedBins is how many counters a block keeps for itself.
const maxSharedBins = 12000

// Histogram counts how often bin(0) to bin(n-1) give each number below bins, on the current device.
// Other numbers are not counted. bin is called once for each index.
func Histogram(n, bins int, bin func(i int) int) *gpu.Array[int] {
	t := begin("algo.Histogram")
	defer t.End()
	t.NeedCount("n", n)
	t.NeedCount("bins", bins)
	t.NeedFunc("bin", bin == nil)
	counts := result[int](t, bins)
	t.Clear(core(counts))
	if bins > maxSharedBins {
		t.Launch(countInPlace, sweepBlocks(n, maxPartials), counts, n, bin)
	} else {
		t.LaunchShared(countInBlocks, countingBlocks(n), 4*(bins+1), counts, n, bin)
	}
	return counts
}

// countingBlocks returns the blocks of a sweep in which each counts in 32 bits.
func countingBlocks(n int) int { return sweepBlocks(n, max(1024, n>>31)) }

// countInBlocks counts in shared memory, where atomics are far quicker.
func countInBlocks(counts []int, n int, bin func(i int) int) {
	own := gpu.DynamicShared[uint32]() // with a last counter for the strays, which saves a branch
	for b := gpu.ThreadIdx().X; b < len(own); b += threads {
		own[b] = 0
	}
	gpu.SyncThreads()
	sweep(n, bin, func(b int) { gpu.AtomicAdd(&own[min(uint(b), uint(len(counts)))], 1) })
	gpu.SyncThreads()
	for b := gpu.ThreadIdx().X; b < len(counts); b += threads {
		if own[b] != 0 {
			gpu.AtomicAdd(&counts[b], int(own[b]))
		}
	}
}

func countInPlace(counts []int, n int, bin func(i int) int) {
	sweep(n, bin, func(b int) {
		if b >= 0 && b < len(counts) {
			gpu.AtomicAdd(&counts[b], 1)
		}
	})
}
