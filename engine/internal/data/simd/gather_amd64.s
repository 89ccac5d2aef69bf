#include "textflag.h"

DATA lanes<>+0(SB)/8, $0x0706050403020100
GLOBL lanes<>(SB), RODATA|NOPTR, $8

// Y7 has the last row that exists in each lane, and Y6 has the numbers 0 to 7.
#define BEGIN \
	MOVQ         dst+0(FP), DI    \
	MOVQ         src+8(FP), SI    \
	VMOVQ        last+16(FP), X7  \
	MOVQ         rows+24(FP), R8  \
	MOVQ         n+32(FP), CX     \
	VPBROADCASTD X7, Y7           \
	VPMOVZXBD    lanes<>(SB), Y6  \
	XORL         BX, BX

// CHECK stops if one of the next eight rows does not exist, and jumps if they follow one another.
#define CHECK \
	VMOVDQU      (R8)(BX*4), Y0 \
	VPMAXUD      Y7, Y0, Y1     \
	VPXOR        Y7, Y1, Y1     \
	VPTEST       Y1, Y1         \
	JNZ          done           \
	VPBROADCASTD X0, Y1         \
	VPADDD       Y6, Y1, Y1     \
	VPXOR        Y0, Y1, Y1     \
	VPTEST       Y1, Y1         \
	JZ           consecutive

#define ONE(MOVE, size, lane) \
	MOVL (4*lane)(R8)(BX*4), AX \
	MOVE (SI)(AX*size), AX      \
	MOVE AX, (size*lane)(DI)(BX*size)

#define EIGHT(MOVE, size) \
	ONE(MOVE, size, 0) \
	ONE(MOVE, size, 1) \
	ONE(MOVE, size, 2) \
	ONE(MOVE, size, 3) \
	ONE(MOVE, size, 4) \
	ONE(MOVE, size, 5) \
	ONE(MOVE, size, 6) \
	ONE(MOVE, size, 7)

#define NEXT \
	ADDQ $8, BX \
	CMPQ BX, CX \
	JB   loop   \
	JMP  done

#define END \
	MOVQ BX, ret+40(FP) \
	VZEROUPPER          \
	RET

TEXT ·gather1(SB), NOSPLIT, $0-48
	BEGIN

loop:
	CHECK
	EIGHT(MOVB, 1)
	NEXT

consecutive:
	MOVL (R8)(BX*4), AX
	MOVQ (SI)(AX*1), AX
	MOVQ AX, (DI)(BX*1)
	NEXT

done:
	END

TEXT ·gather4(SB), NOSPLIT, $0-48
	BEGIN

loop:
	CHECK
	EIGHT(MOVL, 4)
	NEXT

consecutive:
	MOVL    (R8)(BX*4), AX
	VMOVDQU (SI)(AX*4), Y0
	VMOVDQU Y0, (DI)(BX*4)
	NEXT

done:
	END

TEXT ·gather8(SB), NOSPLIT, $0-48
	BEGIN

loop:
	CHECK
	EIGHT(MOVQ, 8)
	NEXT

consecutive:
	MOVL    (R8)(BX*4), AX
	VMOVDQU (SI)(AX*8), Y0
	VMOVDQU 32(SI)(AX*8), Y1
	VMOVDQU Y0, (DI)(BX*8)
	VMOVDQU Y1, 32(DI)(BX*8)
	NEXT

done:
	END
