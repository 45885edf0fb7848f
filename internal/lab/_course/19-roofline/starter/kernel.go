package main

import (
	"fmt"
	"gpu"
)

func multiply(out, a, b []float32) {
	if i := gpu.GlobalIdx().X; i < len(out) {
		out[i] = a[i] * b[i]
	}
}

func add(out, a, b []float32) {
	if i := gpu.GlobalIdx().X; i < len(out) {
		out[i] = a[i] + b[i]
	}
}

func rectify(out, a []float32) {
	if i := gpu.GlobalIdx().X; i < len(out) {
		out[i] = max(0, a[i])
	}
}

// activate runs on the host. It makes out = max(0, x*gain + bias).
func activate(out, x, gain, bias *gpu.Array[float32]) {
	// TODO: this is right, but half of its bytes are the temporary's.
	all, temporary := gpu.Cover(x.Len()), gpu.Alloc[float32](x.Len())
	gpu.Launch(multiply, all, temporary, x, gain)
	gpu.Launch(add, all, temporary, temporary, bias)
	gpu.Launch(rectify, all, out, temporary)
}

// main is yours to play with: gpurepl run kernel.go. The check does not call it.
func main() {
	const n = 1024
	x, gain, bias, out := gpu.Alloc[float32](n), gpu.Alloc[float32](n), gpu.Alloc[float32](n), gpu.Alloc[float32](n)
	x.Sequence(0, 1)
	gain.Fill(2)
	bias.Fill(-3)
	activate(out, x, gain, bias)
	fmt.Println(out)
}
