package main

import "gpu"

// rms stores in out[row] the root mean square of that row of m. It runs with at least one warp for each row.
func rms(out, m []gpu.Float16, cols int) {
	row, lane := gpu.GlobalIdx().Y, gpu.LaneID()
	if row >= len(out) {
		return // the whole warp leaves together
	}
	var sum float32
	for col := lane; col < cols; col += gpu.WarpSize {
		v := m[row*cols+col].Float32()
		sum += v * v
	}
	for delta := gpu.WarpSize / 2; delta > 0; delta /= 2 {
		sum += gpu.ShuffleDown(sum, delta)
	}
	if lane == 0 {
		out[row] = gpu.ToFloat16(gpu.FastSqrt(sum / float32(cols)))
	}
}
