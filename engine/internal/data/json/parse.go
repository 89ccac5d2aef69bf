package json

import (
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

const maxDepth = 1000

// Syntax lists the liberties that a document may take. The zero Syntax is strict.
type Syntax struct {
	SingleQuotes, UnquotedKeys, Comments bool
	ControlCharacters, AnyEscape         bool
	LeadingZeros, NonFiniteNumbers       bool
}

// Parse reads the first value in text, and returns what follows it.
func (s Syntax) Parse(text string) (v Value, rest string, ok bool) {
	p := parser{Syntax: s, rest: text}
	v = p.value(0)
	p.skipSpace()
	return v, p.rest, !p.failed
}

type parser struct {
	Syntax
	rest   string
	failed bool
}

// require ends the parse unless ok, by leaving nothing more to read.
func (p *parser) require(ok bool) {
	if !ok {
		p.rest = ""
		p.failed = true
	}
}

func (p *parser) accept(token string) (ok bool) {
	p.rest, ok = strings.CutPrefix(p.rest, token)
	return ok
}

func (p *parser) skipSpace() {
	for p.rest != "" {
		switch c := p.rest[0]; {
		case c == ' ' || c == '\n' || c == '\t' || c == '\r':
			p.rest = p.rest[1:]
		case p.Comments && p.accept("//"):
			_, p.rest, _ = strings.Cut(p.rest, "\n")
		case p.Comments && p.accept("/*"):
			_, p.rest, _ = strings.Cut(p.rest, "*/")
		default:
			return
		}
	}
}

func (p *parser) punctuation(token string) bool {
	p.skipSpace()
	return p.accept(token)
}

func (p *parser) atString() bool {
	return p.rest != "" && (p.rest[0] == '"' || p.SingleQuotes && p.rest[0] == '\'')
}

func (p *parser) value(depth int) Value {
	p.require(depth <= maxDepth)
	p.skipSpace()
	switch from := p.rest; {
	case p.accept("{"):
		return p.members(Object, "}", from, depth)
	case p.accept("["):
		return p.members(Array, "]", from, depth)
	case p.atString():
		return Value{Kind: String, Text: p.quoted()}
	}
	switch word := p.word(); word {
	case "null":
		return Value{}
	case "true", "false":
		return Value{Kind: Boolean, Text: word}
	case "NaN", "Infinity", "+Infinity", "-Infinity", "+INF", "-INF":
		p.require(p.NonFiniteNumbers)
		return Value{Kind: Float, Text: word}
	default:
		return p.number(word)
	}
}

func (p *parser) members(kind Kind, closer, from string, depth int) Value {
	v := Value{Kind: kind}
	for !p.failed && !p.punctuation(closer) {
		p.require(v.Elems == nil || p.accept(","))
		if kind == Object {
			v.Keys = append(v.Keys, p.key())
			p.require(p.punctuation(":"))
		}
		v.Elems = append(v.Elems, p.value(depth+1))
	}
	v.Text = from[:len(from)-len(p.rest)]
	return v
}

func (p *parser) key() string {
	p.skipSpace()
	if p.atString() {
		return p.quoted()
	}
	key := p.word()
	p.require(p.UnquotedKeys && key != "")
	return key
}

func (p *parser) word() string {
	end := strings.IndexAny(p.rest, " \t\r\n,:[]{}\"/")
	if end < 0 {
		end = len(p.rest)
	}
	word := p.rest[:end]
	p.rest = p.rest[end:]
	return word
}

func (p *parser) number(text string) Value {
	digits := func(s string) string {
		rest := strings.TrimLeft(s, "0123456789")
		p.require(len(rest) < len(s))
		return rest
	}

	unsigned := strings.TrimPrefix(text, "-")
	v := Value{Kind: Integer, Text: text}
	rest := digits(unsigned)
	p.require(p.LeadingZeros || len(unsigned)-len(rest) <= 1 || unsigned[0] != '0')

	if fraction, ok := strings.CutPrefix(rest, "."); ok {
		v.Kind = Float
		rest = digits(fraction)
	}
	if strings.IndexAny(rest, "eE") == 0 {
		rest = rest[1:]
		if strings.IndexAny(rest, "+-") == 0 {
			rest = rest[1:]
		}
		v.Kind = Float
		rest = digits(rest)
	}
	p.require(rest == "")
	return v
}

func (p *parser) quoted() string {
	quote := p.rest[0]
	p.rest = p.rest[1:]

	var unescaped []byte
	for i := 0; i < len(p.rest); i++ {
		switch c := p.rest[i]; {
		case c == quote:
			text := p.rest[:i]
			p.rest = p.rest[i+1:]
			if unescaped != nil {
				return string(unescaped) + text
			}
			return text
		case c == '\\':
			unescaped = append(unescaped, p.rest[:i]...)
			p.rest = p.rest[i+1:]
			unescaped = utf8.AppendRune(unescaped, p.escape())
			i = -1 // p.rest now begins after the escape
		case c < ' ':
			p.require(p.ControlCharacters)
		}
	}
	p.require(false)
	return ""
}

// escape reads what follows a backslash.
func (p *parser) escape() rune {
	if p.accept("u") {
		r := p.codeUnit()
		if utf16.IsSurrogate(r) && p.accept(`\u`) {
			return utf16.DecodeRune(r, p.codeUnit())
		}
		return r
	}
	r, size := utf8.DecodeRuneInString(p.rest)
	p.rest = p.rest[size:]
	if i := strings.IndexRune(escapeLetters, r); i >= 0 {
		return rune(escaped[i])
	}
	p.require(p.AnyEscape || p.SingleQuotes && r == '\'')
	return r
}

func (p *parser) codeUnit() rune {
	n := min(len(p.rest), 4)
	unit, err := strconv.ParseUint(p.rest[:n], 16, 16)
	p.rest = p.rest[n:]
	p.require(err == nil && n == 4)
	return rune(unit)
}
