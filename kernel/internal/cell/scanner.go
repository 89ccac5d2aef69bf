package cell

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// scanner finds just enough of SQL's tokens to tell where a statement ends.
type scanner struct {
	text      string
	at        int
	seesFlags bool // a magic's option is no comment, wherever it stands
	unclosed  bool // the text ended inside a quote or comment
}

// magicFlag is what would be a comment anywhere but in a magic.
var magicFlag = regexp.MustCompile(`^--(force|once|without)\b`)

// skipBlanks moves past spaces and comments. An unclosed comment is left for the parser to report.
func (s *scanner) skipBlanks() {
	for {
		s.at = len(s.text) - len(strings.TrimLeftFunc(s.text[s.at:], isBlank))
		switch rest := s.text[s.at:]; {
		case strings.HasPrefix(rest, "--") && (!s.seesFlags || !magicFlag.MatchString(rest)):
			s.at += lineCommentLength(rest)
		case strings.HasPrefix(rest, "/*") && blockCommentLength(rest) > 0:
			s.at += blockCommentLength(rest)
		default:
			return
		}
	}
}

// next returns the next word in upper case, quoted text or single character, and "" at the end.
func (s *scanner) next() string {
	s.skipBlanks()
	rest := s.text[s.at:]
	length := 0
	switch {
	case rest == "":
		return ""
	case strings.HasPrefix(rest, "/*"):
	case rest[0] == '\'' || rest[0] == '"' || rest[0] == '`':
		length = quotedLength(rest, rest[0] != '`')
	case len(rest) > 1 && (rest[0] == 'r' || rest[0] == 'R') && (rest[1] == '\'' || rest[1] == '"'):
		length = quotedLength(rest[1:], false)
		if length > 0 {
			length++
		}
	default:
		_, width := utf8.DecodeRuneInString(rest)
		length = max(width, len(rest)-len(strings.TrimLeftFunc(rest, isWordPart)))
		s.at += length
		return strings.ToUpper(rest[:length])
	}

	if length == 0 {
		s.unclosed = true
		length = len(rest)
	}
	s.at += length
	return rest[:length]
}

func (s scanner) peek() string { return s.next() }

func isBlank(r rune) bool { return unicode.IsSpace(r) || r == '\uFEFF' }

func isWordPart(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

// lineCommentLength measures a comment, which a backslash continues onto the next line.
func lineCommentLength(text string) int {
	for i := range len(text) {
		if text[i] == '\r' || text[i] == '\n' && text[i-1] != '\\' {
			return i
		}
	}
	return len(text)
}

// blockCommentLength measures a comment with those nested in it, or returns 0 if it is not closed.
func blockCommentLength(text string) int {
	depth := 1
	for i := 2; i < len(text); i++ {
		switch rest := text[i:]; {
		case strings.HasPrefix(rest, "/*") && !strings.HasPrefix(rest, "/*+"):
			depth++
			i++
		case strings.HasPrefix(rest, "*/"):
			i++
			depth--
			if depth == 0 {
				return i + 1
			}
		}
	}
	return 0
}

// quotedLength measures text up to the quote that matches its first byte, or returns 0 if there is none.
func quotedLength(text string, escapes bool) int {
	for i := 1; i < len(text); i++ {
		if text[i] == text[0] {
			return i + 1
		}
		if escapes && text[i] == '\\' {
			i++
		}
	}
	return 0
}
