#include "go_asm.h"
#include "funcdata.h"
#include "textflag.h"

// Native code has its words at R23, its pointers at R24 and its fuel in R25. It returns here with
// a Reason in R16, and leaves R18, g, R29, R30 and RSP alone.

// The argument area starts after the saved link register.
#define LOCAL(offset) (8+offset)(RSP)
#define FRAME 816

TEXT ·Enter(SB), 0, $816-40
	NO_LOCAL_POINTERS
	MOVD c+0(FP), R19
	MOVD R19, LOCAL(const_ContextOffset)
	MOVD Context_WordsEnd(R19), R0
	MOVD R0, LOCAL(const_WordsEndOffset)
	MOVD R0, LOCAL(const_PureWordsEndOffset)
	MOVD $const_Fuel, R25
	MOVD arg+24(FP), R0
	MOVD code+8(FP), R16

resume:
	// The stack may have moved, so addresses in it are worked out afresh.
	MOVD pointers+16(FP), R24
	MOVD Context_PointerBytes(R19), R20
	ADD  R24, R20
	MOVD R20, LOCAL(const_PointersEndOffset)
	MOVD Context_Pointers(R19), R20
	ADD  R20, R24
	MOVD Context_Words(R19), R23
	CALL (R16)

	MOVD  c+0(FP), R19
	MOVD  R23, Context_Words(R19)
	MOVD  pointers+16(FP), R20
	SUB   R20, R24
	MOVD  R24, Context_Pointers(R19)
	MOVD  R25, LOCAL(const_fuelOffset)
	CMP   $const_HelperCall, R16
	BHI   done
	BEQ   helper
	MOVD  Context_Stopped(R19), R20
	MOVBU (R20), R20
	CBNZ  R20, stopped
	MOVD  (R26), R16
	CALL  (R16)
	MOVD  c+0(FP), R19
	MOVD  Context_Stopped(R19), R20
	MOVBU (R20), R20
	CBNZ  R20, stopped

returned:
	MOVD c+0(FP), R19
	MOVD LOCAL(const_fuelOffset), R25
	MOVD Context_Words(R19), R16
	MOVD (R16), R16
	JMP  resume

helper:
	MOVD  (R26), R16
	CALL  (R16)
	MOVD  c+0(FP), R19
	MOVD  Context_Stopped(R19), R20
	MOVBU (R20), R20
	CBZ   R20, returned
	MOVD  ZR, LOCAL(const_fuelOffset)
	JMP   returned

stopped:
	MOVD $const_Failed, R16

done:
	MOVD R16, ret+32(FP)
	RET

// The frame is that of Enter, and then the words and the pointers.
TEXT ·TryPure(SB), 0, $1584-17
	NO_LOCAL_POINTERS
	ADD  $(8+FRAME), RSP, R23
	ADD  $const_PureWords, R23, R24
	ADD  $const_PurePointers, R24, R0
	MOVD ZR, LOCAL(const_WordsEndOffset)
	MOVD R24, LOCAL(const_PureWordsEndOffset)
	MOVD R0, LOCAL(const_PointersEndOffset)
	MOVD $leave<>(SB), R0
	MOVD R0, (R23)
	MOVD $const_Fuel, R25
	MOVD arg+8(FP), R0
	MOVD code+0(FP), R16
	CALL (R16)
	CMP  $const_Returned, R16
	CSET EQ, R0
	MOVB R0, returned+16(FP)
	RET

TEXT callGo<>(SB), NOSPLIT|NOFRAME, $0-0
	MOVD $const_GoCall, R16
	RET

TEXT leave<>(SB), NOSPLIT|NOFRAME, $0-0
	MOVD $const_Returned, R16
	RET

TEXT ·exitAddresses(SB), NOSPLIT, $0-16
	MOVD $callGo<>(SB), R0
	MOVD R0, callGo+0(FP)
	MOVD $leave<>(SB), R0
	MOVD R0, leave+8(FP)
	RET
