package text

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"
	"golang.org/x/text/transform"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/collation"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/function/fn"
)

// recaser changes the case of text. It follows no language's own rules, whatever the collation, as in Spark.
type recaser struct {
	first   byte // of the 26 letters of ASCII that change
	general cases.Caser
	known   *[twoByteRunes]string // what general has made of single characters
}

const (
	twoByteRunes = 0x800
	maxGrowth    = 3 // in bytes, of a character that changes its case
)

func toUpper() *recaser { return &recaser{first: 'a', general: cases.Upper(language.Und)} }
func toLower() *recaser { return &recaser{first: 'A', general: cases.Lower(language.Und)} }

func recasing(newRecaser func() *recaser) fn.Impl {
	return fn.PerCall(func(*plan.Call) fn.Impl { return fn.Append1(newRecaser().append) })
}

func (c *recaser) append(b []byte, s string) []byte {
	start := len(b)
	for rest := s; ; {
		b, rest = c.appendASCII(b, rest)
		if rest == "" {
			return b
		}
		r, size := utf8.DecodeRuneInString(rest)
		if r >= twoByteRunes || r == 'Σ' { // whose small form depends on its neighbours
			// It never fails, but it loses its place in a word if it runs out of room.
			b, _, _ = transform.Append(c.general, vec.Reserve(b[:start], maxGrowth*len(s)), vec.Raw(s))
			return b
		}
		b = append(b, c.character(r)...)
		rest = rest[size:]
	}
}

func (c *recaser) character(r rune) string {
	if c.known == nil {
		c.known = new([twoByteRunes]string)
	}
	if c.known[r] == "" {
		c.known[r] = c.general.String(string(r))
	}
	return c.known[r]
}

// appendASCII goes on, eight bytes at a time, until a character that is not ASCII.
func (c *recaser) appendASCII(b []byte, s string) (longer []byte, rest string) {
	const ones, caseBit = 0x0101010101010101, 0x20
	toFirst := uint64(utf8.RuneSelf-c.first) * ones
	b = vec.Reserve(b, len(s))
	from, to := vec.Raw(s), b[len(b):][:len(s)]
	n := 0
	for ; n+8 <= len(from); n += 8 {
		word := binary.LittleEndian.Uint64(from[n:])
		letters := (word + toFirst) &^ (word + toFirst - 26*ones) & vec.HighBits
		binary.LittleEndian.PutUint64(to[n:], word^letters>>2)
		if beyond := word & vec.HighBits; beyond != 0 {
			n += bits.TrailingZeros64(beyond) / 8 // a carry can spoil only the bytes after that one
			break
		}
	}
	for ; n < len(from) && from[n] < utf8.RuneSelf; n++ {
		to[n] = from[n] ^ caseBit*byte(vec.Bit(from[n]-c.first < 26))
	}
	return b[:len(b)+n], s[n:]
}

func initcap(c collation.Searcher) fn.Impl {
	title := cases.Title(language.Und)
	if c.Linguistic || c.IgnoresCase {
		return fn.Row1(title.String)
	}
	lower := toLower()
	return fn.Append1(func(b []byte, s string) []byte {
		if lowered, rest := lower.appendASCII(b, s); rest == "" {
			capitalizeASCII(lowered[len(b):])
			return lowered
		}
		for word := range strings.SplitAfterSeq(s, " ") {
			start := len(b)
			b = lower.append(b, word)
			switch {
			case word == "":
			case word[0] >= utf8.RuneSelf:
				first := word[:characters.skip(word, 1)]
				b = slices.Replace(b, start, start+len(lower.general.String(first)), vec.Raw(title.String(first))...)
			default:
				capitalizeASCII(b[start : start+1])
			}
		}
		return b
	})
}

// capitalizeASCII makes a capital of the first letter, and of each after a space.
func capitalizeASCII(text []byte) {
	before := byte(' ')
	for i, c := range text {
		if before == ' ' && c-'a' < 26 {
			text[i] -= 'a' - 'A'
		}
		before = c
	}
}
