package main

import (
	"fmt"
	"gpu"
)

// source has the kernel saxpy, which runs with at least one thread for each of the n elements.
const source = `
.version 7.0
.target sm_70
.address_size 64

.visible .entry saxpy(.param .u64 y, .param .u64 x, .param .f32 a, .param .u32 n)
{
	.reg .pred %done;
	.reg .u32 %n, %i, %block, %size, %thread;
	.reg .u64 %x, %y;
	.reg .f32 %a, %xi, %yi;

	ld.param.u64 %y, [y];
	ld.param.u64 %x, [x];
	ld.param.f32 %a, [a];
	ld.param.u32 %n, [n];
	cvta.to.global.u64 %y, %y; // promise that these point into global memory
	cvta.to.global.u64 %x, %x;

	// TODO: work out i, leave if it is n or more, and update y[i].
	ret;
}`

// main is yours to play with: gpurepl run kernel.go. The check does not call it.
func main() {
	module, err := gpu.LoadPTX(source)
	if err != nil {
		panic(err)
	}
	saxpy, err := module.Kernel("saxpy")
	if err != nil {
		panic(err)
	}
	x, y := []float32{1, 2, 3}, []float32{10, 20, 30}
	gpu.Launch(saxpy, gpu.Grid(1).Block(4), y, x, float32(2), uint32(len(y)))
	fmt.Println(y)
}
