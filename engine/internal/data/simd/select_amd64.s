#include "textflag.h"

// In the loops that keep rows, DI is where they go, DX counts them, BX counts those seen up to CX,
// and R8 is the table for compressing.
#define BEGIN \
	MOVQ kept+0(FP), DI         \
	LEAQ ·compressing(SB), R8   \
	XORL DX, DX                 \
	XORL BX, BX

// KEEP stores those of eight rows whose bits are in the low byte of R9, and shifts that out.
#define KEEP(offset) \
	MOVBLZX   R9, AX                      \
	VPMOVZXBD (R8)(AX*8), Y0              \
	VPERMD    offset(SI)(BX*4), Y0, Y0    \
	VMOVDQU   Y0, (DI)(DX*4)              \
	POPCNTL   AX, AX                      \
	ADDQ      AX, DX                      \
	SHRL      $8, R9

TEXT ·selectFlags(SB), NOSPLIT, $0-48
	BEGIN
	MOVQ  rows+8(FP), SI
	MOVQ  flags+16(FP), R10
	MOVQ  n+24(FP), CX
	MOVL  flip+32(FP), R11
	VPXOR Y1, Y1, Y1

loop:
	VPCMPEQB  (R10)(BX*1), Y1, Y0
	VPMOVMSKB Y0, R9
	XORL      R11, R9
	JZ        next
	KEEP(0)
	KEEP(32)
	KEEP(64)
	KEEP(96)

next:
	ADDQ $32, BX
	CMPQ BX, CX
	JB   loop
	MOVQ DX, ret+40(FP)
	VZEROUPPER
	RET

// POSITIONS stores those of the eight positions from BX on whose bits are in AX, and moves on.
// Y7 has BX in each lane, and Y6 has 8.
#define POSITIONS \
	VPMOVZXBD (R8)(AX*8), Y0 \
	VPADDD    Y7, Y0, Y0     \
	VMOVDQU   Y0, (DI)(DX*4) \
	POPCNTL   AX, AX         \
	ADDQ      AX, DX         \
	VPADDD    Y6, Y7, Y7     \
	ADDQ      $8, BX

#define BEGIN_POSITIONS \
	BEGIN                \
	MOVL         $8, AX  \
	VMOVD        AX, X6  \
	VPBROADCASTD X6, Y6  \
	VPXOR        Y7, Y7, Y7

// A value is within the range if its distance from the least, unsigned, is at most the span.
TEXT ·between32(SB), NOSPLIT, $0-48
	BEGIN_POSITIONS
	MOVQ         values+8(FP), SI
	MOVQ         n+16(FP), CX
	VPBROADCASTQ least+24(FP), Y4
	VPBROADCASTD X4, Y4
	VPBROADCASTQ span+32(FP), Y5
	VPBROADCASTD X5, Y5

loop:
	VMOVDQU   (SI)(BX*4), Y0
	VPSUBD    Y4, Y0, Y0
	VPMINUD   Y5, Y0, Y1
	VPCMPEQD  Y1, Y0, Y0
	VMOVMSKPS Y0, AX
	POSITIONS
	CMPQ      BX, CX
	JB        loop
	MOVQ      DX, ret+40(FP)
	VZEROUPPER
	RET

// Words compare only as signed, so both sides have their top bit flipped.
TEXT ·between64(SB), NOSPLIT, $0-48
	BEGIN_POSITIONS
	MOVQ         values+8(FP), SI
	MOVQ         n+16(FP), CX
	MOVQ         least+24(FP), AX
	BTCQ         $63, AX
	VMOVQ        AX, X4
	VPBROADCASTQ X4, Y4
	MOVQ         span+32(FP), AX
	BTCQ         $63, AX
	VMOVQ        AX, X5
	VPBROADCASTQ X5, Y5

loop:
	VMOVDQU   (SI)(BX*8), Y0
	VMOVDQU   32(SI)(BX*8), Y1
	VPSUBQ    Y4, Y0, Y0
	VPSUBQ    Y4, Y1, Y1
	VPCMPGTQ  Y5, Y0, Y0
	VPCMPGTQ  Y5, Y1, Y1
	VMOVMSKPD Y0, AX
	VMOVMSKPD Y1, R9
	SHLL      $4, R9
	ORL       R9, AX
	XORL      $0xff, AX
	POSITIONS
	CMPQ      BX, CX
	JB        loop
	MOVQ      DX, ret+40(FP)
	VZEROUPPER
	RET

// TEST shifts one word's bit into AX. Gathering would be no faster than these loads.
#define TEST(offset) \
	MOVQ    offset(SI)(BX*8), R9 \
	SUBQ    R10, R9              \
	CMPQ    R9, R12              \
	CMOVQCC R12, R9              \
	SHRXQ   R14, R9, R13         \
	MOVQ    (R11)(R13*8), R13    \
	BTQ     R9, R13              \
	ADCL    AX, AX

TEXT ·members(SB), NOSPLIT, $0-56
	BEGIN_POSITIONS
	MOVQ words+8(FP), SI
	MOVQ n+16(FP), CX
	MOVQ least+24(FP), R10
	MOVQ set+32(FP), R11
	MOVQ outside+40(FP), R12
	MOVL $6, R14

loop:
	XORL AX, AX
	TEST(56)
	TEST(48)
	TEST(40)
	TEST(32)
	TEST(24)
	TEST(16)
	TEST(8)
	TEST(0)
	POSITIONS
	CMPQ BX, CX
	JB   loop
	MOVQ DX, ret+48(FP)
	VZEROUPPER
	RET

TEXT ·spread(SB), NOSPLIT, $0-32
	MOVQ out+0(FP), DI
	MOVQ values+8(FP), SI
	MOVQ set+16(FP), BX
	MOVQ n+24(FP), CX
	LEAQ ·expanding(SB), R8

loop:
	MOVBLZX   (BX), AX
	VPMOVSXBD (R8)(AX*8), Y0
	VPERMD    (SI), Y0, Y1
	VPSRAD    $31, Y0, Y0
	VPANDN    Y1, Y0, Y1
	VMOVDQU   Y1, (DI)
	POPCNTL   AX, AX
	LEAQ      (SI)(AX*4), SI
	INCQ      BX
	ADDQ      $32, DI
	SUBQ      $8, CX
	JNZ       loop
	VZEROUPPER
	RET
