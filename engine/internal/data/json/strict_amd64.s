#include "go_asm.h"
#include "textflag.h"

// A byte is special if it is a quote, a backslash or a control character. Those of a block of 64 are found at once,
// and then taken in turn. So the search for the end of a string does not wait for the strings before it.

#define TEXT_AT  (SI)(AX*1) // the text, and the position in it
#define CHAR     BX         // the byte there
#define BLOCK    R9         // where the block in hand starts
#define SPECIALS R15        // a bit for each of its special bytes that is not taken yet
#define DEPTH    DX
#define TAPE     R8
#define TOKEN    DI         // the next to be filled
#define TOKENS   R14        // how many are filled
#define OPEN     R10        // the token of the innermost array or object that is not closed
#define CLOSER   R13        // the bracket that will close it
#define KEY      R11        // the span of the value's key
#define SPAN     R12        // of the value or key in hand: only its start, until its end is found

DATA marks<>+0(SB)/5, $"\"\\\x1f0\x09"
GLOBL marks<>(SB), RODATA|NOPTR, $5

#define QUOTES      Y0
#define BACKSLASHES Y1
#define LASTCONTROL Y2
#define ZEROS       Y3
#define NINES       Y4

// FINDSPECIALS sets a bit of a register for each special one of 32 bytes.
#define FINDSPECIALS(from, into) \
	VMOVDQU   from, Y5            \
	VPCMPEQB  QUOTES, Y5, Y6      \
	VPCMPEQB  BACKSLASHES, Y5, Y7 \
	VPMINUB   LASTCONTROL, Y5, Y8 \
	VPOR      Y7, Y6, Y6          \
	VPCMPEQB  Y8, Y5, Y8          \
	VPOR      Y8, Y6, Y6          \
	VPMOVMSKB Y6, into

// TAKE moves to the next special byte. If the block has none left, it goes to the REFILL that leads back to it.
#define TAKE(take, refill) \
take:                             \
	TZCNTQ SPECIALS, CX       \
	JCS    refill             \
	BLSRQ  SPECIALS, SPECIALS \
	LEAQ   (BLOCK)(CX*1), AX

#define REFILL(take, refill) \
refill:                                           \
	ADDQ $64, BLOCK                           \
	FINDSPECIALS((SI)(BLOCK*1), SPECIALS)     \
	FINDSPECIALS(32(SI)(BLOCK*1), CX)         \
	SHLQ $32, CX                              \
	ORQ  CX, SPECIALS                         \
	JMP  take

// BLANK passes over CHAR and goes back to again, or declines if that is not white space.
#define BLANK(again, take, refill) \
	INCQ AX          \
	CMPL CHAR, $' '  \
	JEQ  again       \
	JHI  decline     \
	MOVL $0x2600, CX \ // a bit each for \r, \n and \t
	BTL  CHAR, CX    \
	JCC  decline     \
	TAKE(take, refill) \
	INCQ AX          \
	JMP  again       \
	REFILL(take, refill)

// ENDSPAN ends SPAN at the position.
#define ENDSPAN \
	MOVQ AX, CX   \
	SHLQ $32, CX  \
	ORQ  CX, SPAN

// STRING reads from an opening quote to past the closing one.
#define STRING(opening, refillOpening, closing, refillClosing, escape) \
	TAKE(opening, refillOpening) \
	LEAQ 1(AX), SPAN             \
	TAKE(closing, refillClosing) \
	CMPB TEXT_AT, $'"'           \
	JNE  escape                  \
	ENDSPAN                      \
	INCQ AX

// ESCAPE takes a STRING on from a special byte that is not its closing quote. The caller checks what is escaped.
#define ESCAPE(closing, take, refill) \
	CMPB TEXT_AT, $'\\'         \
	JNE  decline                \
	BTSQ $const_escapeBit, SPAN \
	MOVB $1, hasEscapes+48(FP)  \
	CMPB 1(SI)(AX*1), $'"'      \
	JEQ  take                   \
	CMPB 1(SI)(AX*1), $'\\'     \
	JNE  closing                \
	TAKE(take, refill)          \
	JMP  closing                \
	REFILL(take, refill)

// DIGITS reads 1 to 32. A further one is not what may follow, and so the document is declined.
#define DIGITS \
	VMOVDQU   TEXT_AT, Y5   \
	VPSUBB    ZEROS, Y5, Y5 \
	VPMINUB   NINES, Y5, Y6 \
	VPCMPEQB  Y6, Y5, Y6    \
	VPMOVMSKB Y6, CX        \
	NOTL      CX            \
	TZCNTL    CX, CX        \
	JEQ       decline       \
	ADDQ      CX, AX

// func scanStrictAVX2(padded *byte, tape []token) (tokens, end int, hasEscapes bool)
TEXT ·scanStrictAVX2(SB), NOSPLIT, $0-49
	VPBROADCASTB marks<>+0(SB), QUOTES
	VPBROADCASTB marks<>+1(SB), BACKSLASHES
	VPBROADCASTB marks<>+2(SB), LASTCONTROL
	VPBROADCASTB marks<>+3(SB), ZEROS
	VPBROADCASTB marks<>+4(SB), NINES
	MOVQ         padded+0(FP), SI
	MOVQ         tape_base+8(FP), TAPE
	MOVB         $0, hasEscapes+48(FP)
	MOVQ         $-64, BLOCK
	XORL         SPECIALS, SPECIALS
	MOVQ         TAPE, TOKEN
	MOVQ         TAPE, OPEN
	XORL         AX, AX
	XORL         DEPTH, DEPTH
	XORL         TOKENS, TOKENS
	XORL         KEY, KEY
	JMP          value

key:
	MOVBLZX TEXT_AT, CHAR
	CMPL    CHAR, $'"'
	JNE     beforeKey
	STRING(openKey, refillOpenKey, closeKey, refillCloseKey, keyEscape)
	MOVQ    SPAN, KEY

colon:
	MOVBLZX TEXT_AT, CHAR
	CMPL    CHAR, $':'
	JNE     beforeColon
	INCQ    AX

value:
	CMPQ    TOKENS, tape_len+16(FP)
	JCC     decline
	MOVQ    KEY, token_key(TOKEN)
	MOVBLZX TEXT_AT, CHAR
	CMPL    CHAR, $'"'
	JNE     unquoted
	STRING(openString, refillOpenString, closeString, refillCloseString, stringEscape)
	MOVB    $const_String, token_kind(TOKEN)

note:
	INCL TOKENS
	MOVQ SPAN, token_text(TOKEN)
	MOVL TOKENS, token_next(TOKEN)
	ADDQ $token__size, TOKEN

comma:
	MOVBLZX TEXT_AT, CHAR
	CMPL    CHAR, $','
	JNE     noComma
	INCQ    AX

member:
	CMPL CLOSER, $'}'
	JEQ  key
	XORL KEY, KEY
	JMP  value

unquoted:
	MOVQ AX, SPAN
	LEAL -'0'(CHAR), CX
	CMPL CX, $9
	JHI  notDigit

number:
	MOVB    $const_Integer, token_kind(TOKEN)
	MOVBLZX TEXT_AT, CHAR
	DIGITS
	CMPL    CHAR, $'0'
	JNE     fraction
	CMPL    CX, $1
	JNE     decline

fraction:
	CMPB TEXT_AT, $'.'
	JNE  exponent
	MOVB $const_Float, token_kind(TOKEN)
	INCQ AX
	DIGITS

exponent:
	MOVBLZX TEXT_AT, CHAR
	ORL     $0x20, CHAR   // in lower case
	CMPL    CHAR, $'e'
	JEQ     power

endWord:
	ENDSPAN
	JMP note

power:
	MOVB    $const_Float, token_kind(TOKEN)
	INCQ    AX
	MOVBLZX TEXT_AT, CHAR
	CMPL    CHAR, $'+'
	JEQ     powerSign
	CMPL    CHAR, $'-'
	JNE     powerDigits

powerSign:
	INCQ AX

powerDigits:
	DIGITS
	JMP endWord

notDigit:
	MOVB $const_Object, token_kind(TOKEN)
	CMPL CHAR, $'{'
	JEQ  open
	MOVB $const_Array, token_kind(TOKEN)
	CMPL CHAR, $'['
	JEQ  open
	CMPL CHAR, $'-'
	JEQ  minus
	MOVB $const_Null, token_kind(TOKEN)
	CMPL TEXT_AT, $0x6c6c756e                // null
	JEQ  fourLetters
	MOVB $const_Boolean, token_kind(TOKEN)
	CMPL TEXT_AT, $0x65757274                // true
	JEQ  fourLetters
	CMPL CHAR, $'f'
	JNE  beforeValue
	INCQ AX
	CMPL TEXT_AT, $0x65736c61                // alse
	JNE  decline

fourLetters:
	ADDQ $4, AX
	JMP  endWord

minus:
	INCQ AX
	JMP  number

	// Until it is closed, the token's next holds where on the tape the one around it is.
open:
	INCQ DEPTH
	CMPQ DEPTH, $const_maxDepth
	JHI  decline
	SUBQ TAPE, OPEN
	MOVL OPEN, token_next(TOKEN)
	MOVQ SPAN, token_text(TOKEN)
	MOVQ TOKEN, OPEN
	ADDQ $token__size, TOKEN
	INCL TOKENS
	LEAL (']'-'[')(CHAR), CLOSER // the braces are as far apart as the brackets
	INCQ AX

firstMember:
	MOVBLZX TEXT_AT, CHAR
	CMPL    CHAR, CLOSER
	JEQ     close
	CMPL    CHAR, $' '
	JHI     member
	BLANK(firstMember, takeFirst, refillFirst)

noComma:
	CMPL CHAR, CLOSER
	JNE  beforeComma

close:
	INCQ    AX
	MOVL    AX, (token_text+4)(OPEN)
	MOVL    token_next(OPEN), CX
	MOVL    TOKENS, token_next(OPEN)
	LEAQ    (TAPE)(CX*1), OPEN
	MOVL    token_text(OPEN), CX
	MOVBLZX (SI)(CX*1), CLOSER
	ADDL    $(']'-'['), CLOSER
	DECQ    DEPTH
	JNE     comma

done:
	VZEROUPPER
	MOVQ TOKENS, tokens+32(FP)
	MOVQ AX, end+40(FP)
	RET

decline:
	XORL TOKENS, TOKENS
	MOVQ $const_failed, AX
	JMP  done

	// The rest is out of the way of the usual path.
	REFILL(openKey, refillOpenKey)
	REFILL(closeKey, refillCloseKey)
	REFILL(openString, refillOpenString)
	REFILL(closeString, refillCloseString)

keyEscape:
	ESCAPE(closeKey, takeInKey, refillInKey)

stringEscape:
	ESCAPE(closeString, takeInString, refillInString)

beforeKey:
	BLANK(key, takeKey, refillKey)

beforeColon:
	BLANK(colon, takeColon, refillColon)

beforeValue:
	BLANK(value, takeValue, refillValue)

beforeComma:
	BLANK(comma, takeComma, refillComma)
