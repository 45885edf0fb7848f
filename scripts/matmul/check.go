package main

import "github.com/gpurepl/gpurepl/stdlib/gpu"

func random(seed uint64, n int) gpu.Tensor[half] {
	a := gpu.Alloc[half](n * n)
	a.Random(seed, gpu.ToBFloat16(-1), gpu.ToBFloat16(1))
	return a.Reshape(n, n)
}

// countWrong computes one element in 17 again.
func countWrong(out, x, w gpu.Tensor[half], bias *gpu.Array[float32]) int {
	wrong := []int{0}
	gpu.For(out.Len()/17, func(sample int) {
		i, j := 17*sample/out.Dim(1), 17*sample%out.Dim(1)
		want := bias.At(j)
		for k := range x.Dim(1) {
			want += x.At(i, k).Float32() * w.At(k, j).Float32()
		}
		want = max(want, 0)
		if off := out.At(i, j).Float32() - want; !(max(off, -off) <= 0.01+want/256) {
			gpu.AtomicAdd(&wrong[0], 1)
		}
	})
	return wrong[0]
}
