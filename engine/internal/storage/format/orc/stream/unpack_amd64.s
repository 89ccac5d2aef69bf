#include "textflag.h"

// NEXT_GROUP leaves the next eight numbers in Y0.
#define NEXT_GROUP \
	VMOVDQU     (SI), X0               \
	VINSERTI128 $1, (SI)(BX*1), Y0, Y0 \
	VPSHUFB     Y1, Y0, Y0             \
	VPSLLVD     Y2, Y0, Y0             \
	VPSRLVD     Y3, Y0, Y0             \
	VPAND       Y4, Y0, Y6             \
	VPSUBD      Y6, Y5, Y6             \
	VPSRLVD     Y4, Y0, Y0             \
	VPXOR       Y6, Y0, Y0             \
	ADDQ        CX, SI

// func unpackGroups(out unsafe.Pointer, packed *byte, groups int, width uint, zigzag uint64, size uintptr, l *layout)
TEXT ·unpackGroups(SB), NOSPLIT, $0-56
	MOVQ out+0(FP), DI
	MOVQ packed+8(FP), SI
	MOVQ groups+16(FP), DX
	MOVQ width+24(FP), CX
	MOVQ zigzag+32(FP), R8
	MOVQ l+48(FP), AX

	VMOVDQU      (AX), Y1
	VMOVDQU      32(AX), Y2
	MOVL         $32, AX
	SUBL         CX, AX
	VMOVD        AX, X3
	VPBROADCASTD X3, Y3
	VMOVD        R8, X4
	VPBROADCASTD X4, Y4
	VPXOR        Y5, Y5, Y5
	MOVQ         CX, BX
	SHRQ         $1, BX
	CMPQ         size+40(FP), $8
	JEQ          wide

narrow:
	NEXT_GROUP
	VMOVDQU Y0, (DI)
	ADDQ    $32, DI
	DECQ    DX
	JNZ     narrow
	VZEROUPPER
	RET

wide:
	NEXT_GROUP
	VPMOVSXDQ    X0, Y6
	VEXTRACTI128 $1, Y0, X0
	VPMOVSXDQ    X0, Y0
	VMOVDQU      Y6, (DI)
	VMOVDQU      Y0, 32(DI)
	ADDQ         $64, DI
	DECQ         DX
	JNZ          wide
	VZEROUPPER
	RET
