package text

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/collation"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/function/fn"
)

// runeMap is strings.Map with a memory of what it has made of ASCII.
type runeMap struct {
	mapping func(rune) rune // negative to drop the character
	ascii   [256]byte       // zero until it is known, and where the result is not one byte
}

func (m *runeMap) append(b []byte, s string) []byte {
	for s != "" {
		b = vec.Reserve(b, len(s))
		room := b[len(b):][:len(s)]
		n := 0
		for ; n < len(s) && m.ascii[s[n]] != 0; n++ {
			room[n] = m.ascii[s[n]]
		}
		b = b[:len(b)+n]
		if n == len(s) {
			break
		}

		r, size := utf8.DecodeRuneInString(s[n:])
		s = s[n+size:]
		mapped := m.mapping(r)
		if mapped < 0 {
			continue
		}
		b = utf8.AppendRune(b, mapped)
		if max(r, mapped) < utf8.RuneSelf {
			m.ascii[r] = byte(mapped)
		}
	}
	return b
}

func translate(c collation.Searcher) fn.Impl {
	var m runeMap
	var lastFrom, lastTo string
	return fn.Append3(func(b []byte, s, from, to string) ([]byte, error) {
		if m.mapping == nil || from != lastFrom || to != lastTo {
			lastFrom, lastTo = strings.Clone(from), strings.Clone(to)
			m = runeMap{mapping: translation(c, []rune(from), []rune(to))}
		}
		return m.append(b, s), nil
	}).Total().Safe()
}

func translation(c collation.Searcher, sources, targets []rune) func(rune) rune {
	return func(r rune) rune {
		switch i := c.IndexRune(sources, r); {
		case i < 0:
			return r
		case i < len(targets) && targets[i] != 0:
			return targets[i]
		default:
			return -1
		}
	}
}

// mask keeps the characters of a kind whose replacement is NULL, so only the text's NULLs count.
func mask(c *plan.Call) fn.Body {
	var args []*vec.Vector
	m := runeMap{mapping: func(r rune) rune {
		replacement := args[4]
		switch {
		case unicode.IsUpper(r):
			replacement = args[1]
		case unicode.IsLower(r):
			replacement = args[2]
		case unicode.IsDigit(r):
			replacement = args[3]
		}
		if !replacement.IsNull(0) {
			r, _ = utf8.DecodeRuneInString(replacement.Str(0))
		}
		return r
	}}
	masked := fn.Append1(m.append)(c).Loop
	return fn.Body{Loop: func(in fn.Input, out *vec.Vector) error {
		args = in.Args
		in.Args = args[:1]
		return masked(in, out)
	}}
}
