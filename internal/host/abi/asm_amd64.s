#include "textflag.h"
#include "stubs.h"

// forward and the stubs are entered with a call's arguments in registers and on the stack, and
// leave all of them alone. DX is the closure register and R12 is scratch.

TEXT forward<>(SB), NOSPLIT|NOFRAME, $0-0
	MOVQ 8(DX), DX
	MOVQ (DX), R12
	JMP  R12

#define STUB(i) MOVQ ·stubFuncs+(8*(i))(SB), DX; JMP forward<>(SB); PCALIGN $16

TEXT stubs<>(SB), NOSPLIT|NOFRAME, $0-0
	STUBS4096(0)

TEXT ·codeAddresses(SB), NOSPLIT, $0-16
	LEAQ forward<>(SB), AX
	MOVQ AX, forward+0(FP)
	LEAQ stubs<>(SB), AX
	MOVQ AX, stubs+8(FP)
	RET

TEXT ·Current(SB), NOSPLIT, $0-8
	MOVQ (TLS), AX
	MOVQ AX, ret+0(FP)
	RET
