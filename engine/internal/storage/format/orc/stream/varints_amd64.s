#include "textflag.h"

// GATHER stores the word at the lowest of the starts in AX, and clears that. If there is none, the word is not used.
#define GATHER(at) \
	TZCNTQ AX, DX         \
	BLSRQ  AX, AX         \
	MOVQ   (SI)(DX*1), DX \
	MOVQ   DX, at(R8)

// func gatherWords(out *int64, n int, src *byte, before int) (count, read int)
TEXT ·gatherWords(SB), NOSPLIT, $0-48
	MOVQ out+0(FP), DI
	MOVQ src+16(FP), SI
	MOVQ before+24(FP), R10
	ADDQ SI, R10
	XORQ CX, CX             // the count
	XORQ R9, R9             // 1 if a value goes on from the last block

block:
	VMOVDQU   (SI), Y0
	VMOVDQU   32(SI), Y1
	VPMOVMSKB Y0, AX
	VPMOVMSKB Y1, BX
	SHLQ      $32, BX
	ORQ       AX, BX             // the bytes after which a value goes on
	LEAQ      (R9)(BX*2), AX
	NOTQ      AX                 // those at which one starts
	SHRQ      $63, BX
	MOVQ      BX, R9
	LEAQ      (DI)(CX*8), R8
	POPCNTQ   AX, BX
	ADDQ      BX, CX

eight:
	GATHER(0)
	GATHER(8)
	GATHER(16)
	GATHER(24)
	GATHER(32)
	GATHER(40)
	GATHER(48)
	GATHER(56)
	ADDQ  $64, R8
	TESTQ AX, AX
	JNZ   eight

	ADDQ $64, SI
	CMPQ CX, n+8(FP)
	JGE  done
	CMPQ SI, R10
	JCS  block

done:
	SUBQ src+16(FP), SI
	MOVQ CX, count+32(FP)
	MOVQ SI, read+40(FP)
	VZEROUPPER
	RET

#define BROADCAST(word, x, y) \
	MOVQ         word, AX \
	VMOVQ        AX, x    \
	VPBROADCASTQ x, y

// func compactWords(words *int64, n int) (all uint64)
TEXT ·compactWords(SB), NOSPLIT, $0-24
	MOVQ words+0(FP), DI
	MOVQ n+8(FP), CX
	BROADCAST($0x8080808080808080, X8, Y8)
	BROADCAST($0x8001800180018001, X9, Y9)   // the weights of two bytes
	BROADCAST($0x4000000140000001, X10, Y10) // and of two pairs of them
	BROADCAST($1, X11, Y11)
	VPXOR Y12, Y12, Y12
	VPXOR Y13, Y13, Y13                      // all the bits

four:
	VMOVDQU    (DI), Y0
	VPANDN     Y8, Y0, Y1       // the high bits of the bytes that end a value
	VPCMPEQQ   Y12, Y1, Y3
	VPSUBQ     Y11, Y1, Y2
	VPXOR      Y1, Y2, Y2       // the bits up to the first of those
	VPANDN     Y0, Y8, Y0
	VPAND      Y2, Y0, Y0
	VPMADDUBSW Y0, Y9, Y0
	VPMADDWD   Y10, Y0, Y0
	VPSRLQ     $32, Y0, Y1
	VPSLLQ     $28, Y1, Y1
	VPBLENDD   $0xaa, Y12, Y0, Y0
	VPOR       Y1, Y0, Y0
	VPOR       Y0, Y3, Y3
	VPOR       Y3, Y13, Y13
	VPAND      Y11, Y0, Y1      // the signs
	VPSUBQ     Y1, Y12, Y1
	VPSRLQ     $1, Y0, Y0
	VPXOR      Y1, Y0, Y0
	VMOVDQU    Y0, (DI)
	ADDQ       $32, DI
	SUBQ       $4, CX
	JGT        four

	VEXTRACTI128 $1, Y13, X0
	VPOR         X0, X13, X0
	VPSHUFD      $0xee, X0, X1
	VPOR         X1, X0, X0
	VMOVQ        X0, all+16(FP)
	VZEROUPPER
	RET
