#include "go_asm.h"
#include "textflag.h"

#define GROUP(y) VMOVQ AX, X0; VPBROADCASTQ X0, y; INCQ AX

#define ADD(group, sum) VPCMPEQQ group, Y1, Y2; VPAND Y0, Y2, Y2; VPADDQ Y2, sum, sum

#define STORE(sum, offset) \
	VEXTRACTI128 $1, sum, X0   \
	VPADDQ       Y0, sum, Y0   \
	VPSHUFD      $0x4e, X0, X1 \
	VPADDQ       X1, X0, X0    \
	VMOVQ        X0, offset(DI)

// Y4 to Y7 have the four groups in each lane, and Y8 to Y11 their sums.
TEXT ·sumFour(SB), NOSPLIT, $0-41
	MOVQ  sums+0(FP), DI
	MOVQ  first+8(FP), AX
	MOVQ  groups+16(FP), R8
	MOVQ  words+24(FP), SI
	MOVQ  n+32(FP), CX
	GROUP(Y4)
	GROUP(Y5)
	GROUP(Y6)
	GROUP(Y7)
	VPXOR Y8, Y8, Y8
	VPXOR Y9, Y9, Y9
	VPXOR Y10, Y10, Y10
	VPXOR Y11, Y11, Y11
	XORL  BX, BX

	// Y12 has ones, Y13 what makes a small word positive, and Y14 collects the bits of that.
	MOVL $1, AX
	GROUP(Y12)
	VPSLLQ $const_SmallBits, Y12, Y13
	VPXOR Y14, Y14, Y14

loop:
	VMOVDQU   (SI)(BX*8), Y0
	VPMOVZXDQ (R8)(BX*4), Y1
	VPADDQ    Y13, Y0, Y2
	VPOR      Y2, Y14, Y14
	VPSLLQ    $const_CountBits, Y0, Y0
	VPOR      Y12, Y0, Y0
	ADD(Y4, Y8)
	ADD(Y5, Y9)
	ADD(Y6, Y10)
	ADD(Y7, Y11)
	ADDQ      $4, BX
	CMPQ      BX, CX
	JB        loop

	STORE(Y8, 0)
	STORE(Y9, 8)
	STORE(Y10, 16)
	STORE(Y11, 24)
	VPSRLQ $(const_SmallBits+1), Y14, Y14
	VPTEST Y14, Y14
	SETEQ  areSmall+40(FP)
	VZEROUPPER
	RET
