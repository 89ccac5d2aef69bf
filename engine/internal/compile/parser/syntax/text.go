package syntax

import (
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/antlr4-go/antlr/v4"

	g "matchbook/engine/internal/compile/parser/generated"
	"matchbook/engine/sqlerr"
)

// String returns the value of adjacent string literals, or "" if there are none.
func (s *Source) String(tree g.ITextContext) string {
	if tree == nil {
		return ""
	}
	var value strings.Builder
	for _, piece := range tree.GetChildren() {
		switch piece := piece.(type) {
		case antlr.TerminalNode:
			value.WriteString(Unquote(piece.GetText()))
		case g.IParameterContext:
			s.Unbound(piece)
		}
	}
	return value.String()
}

// Integer returns the value of a whole number that is part of the syntax, as in CHAR(3).
func (s *Source) Integer(tree g.IIntegerContext) int {
	if parameter := tree.Parameter(); parameter != nil {
		s.Unbound(parameter)
	}
	n, err := strconv.Atoi(tree.GetText())
	if err != nil {
		s.Reject(tree, "INVALID_NUMERIC_LITERAL_RANGE", "%s is too large.", tree.GetText())
	}
	return n
}

// UnboundClass is that of the error for a parameter without a value.
const UnboundClass = "UNBOUND_SQL_PARAMETER"

// Unbound fails because parameter has no value.
func (s *Source) Unbound(parameter g.IParameterContext) {
	Fail(sqlerr.New(UnboundClass, "The parameter %s has no value.", parameter.GetText()).
		WithHint("Supply one with EXECUTE IMMEDIATE ... USING.").At(s.Span(parameter)))
}

// Unquote returns the value of one string token.
func Unquote(token string) string {
	quote := token[0]
	body := token[1 : len(token)-1]
	if quote == 'r' || quote == 'R' {
		return body[1:]
	}

	var value strings.Builder
	for len(body) > 0 {
		switch body[0] {
		case quote:
			value.WriteByte(quote)
			body = body[2:]
		case '\\':
			meaning, length := unescape(body[1:])
			value.WriteString(meaning)
			body = body[1+length:]
		default:
			value.WriteByte(body[0])
			body = body[1:]
		}
	}
	return value.String()
}

// LIKE's wildcards keep their backslash, so that 'a\%' needs only one.
var escapes = map[byte]string{
	'0': "\x00", 'b': "\b", 'n': "\n", 'r': "\r", 't': "\t", 'Z': "\x1a", '%': `\%`, '_': `\_`,
}

// unescape returns the meaning and the length of the escape whose backslash precedes rest.
func unescape(rest string) (string, int) {
	if r, ok := codePoint(rest, "u", 4, 16); ok {
		if low, ok := codePoint(rest[5:], `\u`, 4, 16); ok && utf16.DecodeRune(r, low) != utf8.RuneError {
			return string(utf16.DecodeRune(r, low)), 11
		}
		if utf16.IsSurrogate(r) {
			return "?", 5
		}
		return string(r), 5
	}

	if r, ok := codePoint(rest, "U", 8, 16); ok {
		return string(r), 9
	}
	if r, ok := codePoint(rest, "", 3, 8); ok && r < utf8.RuneSelf {
		return string(r), 3
	}
	if meaning, ok := escapes[rest[0]]; ok {
		return meaning, 1
	}
	return rest[:1], 1
}

func codePoint(text, prefix string, digits, base int) (rune, bool) {
	text, ok := strings.CutPrefix(text, prefix)
	if !ok || len(text) < digits {
		return 0, false
	}
	n, err := strconv.ParseUint(text[:digits], base, 31)
	return rune(n), err == nil
}
