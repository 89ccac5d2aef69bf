#include "textflag.h"

// A group of eight values takes as many bytes as each has bits.
TEXT ·unpackGroups(SB), NOSPLIT, $0-40
	MOVQ out+0(FP), DI
	MOVQ packed+8(FP), SI
	MOVQ groups+16(FP), DX
	MOVQ width+24(FP), CX
	MOVQ layout+32(FP), AX

	VMOVDQU      (AX), Y1
	VMOVDQU      32(AX), Y2
	MOVL         $-1, AX
	BZHIL        CX, AX, AX
	VMOVD        AX, X3
	VPBROADCASTD X3, Y3
	MOVQ         CX, BX
	SHRQ         $1, BX

group:
	VMOVDQU     (SI), X0
	VINSERTI128 $1, (SI)(BX*1), Y0, Y0
	VPSHUFB     Y1, Y0, Y0
	VPSRLVD     Y2, Y0, Y0
	VPAND       Y3, Y0, Y0
	VMOVDQU     Y0, (DI)
	ADDQ        CX, SI
	ADDQ        $32, DI
	DECQ        DX
	JNZ         group

	VZEROUPPER
	RET
