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
	const second = 4 * threads
	all := gpu.GlobalDim().X
	whole := n / (8 * all) * (8 * all)
	// The condition names the last index, so that the compiler can drop the checks in value.
	for i := 2*second*gpu.BlockIdx().X + 4*gpu.ThreadIdx().X; i+second+3 < whole; i += 8 * all {
		gpu.Unroll(1)
		var values [8]T
		for j := range values {
			gpu.Unroll(0)
			values[j] = value(i + j/4*second + j%4)
		}
		for j := range values {
			gpu.Unroll(0)
			use(values[j])
		}
	}
	for i := whole + gpu.GlobalIdx().X; i < n; i += all {
		gpu.Unroll(1)
		use(value(i))
	}
}
