package regex

import (
	"context"
	"strings"

	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/sqlerr"
)

// template is a replacement, in which $1 and ${name} stand for groups and \ escapes.
type template struct {
	text      string
	pieces    []piece
	malformed bool
}

// piece is a group of the match, or else literal text.
type piece struct {
	literal string
	group   int
}

// appendReplaced appends s with each match replaced. A malformed replacement is an error only once there is a match.
func (p *Pattern) appendReplaced(ctx context.Context, b []byte, s, replacement string) ([]byte, error) {
	if replacement != p.template.text {
		p.template = p.compileTemplate(strings.Clone(replacement))
	}
	from := 0
	malformed := false
	err := p.each(ctx, s, func(m match) bool {
		b = p.template.expand(append(b, s[from:m[0]]...), s, m)
		from = m[1]
		malformed = p.template.malformed
		return !malformed && len(b) <= fn.MaxTextBytes
	})
	switch {
	case malformed:
		return nil, sqlerr.New("INVALID_REGEXP_REPLACE",
			"The replacement '%s' has a stray \\ or names no group of '%s'.", replacement, p.text)
	case len(b) > fn.MaxTextBytes:
		return nil, fn.ErrTooLong
	}
	return append(b, s[from:]...), err
}

func (t *template) expand(b []byte, s string, m match) []byte {
	for _, piece := range t.pieces {
		switch {
		case len(b) > fn.MaxTextBytes:
			return b
		case piece.literal != "":
			b = append(b, piece.literal...)
		default:
			b = append(b, m.text(s, piece.group)...)
		}
	}
	return b
}

func (p *Pattern) compileTemplate(text string) template {
	t := template{text: text}
	for text != "" {
		var next piece
		wellFormed := true
		switch special := strings.IndexAny(text, `\$`); {
		case special < 0:
			next.literal, text = text, ""
		case special > 0:
			next.literal, text = text[:special], text[special:]
		case len(text) == 1:
			wellFormed = false
		case text[0] == '\\':
			next.literal, text = text[1:2], text[2:]
		default:
			next.group, text, wellFormed = p.reference(text[1:])
		}
		if !wellFormed {
			return template{text: t.text, malformed: true}
		}
		t.pieces = append(t.pieces, next)
	}
	return t
}

// reference reads what follows a $, taking as many digits as still name a group.
func (p *Pattern) reference(text string) (group int, rest string, ok bool) {
	if text[0] == '{' {
		name, rest, closed := strings.Cut(text[1:], "}")
		return p.names[name], rest, closed && p.names[name] > 0
	}
	for text != "" && text[0]-'0' <= 9 && group*10+int(text[0]-'0') <= p.groups {
		group = group*10 + int(text[0]-'0')
		text = text[1:]
		ok = true
	}
	return group, text, ok
}
