#include "go_asm.h"
#include "funcdata.h"
#include "textflag.h"
#include "stubs.h"

// forward and the stubs are entered with a call's arguments in registers and on the stack, and
// leave all of them alone. DX is the closure register and R12 is scratch.

TEXT forward<>(SB), NOSPLIT|NOFRAME, $0-0
	MOVQ  Func_reflect(DX), R12
	TESTQ R12, R12
	JNE   reflect
	JMP   ·callback(SB)

reflect:
	MOVQ R12, DX
	MOVQ (DX), R12
	JMP  R12

#define EACH_INT(INT) \
	INT(AX, 0); INT(BX, 1); INT(CX, 2); INT(DI, 3); INT(SI, 4); \
	INT(R8, 5); INT(R9, 6); INT(R10, 7); INT(R11, 8)

#define EACH_FLOAT(FLOAT) \
	FLOAT(X0, 0); FLOAT(X1, 1); FLOAT(X2, 2); FLOAT(X3, 3); FLOAT(X4, 4); \
	FLOAT(X5, 5); FLOAT(X6, 6); FLOAT(X7, 7); FLOAT(X8, 8); FLOAT(X9, 9); \
	FLOAT(X10, 10); FLOAT(X11, 11); FLOAT(X12, 12); FLOAT(X13, 13); FLOAT(X14, 14)

#define BANK 16
#define SAVE_INT(r, i) MOVQ r, (BANK+Bank_Ints+8*i)(SP)
#define SAVE_FLOAT(r, i) MOVSD r, (BANK+Bank_Floats+8*i)(SP)
#define LOAD_INT(r, i) MOVQ (BANK+Bank_Ints+8*i)(SP), r
#define LOAD_FLOAT(r, i) MOVSD (BANK+Bank_Floats+8*i)(SP), r

// The frame has room for the two arguments of called, and a Bank.
TEXT ·callback(SB), NOSPLIT, $208-0
	NO_LOCAL_POINTERS
	EACH_INT(SAVE_INT)
	MOVQ DX, AX
	LEAQ BANK(SP), BX
	MOVQ ·calledFunc(SB), DX
	MOVQ (DX), R12
	MOVQ Func_Callee(AX), CX
	CMPB Callee_hasFloats(CX), $0
	JNE  floats
	CALL R12
	EACH_INT(LOAD_INT)
	RET

floats:
	EACH_FLOAT(SAVE_FLOAT)
	CALL R12
	EACH_FLOAT(LOAD_FLOAT)
	EACH_INT(LOAD_INT)
	RET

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
