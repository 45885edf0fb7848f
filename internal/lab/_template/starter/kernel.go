package main

import (
	"fmt"
	"gpu"
)

// square stores a[i] * a[i] in out[i]. It runs with at least one thread for each element.
func square(out, a []float32) {
	// TODO
}

// main is yours to play with: gpurepl run kernel.go. The check does not call it.
func main() {
	a := []float32{3, -1, 0.5}
	out := make([]float32, len(a))
	gpu.Launch(square, gpu.Cover(len(a)), out, a)
	fmt.Println(out)
}
