package regex

import (
	"context"
	"encoding/binary"
	"math/bits"
	"unicode/utf8"

	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/function/fn"
)

func spanOf(from, to int) vec.Span { return vec.Span{Off: uint32(from), Len: uint32(to - from)} }

func textOf(s string, part vec.Span) string { return s[part.Off:][:part.Len] }

// appendSplit appends the parts of s around the matches of p: at most limit of them, if that is positive.
func (p *Pattern) appendSplit(ctx context.Context, parts []vec.Span, s string, limit int) ([]vec.Span, error) {
	if limit <= 0 || limit > fn.MaxElements {
		limit = fn.MaxElements + 1
	}
	switch {
	case p.text == "" && s != "":
		return appendCharacters(parts, s, limit), nil
	case p.linear != nil && len(p.linear.literal) == 1 && len(s) < limit:
		return appendSplitAtByte(parts, s, p.linear.literal[0]), nil
	}

	from := 0
	err := p.each(ctx, s, func(m match) bool {
		if m[1] > 0 && limit > 1 {
			parts = append(parts, spanOf(from, m[0]))
			from = m[1]
			limit--
		}
		return limit > 1
	})
	return append(parts, spanOf(from, len(s))), err
}

func appendCharacters(parts []vec.Span, s string, limit int) []vec.Span {
	for from := 0; from < len(s); limit-- {
		_, size := utf8.DecodeRuneInString(s[from:])
		if limit == 1 {
			size = len(s) - from
		}
		parts = append(parts, spanOf(from, from+size))
		from += size
	}
	return parts
}

// appendSplitAtByte looks at eight bytes at a time. Parts are mostly too short to repay a call of IndexByte.
func appendSplitAtByte(parts []vec.Span, s string, separator byte) []vec.Span {
	const lowBits = ^uint64(vec.HighBits)
	separators := uint64(separator) * 0x0101010101010101
	from, at := 0, 0
	for ; at+8 <= len(s); at += 8 {
		differences := binary.LittleEndian.Uint64(vec.Raw(s)[at:]) ^ separators
		for hits := ^(differences&lowBits + lowBits | differences | lowBits); hits != 0; hits &= hits - 1 {
			end := at + bits.TrailingZeros64(hits)/8
			parts = append(parts, spanOf(from, end))
			from = end + 1
		}
	}
	for ; at < len(s); at++ {
		if s[at] == separator {
			parts = append(parts, spanOf(from, at))
			from = at + 1
		}
	}
	return append(parts, spanOf(from, len(s)))
}
