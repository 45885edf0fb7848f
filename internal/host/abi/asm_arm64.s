#include "go_asm.h"
#include "funcdata.h"
#include "textflag.h"
#include "stubs.h"

// forward and the stubs are entered with a call's arguments in registers and on the stack, and
// leave all of them alone. R26 is the closure register and R16 is scratch.

TEXT forward<>(SB), NOSPLIT|NOFRAME, $0-0
	MOVD Func_reflect(R26), R16
	CBNZ R16, reflect
	JMP  ·callback(SB)

reflect:
	MOVD R16, R26
	MOVD (R26), R16
	JMP  (R16)

#define EACH_PAIR(INTS, FLOATS) \
	INTS(R0, R1, 0); INTS(R2, R3, 2); INTS(R4, R5, 4); INTS(R6, R7, 6); \
	INTS(R8, R9, 8); INTS(R10, R11, 10); INTS(R12, R13, 12); INTS(R14, R15, 14); \
	FLOATS(F0, F1, 0); FLOATS(F2, F3, 2); FLOATS(F4, F5, 4); FLOATS(F6, F7, 6); \
	FLOATS(F8, F9, 8); FLOATS(F10, F11, 10); FLOATS(F12, F13, 12); FLOATS(F14, F15, 14)

#define BANK 24
#define SAVE_INTS(a, b, i) STP (a, b), (BANK+Bank_Ints+8*i)(RSP)
#define SAVE_FLOATS(a, b, i) FSTPD (a, b), (BANK+Bank_Floats+8*i)(RSP)
#define LOAD_INTS(a, b, i) LDP (BANK+Bank_Ints+8*i)(RSP), (a, b)
#define LOAD_FLOATS(a, b, i) FLDPD (BANK+Bank_Floats+8*i)(RSP), (a, b)

// The frame has room for the two arguments of called, and a Bank.
TEXT ·callback(SB), NOSPLIT, $272-0
	NO_LOCAL_POINTERS
	EACH_PAIR(SAVE_INTS, SAVE_FLOATS)
	MOVD R26, R0
	ADD  $BANK, RSP, R1
	MOVD ·calledFunc(SB), R26
	MOVD (R26), R16
	CALL (R16)
	EACH_PAIR(LOAD_INTS, LOAD_FLOATS)
	RET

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
