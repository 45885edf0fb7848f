#include "go_asm.h"
#include "funcdata.h"
#include "textflag.h"

// Native code has its words at R12, its pointers at R13 and its fuel in R15. It returns here with
// a Reason in R14, and may have changed every register but SP.

#define FRAME 752
#define GOROUTINE (const_fuelOffset+8)

TEXT ·Enter(SB), 0, $752-40
	NO_LOCAL_POINTERS
	MOVQ (TLS), AX
	MOVQ AX, GOROUTINE(SP)
	MOVQ c+0(FP), BP
	MOVQ BP, const_ContextOffset(SP)
	MOVQ Context_WordsEnd(BP), AX
	MOVQ AX, const_WordsEndOffset(SP)
	MOVQ AX, const_PureWordsEndOffset(SP)
	MOVQ $const_Fuel, R15
	MOVQ arg+24(FP), AX
	MOVQ code+8(FP), R14

resume:
	// The stack may have moved, so addresses in it are worked out afresh.
	MOVQ pointers+16(FP), R13
	MOVQ Context_PointerBytes(BP), DX
	ADDQ R13, DX
	MOVQ DX, const_PointersEndOffset(SP)
	ADDQ Context_Pointers(BP), R13
	MOVQ Context_Words(BP), R12
	CALL R14

	MOVQ c+0(FP), BP
	MOVQ R12, Context_Words(BP)
	SUBQ pointers+16(FP), R13
	MOVQ R13, Context_Pointers(BP)
	MOVQ R15, const_fuelOffset(SP)
	MOVQ Context_Stopped(BP), R13
	LEAQ FRAME(SP), BP
	PXOR X15, X15
	CMPQ R14, $const_HelperCall
	JHI  done
	MOVQ GOROUTINE(SP), R14
	JEQ  helper
	CMPB (R13), $0
	JNE  stopped
	MOVQ (DX), R12
	CALL R12
	MOVQ c+0(FP), R13
	MOVQ Context_Stopped(R13), R13
	CMPB (R13), $0
	JNE  stopped

returned:
	MOVQ c+0(FP), BP
	MOVQ const_fuelOffset(SP), R15
	MOVQ Context_Words(BP), R14
	MOVQ (R14), R14
	JMP  resume

helper:
	MOVQ (DX), R12
	CALL R12
	MOVQ c+0(FP), R13
	MOVQ Context_Stopped(R13), R13
	CMPB (R13), $0
	JEQ  returned
	MOVQ $0, const_fuelOffset(SP)
	JMP  returned

stopped:
	MOVQ $const_Failed, R14

done:
	MOVQ R14, ret+32(FP)
	RET

// The frame is that of Enter, and then the words and the pointers.
TEXT ·TryPure(SB), 0, $1520-17
	NO_LOCAL_POINTERS
	LEAQ  FRAME(SP), R12
	LEAQ  const_PureWords(R12), R13
	LEAQ  const_PurePointers(R13), AX
	MOVQ  $0, const_WordsEndOffset(SP)
	MOVQ  R13, const_PureWordsEndOffset(SP)
	MOVQ  AX, const_PointersEndOffset(SP)
	LEAQ  leave<>(SB), AX
	MOVQ  AX, (R12)
	MOVQ  $const_Fuel, R15
	MOVQ  arg+8(FP), AX
	MOVQ  code+0(FP), R14
	CALL  R14
	CMPQ  R14, $const_Returned
	SETEQ returned+16(FP)
	RET

TEXT callGo<>(SB), NOSPLIT|NOFRAME, $0-0
	MOVL $const_GoCall, R14
	RET

TEXT leave<>(SB), NOSPLIT|NOFRAME, $0-0
	MOVL $const_Returned, R14
	RET

TEXT ·exitAddresses(SB), NOSPLIT, $0-16
	LEAQ callGo<>(SB), AX
	MOVQ AX, callGo+0(FP)
	LEAQ leave<>(SB), AX
	MOVQ AX, leave+8(FP)
	RET
