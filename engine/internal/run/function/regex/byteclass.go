package regex

import (
	"encoding/binary"
	"slices"
	"strings"
	"unicode/utf8"

	"matchbook/engine/internal/data/vec"
)

// byteSet is a set of bytes, which may also hold endOfText.
type byteSet [endOfText + 1]bool

const endOfText = 256

// admits reports whether the set has what stands at a position of s.
func (set *byteSet) admits(s string, at int) bool {
	if uint(at) < uint(len(s)) {
		return set[s[at]]
	}
	return set[endOfText]
}

func (set *byteSet) union(other *byteSet) *byteSet {
	var both byteSet
	for b := range both {
		both[b] = set[b] || other[b]
	}
	return &both
}

func (set *byteSet) overlaps(other *byteSet) bool {
	for b := range set {
		if set[b] && other[b] {
			return true
		}
	}
	return false
}

// byteClass is a runeSet as tables, for matching UTF-8 without decoding it.
type byteClass struct {
	ascii  [256]bool
	starts byteSet // the bytes with which a member may begin
	wide   runeSet // the members beyond ASCII, in order

	soleOutsider int  // the one character that is not a member, if there is one and it is ASCII; or -1
	printable    bool // all of ASCII from the space on belongs
}

func newByteClass(set runeSet) *byteClass {
	c := &byteClass{soleOutsider: -1}
	outsiders := set.complement()
	for _, bounds := range outsiders.complement() {
		for r := bounds[0]; r <= min(bounds[1], utf8.RuneSelf-1); r++ {
			c.ascii[r] = true
		}
		if bounds[1] >= utf8.RuneSelf {
			c.wide = append(c.wide, bounds)
		}
	}
	for b, member := range c.ascii {
		c.starts[b] = member || c.wide != nil && b >= utf8.RuneSelf && utf8.RuneStart(byte(b))
	}

	c.printable = !slices.Contains(c.ascii[' ':utf8.RuneSelf], false)
	if len(outsiders) == 1 && outsiders[0][0] == outsiders[0][1] && outsiders.isASCII() {
		c.soleOutsider = int(outsiders[0][0])
	}
	return c
}

// width returns the size of the member that stands at a position of s, or zero.
func (c *byteClass) width(s string, at int) int {
	if uint(at) < uint(len(s)) && c.ascii[s[at]] {
		return 1
	}
	return c.wideWidth(s[at:])
}

func (c *byteClass) wideWidth(s string) int {
	if s == "" || !c.starts[s[0]] {
		return 0
	}
	r, size := utf8.DecodeRuneInString(s)
	i, _ := slices.BinarySearchFunc(c.wide, r, func(bounds [2]rune, r rune) int { return int(bounds[1] - r) })
	if i == len(c.wide) || r < c.wide[i][0] {
		return 0
	}
	return size
}

// skip passes over at most n members.
func (c *byteClass) skip(s string, at, n int) int {
	for ; n > 0; n-- {
		size := c.width(s, at)
		if size == 0 {
			break
		}
		at += size
	}
	return at
}

// skipAll returns where the run of members from a position ends.
func (c *byteClass) skipAll(s string, at int) int {
	if c.soleOutsider >= 0 {
		if n := strings.IndexByte(s[at:], byte(c.soleOutsider)); n >= 0 {
			return at + n
		}
		return len(s)
	}
	for {
		if c.printable {
			at = skipPrintableWords(s, at)
		}
		for uint(at) < uint(len(s)) && c.ascii[s[at]] {
			at++
		}
		if !c.starts.admits(s, at) {
			return at
		}
		size := c.wideWidth(s[at:])
		if size == 0 {
			return at
		}
		at += size
	}
}

// skipPrintableWords passes over eight bytes at a time, while none is below the space or beyond ASCII.
func skipPrintableWords(s string, at int) int {
	const spaces = 0x2020202020202020
	for ; at+8 <= len(s); at += 8 {
		word := binary.LittleEndian.Uint64(vec.Raw(s)[at:])
		if (word|(word-spaces))&vec.HighBits != 0 {
			break
		}
	}
	return at
}
