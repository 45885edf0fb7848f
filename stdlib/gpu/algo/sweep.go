package algo

import "github.com/gpurepl/gpurepl/stdlib/gpu"

// A sweep visits n values in no particular order, with few enough blocks that what each does at its
// end costs little.

// sweepBlocks returns the blocks of a sweep: a thread for each value, up to a limit.
func sweepBlocks(n, limit int) int { return max(1, min(parts(n, threads), limit)) }

// sweep calls use(value(i)) for the calling thread's share of the indices below n.
func sweep[T any](n int, value func(i int) T, use func(T)) {
	// Four neighbours make one wide load. Memory is kept busy only if each thread has two of
	// those under way, so all eight values come before any use.
	first, all := gpu.GlobalIdx().X, gpu.GlobalDim().X
	done := 0
	for ; done+8*all <= n; done += 8 * all {
		gpu.Unroll(1)
		i := done + 8*threads*gpu.BlockIdx().X + 4*gpu.ThreadIdx().X
		var values [8]T
		for j := range values {
			gpu.Unroll(0)
			values[j] = value(i + j/4*4*threads + j%4)
		}
		for j := range values {
			gpu.Unroll(0)
			use(values[j])
		}
	}
	for i := done + first; i < n; i += all {
		gpu.Unroll(1)
		use(value(i))
	}
}
