package json

import (
	"golang.org/x/sys/cpu"

	"matchbook/engine/internal/data/vec"
)

const (
	// padding is the zeros after a copy of the text. They stop every loop, and let a block be read at any position.
	padding = 64
	// maxStrictBytes keeps every offset, in the text or on the tape, within 31 bits.
	maxStrictBytes = 64 << 20
	// escapeBit is set in the span of a string that has escapes, until they are replaced.
	escapeBit = 31
)

var hasAVX2 = cpu.X86.HasAVX2 && cpu.X86.HasBMI1

// scanStrict fills the tape as value does, but several times faster. It fails for all but a well-formed
// array or object that takes no liberties, and for one that needs a longer tape than the documents before it.
func (s *Scanner) scanStrict() (end int) {
	text := s.text
	if first := byteAt(text, 0); first != '{' && first != '[' || len(text) > maxStrictBytes || !hasAVX2 {
		return failed
	}
	s.padded = vec.Resize(s.padded, len(text)+padding)
	copy(s.padded, text)
	*(*[padding]byte)(s.padded[len(text):]) = [padding]byte{}

	tokens, end, hasEscapes := scanStrictAVX2(&s.padded[0], s.tape[:cap(s.tape)])
	s.tape = s.tape[:tokens]
	for i := 0; hasEscapes && i < tokens; i++ {
		if t := &s.tape[i]; !s.unescape(&t.key) || !s.unescape(&t.text) {
			return failed
		}
	}
	return end
}

func (s *Scanner) unescape(part *span) (ok bool) {
	if *part&(1<<escapeBit) == 0 {
		return true
	}
	start := int(*part & (1<<escapeBit - 1))
	content, end := s.quoted(start - 1)
	*part = content
	return end != failed
}

//go:noescape
func scanStrictAVX2(padded *byte, tape []token) (tokens, end int, hasEscapes bool)
