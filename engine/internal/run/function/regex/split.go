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

// appendSplitAtByte marks the separators among 64 bytes at a time.
// Parts are mostly too short to repay a call of IndexByte.
func appendSplitAtByte(parts []vec.Span, s string, separator byte) []vec.Span {
	from := 0
	for at := 0; at < len(s); at += 64 {
		for marks := placesOf(separator, s[at:min(at+64, len(s))]); marks != 0; marks &= marks - 1 {
			end := at + bits.TrailingZeros64(marks)
			parts = append(parts, spanOf(from, end))
			from = end + 1
		}
	}
	return append(parts, spanOf(from, len(s)))
}

// placesOf returns a bit for each place where a text of at most 64 bytes has c.
func placesOf(c byte, s string) (places uint64) {
	const ones, lowBits = 0x0101010101010101, ^uint64(vec.HighBits)
	const gatherHighBits = 0x0002040810204081 // into the top byte
	if len(s) < 8 {
		for i := range len(s) {
			places |= uint64(vec.Bit(s[i] == c)) << i
		}
		return places
	}
	for next := 0; next < len(s); next += 8 {
		at := min(next, len(s)-8)
		differences := binary.LittleEndian.Uint64(vec.Raw(s)[at:]) ^ uint64(c)*ones
		equal := ^(differences&lowBits + lowBits | differences | lowBits)
		places |= equal * gatherHighBits >> 56 << (at & 63)
	}
	return places
}
