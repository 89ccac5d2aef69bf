package regex

import (
	"cmp"
	"slices"
	"sync"
	"unicode"
	"unicode/utf8"
)

// runeSet is a class of characters, as inclusive ranges in any order. Classes are worked out here because
// Java's may nest and intersect, and neither engine's can.
type runeSet [][2]rune

var everyRune = runeSet{{0, unicode.MaxRune}}

func single(r rune) runeSet { return runeSet{{r, r}} }

func setOf(characters string) (set runeSet) {
	for _, r := range characters {
		set = append(set, [2]rune{r, r})
	}
	return set
}

func tableSet(tables ...*unicode.RangeTable) (set runeSet) {
	add := func(low, high, stride rune) {
		if stride == 1 {
			set = append(set, [2]rune{low, high})
			return
		}
		for r := low; r <= high; r += stride {
			set = append(set, [2]rune{r, r})
		}
	}
	for _, table := range tables {
		for _, r := range table.R16 {
			add(rune(r.Lo), rune(r.Hi), rune(r.Stride))
		}
		for _, r := range table.R32 {
			add(rune(r.Lo), rune(r.Hi), rune(r.Stride))
		}
	}
	return set
}

func (s runeSet) contains(r rune) bool {
	return slices.ContainsFunc(s, func(bounds [2]rune) bool { return bounds[0] <= r && r <= bounds[1] })
}

func (s runeSet) isASCII() bool {
	return !slices.ContainsFunc(s, func(bounds [2]rune) bool { return bounds[1] >= utf8.RuneSelf })
}

// complement's ranges are in order, and do not touch.
func (s runeSet) complement() runeSet {
	var gaps runeSet
	var next rune
	for _, r := range slices.SortedFunc(slices.Values(s), func(a, b [2]rune) int { return cmp.Compare(a[0], b[0]) }) {
		if r[0] > next {
			gaps = append(gaps, [2]rune{next, r[0] - 1})
		}
		next = max(next, r[1]+1)
	}
	if next <= unicode.MaxRune {
		gaps = append(gaps, [2]rune{next, unicode.MaxRune})
	}
	return gaps
}

func (s runeSet) intersect(other runeSet) runeSet {
	return append(s.complement(), other.complement()...).complement()
}

func (s runeSet) syntax() string {
	b := []byte("[")
	ranges := s.complement().complement()
	switch {
	case len(ranges) == 0:
		b = append(b, '^')
		ranges = everyRune
	case len(ranges) == 1 && ranges[0][0] == ranges[0][1]:
		return string(appendRune(nil, ranges[0][0]))
	}
	for _, r := range ranges {
		b = append(appendRune(b, r[0]), '-')
		b = appendRune(b, r[1])
	}
	return string(b) + "]"
}

// fold is the form in which Java compares letters under (?iu).
func fold(r rune) rune { return unicode.ToLower(unicode.ToUpper(r)) }

// foldingTo lists the letters by the form that they fold to.
var foldingTo = sync.OnceValue(func() map[rune][]rune {
	letters := map[rune][]rune{}
	for _, cased := range unicode.CaseRanges {
		for r := rune(cased.Lo); r <= rune(cased.Hi); r++ {
			letters[fold(r)] = append(letters[fold(r)], r)
		}
	}
	return letters
})

// character returns what one character of a pattern matches.
func (f flags) character(r rune) runeSet {
	if f.has(ignoreCase) && f.has(unicodeCase) {
		return setOf(string(r) + string(foldingTo()[fold(r)]))
	}
	return f.span(r, r)
}

// span returns what a range of characters matches. Without (?u), only ASCII letters have another case.
func (f flags) span(low, high rune) runeSet {
	written := runeSet{{low, high}}
	if !f.has(ignoreCase) {
		return written
	}

	var others []rune
	if f.has(unicodeCase) {
		for folded, letters := range foldingTo() {
			for _, r := range letters {
				if written.contains(folded) || written.contains(unicode.ToUpper(r)) {
					others = append(others, r)
				}
			}
		}
	} else {
		for r := low; r <= min(high, 'z'); r++ {
			others = append(others, unicode.ToLower(r), unicode.ToUpper(r))
		}
	}
	return append(written, setOf(string(others))...)
}
