package regex

import (
	"cmp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"
)

// runeSet is a class of characters, as inclusive ranges. Classes are worked out here because
// Java's may nest and intersect, and neither engine's can.
type runeSet [][2]rune

func single(r rune) runeSet { return runeSet{{r, r}} }

func (s runeSet) isSingle() bool { return len(s) == 1 && s[0][0] == s[0][1] }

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

// syntax leaves negation to the engine, which must first fold case.
func (s runeSet) syntax(negated bool) string {
	if len(s) == 0 {
		s, negated = s.complement(), !negated
	}
	b := []byte("[")
	if negated {
		b = append(b, '^')
	}
	for _, r := range s {
		b = appendRune(append(appendRune(b, r[0]), '-'), r[1])
	}
	return string(b) + "]"
}

const maxClassDepth = 100

// class reads what follows a [.
func (t *translator) class(depth int) (set runeSet, negated bool) {
	if depth > maxClassDepth {
		t.fail("its classes nest too deeply")
	}
	negated = t.accept("^")
	limit := runeSet{}.complement()
	for first := true; t.fault == "" && (first || !t.accept("]")); first = false {
		switch {
		case t.accept("&&"):
			limit, set = limit.intersect(set), nil
		case t.accept("["):
			inner, innerNegated := t.class(depth + 1)
			if innerNegated {
				inner = inner.complement()
			}
			set = append(set, inner...)
		default:
			set = append(set, t.classRange()...)
		}
	}
	return limit.intersect(set), negated
}

func (t *translator) classRange() runeSet {
	low := t.classMember()
	if !low.isSingle() || strings.HasPrefix(t.rest, "-]") || strings.HasPrefix(t.rest, "-[") || !t.accept("-") {
		return low
	}
	high := t.classMember()
	if !high.isSingle() || high[0][0] < low[0][0] {
		t.fail("a range of characters runs backwards")
		return nil
	}
	return runeSet{{low[0][0], high[0][0]}}
}

func (t *translator) classMember() runeSet {
	if t.accept(`\`) {
		return t.escapedSet()
	}
	return single(t.next())
}

// javaClasses gives Java's names for classes in Go's syntax. Other names are Unicode's.
var javaClasses = map[string]string{
	`\d`: `\d`, `\w`: `\w`, `\s`: `[[:space:]]`, `\h`: `[\t\p{Zs}\x{180e}]`, `\v`: `[\v\f` + lineEnds + `]`,
	"Lower": `[a-z]`, "Upper": `[A-Z]`, "ASCII": `[[:ascii:]]`, "Alpha": `[[:alpha:]]`, "Digit": `\d`,
	"Alnum": `[[:alnum:]]`, "Punct": `[[:punct:]]`, "Graph": `[[:graph:]]`, "Print": `[[:print:]]`,
	"Blank": `[[:blank:]]`, "Cntrl": `[[:cntrl:]]`, "XDigit": `[[:xdigit:]]`, "Space": `[[:space:]]`,
	"IsAlphabetic": `[\pL\p{Nl}]`, "IsDigit": `\p{Nd}`, "IsLowercase": `\p{Ll}`, "IsUppercase": `\p{Lu}`,
	"IsWhite_Space": `[[:space:]\pZ\x85]`, "InBasicLatin": `[[:ascii:]]`,
	"InCombiningDiacriticalMarks": `[\x{300}-\x{36f}]`,
	"javaLowerCase":               `\p{Ll}`, "javaUpperCase": `\p{Lu}`, "javaDigit": `\p{Nd}`, "javaLetter": `\pL`,
}

func namedSet(name string) (runeSet, bool) {
	source, ok := javaClasses[name]
	if !ok {
		source = `\p{` + strings.TrimPrefix(name[strings.Index(name, "=")+1:], "Is") + `}`
	}
	parsed, err := syntax.Parse(source, syntax.Perl)
	if err != nil || parsed.Op != syntax.OpCharClass {
		return nil, false
	}
	var set runeSet
	for pair := range slices.Chunk(parsed.Rune, 2) {
		set = append(set, [2]rune(pair))
	}
	return set, true
}
