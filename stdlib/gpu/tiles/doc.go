// Package tiles lets a kernel multiply matrices on the tensor cores, in plain Go.
//
//	type (
//		left  = [128][64]gpu.BFloat16
//		right = [64][256]gpu.BFloat16
//	)
//
//	func product(c, a, b gpu.Tensor[gpu.BFloat16]) { // in blocks of 256 threads
//		row, col := 128*gpu.BlockIdx().X, 256*gpu.BlockIdx().Y
//		var sum tiles.Matrix[[128][256]float32]
//		for x, y := range tiles.Pairs(a.Dim(1), tiles.Across[left](a, row, 0), tiles.Down[right](b, 0, col)) {
//			tiles.MulAdd(&sum, x, y)
//		}
//		tiles.Store(c, &sum, row, col)
//	}
//
// A [Tile] is a piece of a tensor in shared memory, and a [Matrix] has sums in the threads' registers.
// An array type gives each its shape. Tensors hold gpu.Float16, gpu.BFloat16 or float32. What lies outside
// one is read as zeros and is not written.
//
// The block works as one: it has 128 or 256 threads along X, and all of them must make each call,
// with the same arguments.
package tiles

// The kernel compiler compiles this source like the user's own, for one of three forms of hardware.
// intrinsics.go has what it supplies.
