package main

import (
	"fmt"
	"gpu"
)

// rms stores in out[row] the root mean square of that row of m. It runs with at least one warp for each row.
func rms(out, m []gpu.Float16, cols int) {
	row, lane := gpu.GlobalIdx().Y, gpu.LaneID()
	if row >= len(out) {
		return // the whole warp leaves together
	}
	// TODO: this overflows on large values, and loses small ones.
	var sum gpu.Float16
	for col := lane; col < cols; col += gpu.WarpSize {
		v := m[row*cols+col]
		sum = sum.Add(v.Mul(v))
	}
	for delta := gpu.WarpSize / 2; delta > 0; delta /= 2 {
		sum = sum.Add(gpu.ToFloat16(gpu.ShuffleDown(sum.Float32(), delta)))
	}
	if lane == 0 {
		mean := sum.Div(gpu.ToFloat16(float32(cols)))
		out[row] = gpu.ToFloat16(gpu.FastSqrt(mean.Float32()))
	}
}

// main is yours to play with: gpurepl run kernel.go. The check does not call it.
func main() {
	var m []gpu.Float16
	for _, v := range []float32{3, -3, 3, 300, -300, 300} {
		m = append(m, gpu.ToFloat16(v))
	}
	out := make([]gpu.Float16, 2)
	gpu.Launch(rms, gpu.Cover(gpu.WarpSize, len(out)).Block(gpu.WarpSize, 4), out, m, 3)
	fmt.Println(out)
}
