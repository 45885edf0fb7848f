package main

import "gpu"

// source has the function distance, which returns the number of bits in which a and b differ.
const source = `
.version 7.0
.target sm_70
.address_size 64

.visible .func (.param .b32 result) distance(.param .b32 a, .param .b32 b)
{
	.reg .b32 %a, %b, %d;
	ld.param.b32 %a, [a];
	ld.param.b32 %b, [b];
	xor.b32 %d, %a, %b;
	popc.b32 %d, %d;
	st.param.b32 [result], %d;
	ret;
}`

// build links source with a Go kernel that calls distance.
func build(kernel any) (*gpu.Module, error) {
	link := gpu.NewLink()
	if err := link.AddPTX("distance.ptx", source); err != nil {
		return nil, err
	}
	if err := link.AddKernel(kernel); err != nil {
		return nil, err
	}
	return link.Complete()
}
