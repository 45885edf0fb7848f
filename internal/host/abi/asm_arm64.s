#include "textflag.h"
#include "stubs.h"

// forward and the stubs are entered with a call's arguments in registers and on the stack, and
// leave all of them alone. R26 is the closure register and R16 is scratch.

TEXT forward<>(SB), NOSPLIT|NOFRAME, $0-0
	MOVD 8(R26), R26
	MOVD (R26), R16
	JMP  (R16)

#define STUB(i) MOVD ·stubFuncs+(8*(i))(SB), R26; JMP forward<>(SB); PCALIGN $16

TEXT stubs<>(SB), NOSPLIT|NOFRAME, $0-0
	STUBS4096(0)

TEXT ·codeAddresses(SB), NOSPLIT, $0-16
	MOVD $forward<>(SB), R0
	MOVD R0, forward+0(FP)
	MOVD $stubs<>(SB), R0
	MOVD R0, stubs+8(FP)
	RET

TEXT ·Current(SB), NOSPLIT, $0-8
	MOVD g, R0
	MOVD R0, ret+0(FP)
	RET
