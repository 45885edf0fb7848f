package main

import "gpu"

func square(out, a []float32) {
	if i := gpu.GlobalIdx().X; i < len(out) {
		out[i] = a[i] * a[i]
	}
}

func add(out, a, b []float32) {
	if i := gpu.GlobalIdx().X; i < len(out) {
		out[i] = a[i] + b[i]
	}
}

// cook runs on the host. It makes x = a*a, y = b*b, sum = x+y and twice = y+y.
func cook(sum, twice, x, y, a, b *gpu.Array[float32]) {
	all := gpu.Cover(a.Len())
	top, bottom := gpu.NewStream(), gpu.NewStream()
	gpu.Launch(square, all.On(top), x, a)
	gpu.Launch(square, all.On(bottom), y, b)
	top.Wait(bottom.Record())
	gpu.Launch(add, all.On(top), sum, x, y)
	gpu.Launch(add, all.On(bottom), twice, y, y)
}
