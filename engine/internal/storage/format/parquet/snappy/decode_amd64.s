#include "go_asm.h"
#include "textflag.h"

#define BYTES(value, y) MOVL $(value*0x01010101), AX; VMOVD AX, X0; VPBROADCASTD X0, y

DATA positions<>+0(SB)/8, $0x0706050403020100
DATA positions<>+8(SB)/8, $0x0f0e0d0c0b0a0908
GLOBL positions<>(SB), RODATA|NOPTR, $16

// By the kind of an element: which upper bits of its tag give its length, and what is added to them.
// A copy with four bytes of distance comes out as long, and so is rare.
DATA lengthBits<>+0(SB)/4, $0x003f073f
GLOBL lengthBits<>(SB), RODATA|NOPTR, $4
DATA lengthBase<>+0(SB)/4, $0x40010401
GLOBL lengthBase<>(SB), RODATA|NOPTR, $4

TEXT ·describe(SB), NOSPLIT, $0-24
	MOVQ t+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ n+16(FP), DX
	BYTES(1, Y15)
	BYTES(3, Y14)
	BYTES(7, Y13)
	VPBROADCASTD lengthBits<>(SB), Y12
	VPBROADCASTD lengthBase<>(SB), Y9
	BYTES(31, Y11)
	VPXOR Y10, Y10, Y10
	LEAQ  const_lookahead(DX), BX
	XORL  CX, CX

elements:
	// Y1 is the tags' kinds, and Y3 marks the literals. Y5 is the lengths, and Y6 the sizes.
	VMOVDQU  (SI)(CX*1), Y0
	VPAND    Y14, Y0, Y1
	VPCMPEQB Y10, Y1, Y3
	VPSRLW   $2, Y0, Y5
	VPSHUFB  Y1, Y12, Y2
	VPSHUFB  Y1, Y9, Y4
	VPAND    Y2, Y5, Y5
	VPADDB   Y4, Y5, Y5
	VPAND    Y3, Y5, Y6
	VPADDB   Y1, Y6, Y6
	VPADDB   Y15, Y6, Y6

	// Y7 and Y8 are the low and high bytes of the distances. A short copy has the high ones in its tag.
	VPANDN    1(SI)(CX*1), Y3, Y7
	VPANDN    2(SI)(CX*1), Y3, Y8
	VPCMPEQB  Y15, Y1, Y4
	VPSRLW    $5, Y0, Y0
	VPAND     Y13, Y0, Y0
	VPBLENDVB Y4, Y0, Y8, Y8

	// Y0 marks the elements that are not rare: neither long, nor a copy that overlaps its source.
	VPOR     Y3, Y8, Y0
	VPCMPEQB Y10, Y0, Y0
	VPSUBUSB Y7, Y5, Y1
	VPAND    Y1, Y0, Y0
	VPSUBUSB Y11, Y5, Y1
	VPOR     Y1, Y0, Y0
	VPCMPEQB Y10, Y0, Y0

	VPAND        Y0, Y6, Y6
	VPAND        Y0, Y5, Y5
	VMOVDQU      Y6, tables_size(DI)(CX*1)
	VMOVDQU      Y5, tables_length(DI)(CX*1)
	VPUNPCKLBW   Y8, Y7, Y0
	VPUNPCKHBW   Y8, Y7, Y1
	VMOVDQU      X0, tables_distance(DI)(CX*2)
	VMOVDQU      X1, (tables_distance+16)(DI)(CX*2)
	VEXTRACTI128 $1, Y0, (tables_distance+32)(DI)(CX*2)
	VEXTRACTI128 $1, Y1, (tables_distance+48)(DI)(CX*2)
	ADDQ         $32, CX
	CMPQ         CX, BX
	JB           elements

	VBROADCASTI128 positions<>(SB), Y15
	BYTES(0x70, Y14)
	BYTES(16, Y13)
	XORL           CX, CX

pairs:
	// The next element starts within 48 bytes of a lane. Adding 0x70 has a shuffle give zero outside its own 16.
	VMOVDQU  tables_size(DI)(CX*1), Y0
	VMOVDQU  (tables_size+16)(DI)(CX*1), Y1
	VMOVDQU  (tables_size+32)(DI)(CX*1), Y2
	VPADDB   Y15, Y0, Y3
	VPADDUSB Y14, Y3, Y4
	VPSHUFB  Y4, Y0, Y5
	VPSUBB   Y13, Y3, Y3
	VPADDUSB Y14, Y3, Y4
	VPSHUFB  Y4, Y1, Y1
	VPSUBB   Y13, Y3, Y3
	VPSHUFB  Y3, Y2, Y2
	VPADDB   Y5, Y0, Y0
	VPADDB   Y2, Y1, Y1
	VPADDB   Y1, Y0, Y0
	VMOVDQU  Y0, tables_pair(DI)(CX*1)
	ADDQ     $32, CX
	CMPQ     CX, DX
	JB       pairs

	VZEROUPPER
	RET

// LOCATE puts in DX the source of the element whose literal would be at the given address, and in CX its length.
#define LOCATE(at) \
	MOVWLZX tables_distance(R13)(at*2), AX \
	MOVBLZX tables_length(R11)(at*1), CX   \
	NEGQ    AX                             \
	LEAQ    (DI)(AX*1), DX

#define COPY(at) \
	CMOVQEQ at, DX   \
	VMOVDQU (DX), Y0 \
	VMOVDQU Y0, (DI) \
	ADDQ    CX, DI

// NEXT puts the second element of a pair in R12, and the size of both in R14.
#define NEXT \
	MOVBLZX tables_pair(R11)(BX*1), R14 \
	MOVBLZX tables_size(R11)(BX*1), R12 \
	TESTL   R14, R14                    \
	JZ      long                        \
	ADDQ    BX, R12

// BX points just past the next tag, and DI to the output. R8 and R9 are where they must stop, and R10 is the start
// of dst. R11 and R13 are the tables, moved so that BX indexes those of bytes and that of distances.
TEXT ·run(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), R10
	MOVQ dst_len+8(FP), R9
	LEAQ -const_overwrite(R10)(R9*1), R9
	MOVQ written+24(FP), DI
	ADDQ R10, DI
	MOVQ src+40(FP), SI
	INCQ SI
	MOVQ t+32(FP), R11
	SUBQ SI, R11
	MOVQ R11, R13
	SUBQ SI, R13
	MOVQ at+48(FP), BX
	ADDQ SI, BX
	MOVQ n+56(FP), R8
	ADDQ SI, R8

choose:
	// Far from both ends of dst, nothing in a window can reach outside it.
	LEAQ 0x10000(R10), AX
	CMPQ DI, AX
	JB   check
	LEAQ (16*const_window)(DI), AX
	CMPQ AX, R9
	JGE  check
	JMP  next

	PCALIGN $32

unchecked:
	NEXT
	LOCATE(BX)
	COPY(BX)
	LOCATE(R12)
	COPY(R12)
	ADDQ R14, BX

next:
	CMPQ BX, R8
	JLT  unchecked
	JMP  done

checked:
	NEXT
	LOCATE(BX)
	CMPQ  DX, R10
	JB    done
	TESTL AX, AX
	COPY(BX)
	LOCATE(R12)
	CMPQ  DX, R10
	JB    half
	TESTL AX, AX
	COPY(R12)
	ADDQ  R14, BX

check:
	CMPQ DI, R9
	JGE  done
	CMPQ BX, R8
	JLT  checked
	JMP  done

	// Of the rare elements, this takes literals of up to 60 bytes, and copies that do not overlap their source.
long:
	MOVBLZX -1(BX), AX
	MOVL    AX, CX
	SHRL    $2, CX
	INCL    CX
	MOVQ    BX, DX
	LEAQ    1(BX)(CX*1), R12
	ANDL    $3, AX
	JNZ     longCopy
	CMPL    CX, $60
	JLE     move
	JMP     done

longCopy:
	CMPL    AX, $2
	JNE     done
	MOVWLZX (BX), AX
	CMPL    AX, CX
	JB      done
	MOVQ    DI, DX
	SUBQ    AX, DX
	CMPQ    DX, R10
	JB      done
	LEAQ    3(BX), R12

move:
	VMOVDQU (DX), Y0
	VMOVDQU 32(DX), Y1
	VMOVDQU Y0, (DI)
	VMOVDQU Y1, 32(DI)
	ADDQ    CX, DI
	MOVQ    R12, BX
	JMP     choose

half:
	MOVQ R12, BX

done:
	SUBQ R10, DI
	SUBQ SI, BX
	MOVQ DI, nowWritten+64(FP)
	MOVQ BX, nowAt+72(FP)
	VZEROUPPER
	RET
