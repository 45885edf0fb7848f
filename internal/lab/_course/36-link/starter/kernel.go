package main

import (
	"fmt"
	"gpu"
)

// source has the function distance, which returns the number of bits in which a and b differ.
const source = `
.version 7.0
.target sm_70
.address_size 64

.visible .func (.param .b32 result) distance(.param .b32 a, .param .b32 b)
{
	.reg .b32 %a, %b, %d;
	// TODO: load a and b, and count the bits that differ.
	mov.b32 %d, 0;
	st.param.b32 [result], %d;
	ret;
}`

// build links source with a Go kernel that calls distance.
func build(kernel any) (*gpu.Module, error) {
	link := gpu.NewLink()
	// TODO: a piece is missing.
	if err := link.AddKernel(kernel); err != nil {
		return nil, err
	}
	return link.Complete()
}

func distance(a, b int32) int32

func show(a, b int32) { fmt.Println(distance(a, b)) }

// main is yours to play with: gpurepl run kernel.go. The check does not call it.
func main() {
	module, err := build(show)
	if err != nil {
		fmt.Println(err)
		return
	}
	kernel, err := module.Kernel("show")
	if err != nil {
		panic(err)
	}
	gpu.Launch(kernel, gpu.Grid(1).Block(1), int32(0b1100), int32(0b1010))
}
