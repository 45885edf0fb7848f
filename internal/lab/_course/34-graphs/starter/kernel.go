package main

import (
	"fmt"
	"gpu"
)

// spread stores in dst the mean of each element's two neighbours in src. The rod is a ring.
func spread(dst, src []float32) {
	if i, n := gpu.GlobalIdx().X, len(src); i < n {
		dst[i] = (src[(i+n-1)%n] + src[(i+1)%n]) / 2
	}
}

// cool runs on the host. It spreads heat that many times.
func cool(heat *gpu.Array[float32], steps int) {
	all, spare := gpu.Cover(heat.Len()), gpu.Alloc[float32](heat.Len())
	// TODO: this is right, but the host sets up every launch.
	src, dst := heat, spare
	for range steps {
		gpu.Launch(spread, all, dst, src)
		src, dst = dst, src
	}
	if src != heat {
		gpu.Copy(heat, src)
	}
}

// main is yours to play with: gpurepl run kernel.go. The check does not call it.
func main() {
	heat := gpu.ToDevice([]float32{0, 0, 0, 0, 16, 0, 0, 0, 0})
	cool(heat, 3)
	fmt.Println(heat.ToHost())
}
