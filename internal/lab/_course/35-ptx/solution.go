package main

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

	mov.u32 %block, %ctaid.x;
	mov.u32 %size, %ntid.x;
	mov.u32 %thread, %tid.x;
	mad.lo.u32 %i, %block, %size, %thread;
	setp.ge.u32 %done, %i, %n;
	@%done ret;

	mad.wide.u32 %x, %i, 4, %x;
	mad.wide.u32 %y, %i, 4, %y;
	ld.global.f32 %xi, [%x];
	ld.global.f32 %yi, [%y];
	fma.rn.f32 %yi, %a, %xi, %yi;
	st.global.f32 [%y], %yi;
	ret;
}`
