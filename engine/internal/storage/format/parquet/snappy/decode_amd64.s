#include "textflag.h"

// SI reads and DI writes. R8 and R9 are where they must stop, so that moves of 64 bytes stay
// inside the slices. R10 is the start of dst, R11 the table, and AX the tag at SI.
TEXT ·run(SB), NOSPLIT, $0-88
	MOVQ dst_base+0(FP), R10
	MOVQ dst_len+8(FP), R9
	LEAQ -64(R10)(R9*1), R9
	MOVQ written+48(FP), DI
	ADDQ R10, DI
	MOVQ src_base+24(FP), SI
	MOVQ src_len+32(FP), R8
	LEAQ -68(SI)(R8*1), R8
	ADDQ read+56(FP), SI
	MOVQ table+64(FP), R11
	MOVBQZX (SI), AX

loop:
	CMPQ SI, R8
	JGE  done
	CMPQ DI, R9
	JGE  done

	// CX is the length, and DX where a copy comes from.
	MOVL    (R11)(AX*8), CX
	MOVWLZX 1(SI), BX
	MOVWLZX 6(R11)(AX*8), DX
	ANDL    DX, BX
	MOVWLZX 4(R11)(AX*8), DX
	ADDL    DX, BX
	CMPL    CX, BX
	JA      done
	MOVQ    DI, DX
	SUBQ    BX, DX
	CMPQ    DX, R10
	JB      done

	// Load the next tag both as a literal and as a copy would place it, and choose without a branch.
	INCQ    SI
	MOVL    AX, R12
	SHRL    $2, R12
	ANDL    $3, AX
	MOVBLZX 1(SI)(R12*1), R13
	LEAQ    1(SI)(R12*1), R12
	LEAQ    (SI)(AX*1), BX
	MOVBLZX (SI)(AX*1), AX
	CMOVQEQ SI, DX
	CMOVQEQ R13, AX
	CMOVQEQ R12, BX
	MOVQ    BX, SI

	CMPL  CX, $16
	JA    long
	MOVOU (DX), X0
	MOVOU X0, (DI)
	ADDQ  CX, DI
	JMP   loop

long:
	MOVOU (DX), X0
	MOVOU 16(DX), X1
	MOVOU 32(DX), X2
	MOVOU 48(DX), X3
	MOVOU X0, (DI)
	MOVOU X1, 16(DI)
	MOVOU X2, 32(DI)
	MOVOU X3, 48(DI)
	ADDQ  CX, DI
	JMP   loop

done:
	SUBQ R10, DI
	SUBQ src_base+24(FP), SI
	MOVQ DI, nowWritten+72(FP)
	MOVQ SI, nowRead+80(FP)
	RET
