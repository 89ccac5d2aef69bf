#include "textflag.h"

// Each register holds one word of eight lanes. Y0 to Y3 are the state of the first eight lanes and Y4 to Y7 that of
// the others, so that the two halves fill each other's waits. Y15 is all ones.
// SI points at the block, and DX at the constants of the next four steps.

#define F(b, c, d, t) VPXOR c, d, t; VPAND b, t, t; VPXOR d, t, t
#define G(b, c, d, t) VPXOR b, c, t; VPAND d, t, t; VPXOR c, t, t
#define H(b, c, d, t) VPXOR c, d, t; VPXOR b, t, t
#define I(b, c, d, t) VPXOR Y15, d, t; VPOR b, t, t; VPXOR c, t, t

// a = b + rotate(a + word + constant + mix(b, c, d)), where Y14 is the constant.
#define HALF(mix, a, b, c, d, word, shift) \
	VPADDD word, a, a;         \
	VPADDD Y14, a, a;          \
	mix(b, c, d, Y8);          \
	VPADDD Y8, a, a;           \
	VPSLLD $shift, a, Y8;      \
	VPSRLD $(32-shift), a, a;  \
	VPOR   Y8, a, a;           \
	VPADDD b, a, a

#define STEP(mix, a, b, c, d, e, f, g, h, constant, word, shift) \
	VPBROADCASTD (4*constant)(DX), Y14;           \
	HALF(mix, a, b, c, d, (64*word)(SI), shift);  \
	HALF(mix, e, f, g, h, (64*word+32)(SI), shift)

#define FOUR(mix, w0, w1, w2, w3, s0, s1, s2, s3) \
	STEP(mix, Y0, Y1, Y2, Y3, Y4, Y5, Y6, Y7, 0, w0, s0); \
	STEP(mix, Y3, Y0, Y1, Y2, Y7, Y4, Y5, Y6, 1, w1, s1); \
	STEP(mix, Y2, Y3, Y0, Y1, Y6, Y7, Y4, Y5, 2, w2, s2); \
	STEP(mix, Y1, Y2, Y3, Y0, Y5, Y6, Y7, Y4, 3, w3, s3); \
	ADDQ $16, DX

#define ADD_TO_STATE(r, offset) VPADDD offset(DI), r, r; VMOVDQU r, offset(DI)

// func md5Compress(state *[4]laneWords, block *[16]laneWords, constants *[64]uint32)
TEXT ·md5Compress(SB), NOSPLIT, $0-24
	MOVQ     state+0(FP), DI
	MOVQ     block+8(FP), SI
	MOVQ     constants+16(FP), DX
	VPCMPEQD Y15, Y15, Y15
	VMOVDQU  0(DI), Y0
	VMOVDQU  32(DI), Y4
	VMOVDQU  64(DI), Y1
	VMOVDQU  96(DI), Y5
	VMOVDQU  128(DI), Y2
	VMOVDQU  160(DI), Y6
	VMOVDQU  192(DI), Y3
	VMOVDQU  224(DI), Y7

	FOUR(F, 0, 1, 2, 3, 7, 12, 17, 22)
	FOUR(F, 4, 5, 6, 7, 7, 12, 17, 22)
	FOUR(F, 8, 9, 10, 11, 7, 12, 17, 22)
	FOUR(F, 12, 13, 14, 15, 7, 12, 17, 22)

	FOUR(G, 1, 6, 11, 0, 5, 9, 14, 20)
	FOUR(G, 5, 10, 15, 4, 5, 9, 14, 20)
	FOUR(G, 9, 14, 3, 8, 5, 9, 14, 20)
	FOUR(G, 13, 2, 7, 12, 5, 9, 14, 20)

	FOUR(H, 5, 8, 11, 14, 4, 11, 16, 23)
	FOUR(H, 1, 4, 7, 10, 4, 11, 16, 23)
	FOUR(H, 13, 0, 3, 6, 4, 11, 16, 23)
	FOUR(H, 9, 12, 15, 2, 4, 11, 16, 23)

	FOUR(I, 0, 7, 14, 5, 6, 10, 15, 21)
	FOUR(I, 12, 3, 10, 1, 6, 10, 15, 21)
	FOUR(I, 8, 15, 6, 13, 6, 10, 15, 21)
	FOUR(I, 4, 11, 2, 9, 6, 10, 15, 21)

	ADD_TO_STATE(Y0, 0)
	ADD_TO_STATE(Y4, 32)
	ADD_TO_STATE(Y1, 64)
	ADD_TO_STATE(Y5, 96)
	ADD_TO_STATE(Y2, 128)
	ADD_TO_STATE(Y6, 160)
	ADD_TO_STATE(Y3, 192)
	ADD_TO_STATE(Y7, 224)
	VZEROUPPER
	RET

// func md5Transpose(block *[16]laneWords, first *byte, stride int)
//
// Each turn moves four words of eight lanes. A register takes lane n in its low half and lane n+4 in its high one,
// and the halves are then transposed as two squares of four by four.
TEXT ·md5Transpose(SB), NOSPLIT, $0-24
	MOVQ block+0(FP), DI
	MOVQ first+8(FP), SI
	MOVQ stride+16(FP), DX
	LEAQ (DX)(DX*2), BX
	MOVQ $2, R8

half:
	MOVQ $4, R9

square:
	LEAQ        (SI)(DX*4), AX
	VMOVDQU     (SI), X0
	VMOVDQU     (SI)(DX*1), X1
	VMOVDQU     (SI)(DX*2), X2
	VMOVDQU     (SI)(BX*1), X3
	VINSERTI128 $1, (AX), Y0, Y0
	VINSERTI128 $1, (AX)(DX*1), Y1, Y1
	VINSERTI128 $1, (AX)(DX*2), Y2, Y2
	VINSERTI128 $1, (AX)(BX*1), Y3, Y3
	VPUNPCKLDQ  Y1, Y0, Y4
	VPUNPCKHDQ  Y1, Y0, Y5
	VPUNPCKLDQ  Y3, Y2, Y6
	VPUNPCKHDQ  Y3, Y2, Y7
	VPUNPCKLQDQ Y6, Y4, Y0
	VPUNPCKHQDQ Y6, Y4, Y1
	VPUNPCKLQDQ Y7, Y5, Y2
	VPUNPCKHQDQ Y7, Y5, Y3
	VMOVDQU     Y0, 0(DI)
	VMOVDQU     Y1, 64(DI)
	VMOVDQU     Y2, 128(DI)
	VMOVDQU     Y3, 192(DI)
	ADDQ        $16, SI
	ADDQ        $256, DI
	DECQ        R9
	JNZ         square

	LEAQ -64(SI)(DX*8), SI
	SUBQ $(1024-32), DI
	DECQ R8
	JNZ  half
	VZEROUPPER
	RET
