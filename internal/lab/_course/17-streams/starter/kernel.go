package main

import (
	"fmt"
	"gpu"
)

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
	// TODO: this is right, but each launch waits for the one before.
	gpu.Launch(square, all, x, a)
	gpu.Launch(square, all, y, b)
	gpu.Launch(add, all, sum, x, y)
	gpu.Launch(add, all, twice, y, y)
}

// main is yours to play with: gpurepl run kernel.go. The check does not call it.
func main() {
	a, b := gpu.ToDevice([]float32{1, 2, 3}), gpu.ToDevice([]float32{4, 5, 6})
	sum, twice, x, y := a.Clone(), a.Clone(), a.Clone(), a.Clone()
	cook(sum, twice, x, y, a, b)
	fmt.Println(sum.ToHost(), twice.ToHost())
}
