#include "go_asm.h"
#include "textflag.h"

// SI reads and DI writes. R8 and R9 are where they must stop, R10 is the start of dst, and R11 the table of copies.
TEXT ·runWords(SB), NOSPLIT, $0-88
	MOVQ dst_base+0(FP), R10
	MOVQ dst_len+8(FP), R9
	LEAQ -const_overwrite(R10)(R9*1), R9
	MOVQ written+48(FP), DI
	ADDQ R10, DI
	MOVQ src_base+24(FP), SI
	MOVQ src_len+32(FP), R8
	LEAQ -const_overread(SI)(R8*1), R8
	ADDQ read+56(FP), SI
	MOVQ table+64(FP), R11
	JMP  check

	PCALIGN $32

literal:
	// CX is the literal's length, and R12 has a bit for each of its own. BX is where the copy starts.
	SHRL    $2, AX
	CMPL    AX, $7
	JAE     done
	LEAQ    2(SI), BX
	ADDQ    AX, BX
	LEAL    1(AX), CX
	MOVBLZX 2(SI)(AX*1), AX
	LEAL    (CX*8), R12

copy:
	// DX is the distance, and CX becomes the length of both.
	MOVWLZX 1(BX), DX
	ANDW    copyTag_mask(R11)(AX*8), DX
	ADDW    copyTag_base(R11)(AX*8), DX
	ADDL    copyTag_length(R11)(AX*8), CX
	MOVQ    DI, R13
	SUBQ    DX, R13
	LEAL    -8(DX), R14
	CMPL    R14, $const_nearby
	JA      done
	CMPQ    R13, R10
	JB      done

	// The word is its source's, under the literal.
	MOVQ  (R13), R13
	MOVQ  1(SI), R14
	XORQ  R13, R14
	BZHIQ R12, R14, R14
	XORQ  R14, R13
	CMPL  CX, $8
	JA    repeated
	MOVQ  R13, (DI)

advance:
	ANDL $3, AX
	LEAQ 1(BX), SI
	ADDQ AX, SI
	ADDQ CX, DI

check:
	CMPQ    SI, R8
	JGE     done
	CMPQ    DI, R9
	JGE     done
	MOVBLZX (SI), AX
	TESTL   $3, AX
	JZ      literal
	MOVQ    SI, BX
	XORL    CX, CX
	XORL    R12, R12
	JMP     copy

repeated:
	CMPL DX, $8
	JNE  done
	MOVQ R13, (DI)
	MOVQ R13, 8(DI)
	MOVQ R13, 16(DI)
	MOVQ R13, 24(DI)
	MOVQ R13, 32(DI)
	MOVQ R13, 40(DI)
	MOVQ R13, 48(DI)
	MOVQ R13, 56(DI)
	MOVQ R13, 64(DI)
	JMP  advance

done:
	SUBQ R10, DI
	SUBQ src_base+24(FP), SI
	MOVQ DI, nowWritten+72(FP)
	MOVQ SI, nowRead+80(FP)
	RET
