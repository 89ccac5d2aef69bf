#include "textflag.h"

// func matchesAVX2(text string, first, second int, c byte) (low, high uint32)
TEXT ·matchesAVX2(SB), NOSPLIT, $0-48
	MOVQ         text_base+0(FP), SI
	MOVQ         first+16(FP), AX
	MOVQ         second+24(FP), BX
	MOVBLZX      c+32(FP), CX
	VMOVD        CX, X0
	VPBROADCASTB X0, Y0
	VPCMPEQB     (SI)(AX*1), Y0, Y1
	VPCMPEQB     (SI)(BX*1), Y0, Y2
	VPMOVMSKB    Y1, AX
	VPMOVMSKB    Y2, BX
	VZEROUPPER
	MOVL         AX, low+40(FP)
	MOVL         BX, high+44(FP)
	RET
