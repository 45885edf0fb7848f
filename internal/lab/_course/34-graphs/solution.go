package main

import "gpu"

// spread stores in dst the mean of each element's two neighbours in src. The rod is a ring.
func spread(dst, src []float32) {
	if i, n := gpu.GlobalIdx().X, len(src); i < n {
		dst[i] = (src[(i+n-1)%n] + src[(i+1)%n]) / 2
	}
}

// cool runs on the host. It spreads heat that many times.
func cool(heat *gpu.Array[float32], steps int) {
	all, spare := gpu.Cover(heat.Len()), gpu.Alloc[float32](heat.Len())
	twoSteps := gpu.Capture(func() {
		gpu.Launch(spread, all, spare, heat)
		gpu.Launch(spread, all, heat, spare)
	})
	defer twoSteps.Free()
	for range steps / 2 {
		twoSteps.Launch()
	}
	if steps%2 == 1 {
		gpu.Launch(spread, all, spare, heat)
		gpu.Copy(heat, spare)
	}
}
