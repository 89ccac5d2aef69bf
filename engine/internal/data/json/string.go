package json

import (
	"encoding/binary"
	"math/bits"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// The characters with a short escape, and the letter that stands for each.
const (
	escaped       = "\"\\\b\f\n\r\t/"
	escapeLetters = `"\bfnrt/`
)

// quoted reads a string in either kind of quotes.
func (s *Scanner) quoted(opening int) (content span, _ int) {
	text, quote := s.text, s.text[opening]
	if quote == '"' {
		if end := opening + 1 + plainPrefix(text[opening+1:]); byteAt(text, end) == '"' {
			return spanOf(opening+1, end), end + 1
		}
	}

	start := len(text) + len(s.unescaped)
	copied := opening + 1 // the text before this is in unescaped
	for at := copied; uint(at) < uint(len(text)); {
		switch c := text[at]; {
		case c == quote:
			s.unescaped = append(s.unescaped, text[copied:at]...)
			return spanOf(start, len(text)+len(s.unescaped)), at + 1
		case c == '\\':
			s.unescaped = append(s.unescaped, text[copied:at]...)
			at = s.escape(at + 1)
			copied = at
		case c < ' ' && !s.ControlCharacters:
			return 0, failed
		case quote == '"':
			at += 1 + plainPrefix(text[at+1:])
		default:
			at++
		}
	}
	return 0, failed
}

// escape adds to unescaped the character for what follows a backslash.
func (s *Scanner) escape(at int) int {
	r, size := utf8.DecodeRuneInString(s.text[at:])
	at += size
	switch short := strings.IndexRune(escapeLetters, r); {
	case short >= 0:
		r = rune(escaped[short])
	case r == 'u':
		r, at = s.codeUnit(at)
		if utf16.IsSurrogate(r) && strings.HasPrefix(s.text[at:], `\u`) {
			var low rune
			low, at = s.codeUnit(at + 2)
			r = utf16.DecodeRune(r, low)
		}
	case !s.AnyEscape && (r != '\'' || !s.SingleQuotes):
		return failed
	}
	s.unescaped = utf8.AppendRune(s.unescaped, r)
	return at
}

func (s *Scanner) codeUnit(at int) (rune, int) {
	const digits = 4
	if at+digits > len(s.text) {
		return 0, failed
	}
	unit, err := strconv.ParseUint(s.text[at:at+digits], 16, 16)
	if err != nil {
		return 0, failed
	}
	return rune(unit), at + digits
}

// AppendString appends s in quotes, escaping no more than JSON requires.
func AppendString(b []byte, s string) []byte {
	const hex = "0123456789ABCDEF"
	b = append(b, '"')
	for {
		n := plainPrefix(s)
		b = append(b, s[:n]...)
		if n == len(s) {
			return append(b, '"')
		}

		c := s[n]
		if i := strings.IndexByte(escaped, c); i >= 0 {
			b = append(b, '\\', escapeLetters[i])
		} else {
			b = append(b, '\\', 'u', '0', '0', hex[c>>4], hex[c&15])
		}
		s = s[n+1:]
	}
}

// plainPrefix returns how many bytes of text come before the first that needs an escape.
func plainPrefix(text string) int {
	n := 0
	for ; n+8 <= len(text); n += 8 {
		if found := specials(binary.LittleEndian.Uint64([]byte(text[n : n+8]))); found != 0 {
			return n + bits.TrailingZeros64(found)/8
		}
	}
	for n < len(text) && text[n] >= ' ' && text[n] != '"' && text[n] != '\\' {
		n++
	}
	return n
}

// specials marks, by its high bit, the first of eight bytes that needs an escape. It may mark later ones too.
func specials(word uint64) uint64 {
	const ones = 0x0101010101010101
	// Flipping one bit puts the quote just above the control characters, so that one comparison finds both.
	quotesAndControls := (word ^ 2*ones) - '!'*ones
	backslashes := (word ^ '\\'*ones) - ones
	return (quotesAndControls | backslashes) &^ word & (0x80 * ones)
}
