package collation

import (
	"context"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxExpansion bounds how many bytes of text can equal one byte of what is sought.
const maxExpansion = 6

// Searcher looks for text under a collation. That may take long, so it finds nothing once its context is done.
type Searcher struct {
	*Collation
	ctx context.Context
}

// Searcher returns a searcher that works until ctx is done.
func (c *Collation) Searcher(ctx context.Context) Searcher { return Searcher{c, ctx} }

// Find returns the bytes [start, end) of the first part of s that equals sub, or -1 for both.
func (c Searcher) Find(s, sub string) (start, end int) {
	if c.ctx.Err() != nil {
		return -1, -1
	}
	if c.bytewise() || sub == "" {
		start = strings.Index(s, sub)
		if start < 0 {
			return -1, -1
		}
		return start, start + len(sub)
	}
	key := c.untrimmedKey(sub)
	for start := range s {
		if n := c.matchLength(s[start:], key, len(sub)); n > 0 {
			return start, start + n
		}
	}
	return -1, -1
}

// FindLast is Find from the right.
func (c Searcher) FindLast(s, sub string) (start, end int) {
	if c.ctx.Err() != nil {
		return -1, -1
	}
	if c.bytewise() || sub == "" {
		start = strings.LastIndex(s, sub)
		if start < 0 {
			return -1, -1
		}
		return start, start + len(sub)
	}

	key := c.untrimmedKey(sub)
	for start := len(s) - 1; start >= 0; start-- {
		if !utf8.RuneStart(s[start]) {
			continue
		}
		if n := c.matchLength(s[start:], key, len(sub)); n > 0 {
			return start, start + n
		}
	}
	return -1, -1
}

// matchLength returns the length of the shortest prefix of s with the given key, or zero.
func (c Searcher) matchLength(s, key string, soughtLength int) int {
	for end := 1; end <= min(len(s), maxExpansion*soughtLength) && c.ctx.Err() == nil; end++ {
		if c.isBoundary(s, end) && c.untrimmedKey(s[:end]) == key {
			return end
		}
	}
	return 0
}

// isBoundary reports whether a match may end at i. A linguistic one keeps a letter with its accents.
func (c *Collation) isBoundary(s string, i int) bool {
	next, _ := utf8.DecodeRuneInString(s[i:])
	return i == len(s) || utf8.RuneStart(s[i]) && (!c.Linguistic || !unicode.IsMark(next))
}

// HasPrefix reports whether s begins with something equal to prefix.
func (c Searcher) HasPrefix(s, prefix string) bool {
	if c.bytewise() || prefix == "" {
		return strings.HasPrefix(s, prefix)
	}
	return c.matchLength(s, c.untrimmedKey(prefix), len(prefix)) > 0
}

// HasSuffix reports whether s ends with something equal to suffix.
func (c Searcher) HasSuffix(s, suffix string) bool {
	if c.bytewise() || suffix == "" {
		return strings.HasSuffix(s, suffix)
	}
	_, end := c.FindLast(s, suffix)
	return end == len(s)
}

// Count returns how many parts of s equal sub, without overlap. It finds no empty ones.
func (c Searcher) Count(s, sub string) (n int) {
	switch {
	case sub == "":
		return 0
	case c.bytewise() && len(sub) == 1:
		return strings.Count(s, sub)
	}
	for _, end := c.Find(s, sub); end >= 0; _, end = c.Find(s, sub) {
		s = s[end:]
		n++
	}
	return n
}

// Contains reports whether some part of s equals sub.
func (c Searcher) Contains(s, sub string) bool {
	start, _ := c.Find(s, sub)
	return start >= 0
}

// IndexRune returns the position of the first of some characters that equals r, or -1.
func (c Searcher) IndexRune(characters []rune, r rune) int {
	switch {
	case c.ctx.Err() != nil:
		return -1
	case c.IsBinary():
		return slices.Index(characters, r)
	default:
		return slices.IndexFunc(characters, func(other rune) bool { return c.Compare(string(other), string(r)) == 0 })
	}
}
