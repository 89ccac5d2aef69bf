#include "go_asm.h"
#include "textflag.h"

// SET_SIGN prepares for numbers whose sign is in the lowest bit, if a register holds 1.
#define SET_SIGN(zigzag) \
	VMOVD        zigzag, X4 \
	VPBROADCASTD X4, Y4     \
	VPXOR        Y5, Y5, Y5

// SET_LAYOUT prepares for groups that lie as AX says.
#define SET_LAYOUT \
	VMOVDQU      layout_bytes(AX), Y1  \
	VMOVDQU      layout_before(AX), Y2 \
	VPBROADCASTD layout_drop(AX), Y3   \
	MOVL         layout_half(AX), BX   \
	MOVL         layout_step(AX), CX

// NEXT_GROUP leaves the eight numbers at SI in Y0.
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

#define STORE_WIDE(at) \
	VPMOVSXDQ    X0, Y6     \
	VEXTRACTI128 $1, Y0, X0 \
	VPMOVSXDQ    X0, Y0     \
	VMOVDQU      Y6, at(DI) \
	VMOVDQU      Y0, (at+32)(DI)

// UNPACK stores at least DX numbers at DI, in R8 bytes each, and goes on at a label.
#define UNPACK(then) \
	CMPQ    R8, $8     \
	JEQ     wide       \
narrow:                \
	NEXT_GROUP         \
	VMOVDQU Y0, (DI)   \
	NEXT_GROUP         \
	VMOVDQU Y0, 32(DI) \
	ADDQ    $64, DI    \
	SUBQ    $16, DX    \
	JGT     narrow     \
	JMP     then       \
wide:                  \
	NEXT_GROUP         \
	STORE_WIDE(0)      \
	NEXT_GROUP         \
	STORE_WIDE(64)     \
	ADDQ    $128, DI   \
	SUBQ    $16, DX    \
	JGT     wide       \
	JMP     then

// func unpackGroups(out unsafe.Pointer, packed *byte, n int, zigzag uint64, size uintptr, l *layout)
TEXT ·unpackGroups(SB), NOSPLIT, $0-48
	MOVQ out+0(FP), DI
	MOVQ packed+8(FP), SI
	MOVQ n+16(FP), DX
	MOVQ zigzag+24(FP), BX
	MOVQ size+32(FP), R8
	MOVQ l+40(FP), AX
	SET_SIGN(BX)
	SET_LAYOUT
	UNPACK(done)

done:
	VZEROUPPER
	RET

// func decodeShapes(out unsafe.Pointer, src []byte, n int, zigzag uint64, size uintptr, of *[256]shape) (count, read int)
TEXT ·decodeShapes(SB), NOSPLIT, $0-80
	MOVQ src_base+8(FP), R9 // the next run
	MOVQ src_len+16(FP), R10
	ADDQ R9, R10            // the end of the bytes
	MOVQ zigzag+40(FP), BX
	MOVQ size+48(FP), R8
	MOVQ of+56(FP), R11
	XORQ R12, R12           // the count of values
	SET_SIGN(BX)

run:
	CMPQ    R12, n+32(FP)
	JGE     done
	MOVL    (R9), BX
	MOVBLZX BX, AX
	SHLQ    $5, AX
	ADDQ    R11, AX
	TESTL   BX, shape_forbidden(AX)
	JNZ     done

	MOVBLZX 1(R9), DX
	ANDB    shape_countMask(AX), DX
	ADDW    shape_count(AX), DX
	MOVBLZX shape_step(AX), CX
	IMULL   DX, CX
	ADDL    $7, CX
	SHRL    $3, CX
	MOVBLZX shape_fixed(AX), R13
	ADDQ    R9, R13
	ADDQ    CX, R13                 // the end of the run
	CMPQ    R13, R10
	JHI     done

	MOVBLZX shape_start(AX), SI
	ADDQ    R9, SI
	MOVQ    R13, R9
	MOVQ    R12, DI
	IMULQ   R8, DI
	ADDQ    out+0(FP), DI
	ADDQ    DX, R12
	MOVQ    shape_layout(AX), AX
	SET_LAYOUT
	UNPACK(run)

done:
	SUBQ src_base+8(FP), R9
	MOVQ R12, count+64(FP)
	MOVQ R9, read+72(FP)
	VZEROUPPER
	RET
