package algo

import (
	"math/bits"

	"github.com/gpurepl/gpurepl/stdlib/gpu"
)

// WarpScan returns the v of lanes 0 up to the caller's own, combined in that order by op, which
// must be associative. It works in kernels, where all lanes of the warp must call it.
func WarpScan[T any](v T, op func(a, b T) T) T { return scanLanes(v, lanes, op) }

// WarpReduce returns the v of all lanes, combined in their order by op, which must be associative.
// It works in kernels, where all lanes of the warp must call it.
func WarpReduce[T any](v T, op func(a, b T) T) T {
	last := bits.Len32(gpu.Ballot(true)) - 1
	return gpu.Shuffle(WarpScan(v, op), last)
}

// BlockScan returns the v of threads 0 up to the caller's own, combined in that order by op, which
// must be associative. It works in kernels, where all threads of the block must call it.
func BlockScan[T any](v T, op func(a, b T) T) T {
	v = WarpScan(v, op)
	before := scanWarps(v, op)
	if warp := threadNumber() / lanes; warp > 0 {
		return op(before[warp], v)
	}
	return v
}

// BlockReduce returns the v of all threads, combined in their order by op, which must be associative.
// It works in kernels, where all threads of the block must call it.
func BlockReduce[T any](v T, op func(a, b T) T) T {
	return scanWarps(WarpScan(v, op), op)[parts(blockSize(), lanes)]
}

func threadNumber() int {
	thread, size := gpu.ThreadIdx(), gpu.BlockDim()
	return (thread.Z*size.Y+thread.Y)*size.X + thread.X
}

func blockSize() int {
	size := gpu.BlockDim()
	return size.X * size.Y * size.Z
}

// scanLanes is WarpScan where only the first count lanes have a value.
func scanLanes[T any](v T, count int, op func(a, b T) T) T {
	lane := gpu.LaneID()
	for distance := 1; distance < count; distance *= 2 {
		gpu.Unroll(0)
		if earlier := gpu.ShuffleUp(v, distance); lane >= distance && lane < count {
			v = op(earlier, v)
		}
	}
	return v
}

// scanWarps combines the v of each warp's last lane. Element w of the result has those of the warps
// before w. Until its next call a thread may read its own warp's element, and the one past the last warp.
func scanWarps[T any](v T, op func(a, b T) T) *[lanes + 1]T {
	before := gpu.Shared[[lanes + 1]T]()
	thread, count := threadNumber(), parts(blockSize(), lanes)
	gpu.SyncWarp() // the warp may still be reading the last call's result
	if thread%lanes == lanes-1 || thread == blockSize()-1 {
		before[thread/lanes] = v
	}
	gpu.SyncThreads()
	if thread < lanes {
		v = scanLanes(before[min(thread, count-1)], count, op)
		gpu.SyncWarp()
		if thread < count {
			before[thread+1] = v
		}
	}
	gpu.SyncThreads()
	return before
}
