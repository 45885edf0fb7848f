package main

import "gpu"

func fused(out, x, gain, bias []float32) {
	if i := gpu.GlobalIdx().X; i < len(out) {
		out[i] = max(0, x[i]*gain[i]+bias[i])
	}
}

// activate runs on the host. It makes out = max(0, x*gain + bias).
func activate(out, x, gain, bias *gpu.Array[float32]) {
	gpu.Launch(fused, gpu.Cover(x.Len()), out, x, gain, bias)
}
