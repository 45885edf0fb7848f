#include "textflag.h"

// A frame pointer points at the caller's frame pointer, which the return address follows.
TEXT ·returnAddress(SB), NOSPLIT|NOFRAME, $0-8
	MOVQ (BP), AX
	MOVQ 8(AX), AX
	MOVQ AX, ret+0(FP)
	RET
