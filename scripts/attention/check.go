package main

import "github.com/gpurepl/gpurepl/stdlib/gpu"

func random(seed uint64, heads, length int) gpu.Tensor[half] {
	a := gpu.Alloc[half](heads * length * width)
	a.Random(seed, gpu.ToBFloat16(-2), gpu.ToBFloat16(2))
	return a.Reshape(heads, length, width)
}

// countWrong computes one element of every third row again.
func countWrong(out, q, k, v gpu.Tensor[half], causal bool) int {
	wrong := []int{0}
	gpu.For2(q.Dim(0), (q.Dim(1)+2)/3, func(head, third int) {
		i := 3 * third
		feature := (head + i) % width
		var want, weight float32
		for j := 0; j < k.Dim(1) && (j <= i || !causal); j++ {
			var score float32
			for d := range width {
				score += q.At(head, i, d).Float32() * k.At(head, j, d).Float32()
			}
			p := gpu.FastExp(score * gpu.FastRsqrt(width))
			want, weight = want+p*v.At(head, j, feature).Float32(), weight+p
		}
		if off := out.At(head, i, feature).Float32() - want/weight; !(max(off, -off) <= 0.015) {
			gpu.AtomicAdd(&wrong[0], 1)
		}
	})
	return wrong[0]
}
