#include "textflag.h"

// MATCH sets a bit of a register for each of 32 bytes that equals one in Y0 to Y3.
#define MATCH(from, into) \
	VMOVDQU   from, Y4   \
	VPCMPEQB  Y0, Y4, Y5 \
	VPCMPEQB  Y1, Y4, Y6 \
	VPCMPEQB  Y2, Y4, Y7 \
	VPCMPEQB  Y3, Y4, Y8 \
	VPOR      Y6, Y5, Y5 \
	VPOR      Y8, Y7, Y7 \
	VPOR      Y7, Y5, Y5 \
	VPMOVMSKB Y5, into

// func matchesAVX2(text string, first, second int, set Set) (low, high uint32)
TEXT ·matchesAVX2(SB), NOSPLIT, $0-48
	MOVQ         text_base+0(FP), SI
	MOVQ         first+16(FP), AX
	MOVQ         second+24(FP), BX
	LEAQ         set+32(FP), CX
	VPBROADCASTB 0(CX), Y0
	VPBROADCASTB 1(CX), Y1
	VPBROADCASTB 2(CX), Y2
	VPBROADCASTB 3(CX), Y3
	MATCH((SI)(AX*1), AX)
	MATCH((SI)(BX*1), BX)
	VZEROUPPER
	MOVL         AX, low+40(FP)
	MOVL         BX, high+44(FP)
	RET
