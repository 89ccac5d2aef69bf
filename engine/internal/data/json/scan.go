// Package json reads and writes JSON as Spark's functions do. Unlike encoding/json, it keeps
// the order and duplicates of keys and the text of numbers, and it can be told to be lenient.
//
// A Scanner checks the whole of a document in one pass, and notes where each value lies on a tape. Readers follow the
// tape: they step over a value of any size at once, and convert only those that they want.
package json

import (
	"strings"

	"matchbook/engine/internal/data/vec"
)

const maxDepth = 1000

// Syntax lists the liberties that a document may take. The zero Syntax is strict.
type Syntax struct {
	SingleQuotes, UnquotedKeys, Comments bool
	ControlCharacters, AnyEscape         bool
	LeadingZeros, NonFiniteNumbers       bool
}

// Hive is what the functions that take no options accept.
var Hive = Syntax{SingleQuotes: true, ControlCharacters: true}

// Parse is Scan with a Scanner of its own, for a document that comes alone.
func (s Syntax) Parse(text string) (v Value, rest string, ok bool) {
	return (&Scanner{Syntax: s}).Scan(text)
}

// Scanner reads one document after another, in the same memory.
type Scanner struct {
	Syntax
	text      string
	tape      []token
	unescaped []byte // the contents of the strings that have escapes
	padded    []byte // the text, for scanStrict
}

// token is a value, with its key if it is in an object. The members of an array or object follow it on the tape.
type token struct {
	key, text span
	next      uint32 // the place on the tape after its members
	kind      Kind
}

// span is a part of the text, or past its end of unescaped. The start is in the low half, and the end in the high.
type span uint64

func spanOf(start, end int) span { return span(start) | span(end)<<32 }

func (s *Scanner) slice(part span) string {
	start, end := int(uint32(part)), int(part>>32)
	if end <= len(s.text) {
		return s.text[start:end]
	}
	return vec.Borrow(s.unescaped[start-len(s.text) : end-len(s.text)])
}

// failed stands for a position in the text once that has proved malformed.
const failed = -1

// Scan reads the first value in text, and returns what follows it.
// The value, and all text that is taken from it, is valid until the next Scan.
func (s *Scanner) Scan(text string) (v Value, rest string, ok bool) {
	s.text = text
	s.unescaped = s.unescaped[:0]
	end := s.scanStrict()
	if end == failed {
		end = s.scanAny()
	}

	switch end {
	case failed:
		return Missing, "", false
	case len(text):
		return Value{s, 0}, "", true
	}
	v = Value{s, 0}
	next := s.skipBlanks(end)
	if next == end && (v.Kind() == Integer || v.Kind() == Float) {
		return Missing, "", false // 1,234 is not 1
	}
	return v, text[next:], true
}

func (s *Scanner) scanAny() (end int) {
	s.tape = s.tape[:0]
	s.unescaped = s.unescaped[:0]
	return s.value(0, 0, 0)
}

// Each of the following takes the position at which to read, and returns the one after what it has read.

func (s *Scanner) value(at, depth int, key span) int {
	if len(s.tape) == cap(s.tape) {
		s.tape = vec.Reserve(s.tape, 1)
	}
	at = s.skipBlanks(at)
	switch c := byteAt(s.text, at); {
	case s.isQuote(c):
		content, end := s.quoted(at)
		s.note(String, key, content)
		return end
	case c-'0' <= 9:
		return s.number(at, at, key)
	case c == '{':
		return s.container(Object, '}', at, depth, key)
	case c == '[':
		return s.container(Array, ']', at, depth, key)
	case c == '-' && byteAt(s.text, at+1) != 'I':
		return s.number(at, at+1, key)
	default:
		return s.word(at, key)
	}
}

func (s *Scanner) isQuote(c byte) bool { return c == '"' || c == '\'' && s.SingleQuotes }

func (s *Scanner) container(kind Kind, closer byte, start, depth int, key span) int {
	place := len(s.tape)
	s.note(kind, key, 0)
	at := s.skipBlanks(start + 1)
	if byteAt(s.text, at) != closer {
		at = s.members(kind, at, depth+1)
	}
	if byteAt(s.text, at) != closer {
		return failed
	}

	t := &s.tape[place]
	t.text = spanOf(start, at+1)
	t.next = uint32(len(s.tape))
	return at + 1
}

// members reads one or more, up to what should be their closing bracket.
func (s *Scanner) members(kind Kind, at, depth int) int {
	if depth > maxDepth {
		return failed
	}
	for ; ; at++ {
		var key span
		if kind == Object {
			key, at = s.key(at)
			if at == failed {
				return failed
			}
		}
		at = s.value(at, depth, key)
		if at == failed {
			return failed
		}
		at = s.skipBlanks(at)
		if byteAt(s.text, at) != ',' {
			return at
		}
	}
}

// key reads a key and its colon.
func (s *Scanner) key(at int) (key span, _ int) {
	at = s.skipBlanks(at)
	switch {
	case s.isQuote(byteAt(s.text, at)):
		key, at = s.quoted(at)
	case s.UnquotedKeys && s.wordEnd(at) > at:
		key, at = spanOf(at, s.wordEnd(at)), s.wordEnd(at)
	default:
		return 0, failed
	}
	if at == failed {
		return 0, failed
	}

	at = s.skipBlanks(at)
	if byteAt(s.text, at) != ':' {
		return 0, failed
	}
	return key, at + 1
}

func (s *Scanner) number(start, firstDigit int, key span) int {
	text, kind := s.text, Integer
	end := digits(text, firstDigit)
	if end == failed || text[firstDigit] == '0' && end > firstDigit+1 && !s.LeadingZeros {
		return failed
	}

	if byteAt(text, end) == '.' {
		kind, end = Float, digits(text, end+1)
	}
	if c := byteAt(text, end); c == 'e' || c == 'E' {
		if sign := byteAt(text, end+1); sign == '+' || sign == '-' {
			end++
		}
		kind, end = Float, digits(text, end+1)
	}

	if end == failed || s.wordEnd(end) > end {
		return failed
	}
	s.note(kind, key, spanOf(start, end))
	return end
}

// digits reads at least one.
func digits(text string, start int) int {
	end := start
	for byteAt(text, end)-'0' <= 9 {
		end++
	}
	if end == start {
		return failed
	}
	return end
}

func (s *Scanner) word(start int, key span) int {
	end := s.wordEnd(start)
	var kind Kind
	switch s.text[start:end] {
	case "null":
		kind = Null
	case "true", "false":
		kind = Boolean
	case "NaN", "Infinity", "+Infinity", "-Infinity", "+INF", "-INF":
		if !s.NonFiniteNumbers {
			return failed
		}
		kind = Float
	default:
		return failed
	}
	s.note(kind, key, spanOf(start, end))
	return end
}

var endsWord = [256]bool{
	' ': true, '\t': true, '\r': true, '\n': true,
	',': true, ':': true, '[': true, ']': true, '{': true, '}': true, '"': true, '/': true,
}

func (s *Scanner) wordEnd(at int) int {
	for text := s.text; at < len(text) && !endsWord[text[at]]; {
		at++
	}
	return at
}

// note adds a token to the tape, where value has made room for it.
func (s *Scanner) note(kind Kind, key, text span) {
	place := len(s.tape)
	s.tape = s.tape[:place+1]
	t := &s.tape[place]
	t.key, t.text, t.next, t.kind = key, text, uint32(place+1), kind
}

// byteAt gives zero outside the text.
func byteAt(text string, at int) byte {
	if uint(at) < uint(len(text)) {
		return text[at]
	}
	return 0
}

// skipBlanks passes over comments too, if the syntax has them.
func (s *Scanner) skipBlanks(at int) int {
	if at < len(s.text) && s.text[at] > ' ' && !s.Comments {
		return at
	}
	return s.skipSomeBlanks(at)
}

func (s *Scanner) skipSomeBlanks(at int) int {
	for rest := s.text[at:]; ; {
		switch c := byteAt(rest, 0); {
		case c == ' ' || c == '\n' || c == '\t' || c == '\r':
			rest = rest[1:]
		case s.Comments && strings.HasPrefix(rest, "//"):
			_, rest, _ = strings.Cut(rest[2:], "\n")
		case s.Comments && strings.HasPrefix(rest, "/*"):
			_, rest, _ = strings.Cut(rest[2:], "*/")
		default:
			return len(s.text) - len(rest)
		}
	}
}
