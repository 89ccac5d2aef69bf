package regex

import (
	"strings"
	"unicode"
)

const maxClassDepth = 100

// class reads what follows a [.
func (t *translator) class(depth int) runeSet {
	if depth > maxClassDepth {
		t.fail("its classes nest too deeply")
	}

	negated := t.accept("^")
	var operands []runeSet // of &&, which passes over an empty one
	var members []runeSet
	endOperand := func() {
		if members != nil {
			operands = append(operands, union(members...))
			members = nil
		}
	}

	for t.skipComments(); t.err == nil && (members == nil && operands == nil || !t.accept("]")); t.skipComments() {
		switch {
		case t.accept("&&"):
			endOperand()
		case t.accept("["):
			members = append(members, t.class(depth+1))
		default:
			members = append(members, t.classMember())
		}
	}
	endOperand()

	set := everyRune
	for _, operand := range operands {
		set = set.intersect(operand)
	}
	if negated {
		return set.complement()
	}
	return set
}

func union(sets ...runeSet) (all runeSet) {
	for _, set := range sets {
		all = append(all, set...)
	}
	return all
}

// classMember reads a character, a range of them, or an escape that names a class.
func (t *translator) classMember() runeSet {
	var low rune
	switch {
	case !t.accept(`\`):
		low = t.next()
	case t.startsWithAny(classEscapes):
		return t.escapedClass()
	default:
		low = t.escapedRune()
	}

	t.skipComments()
	if strings.HasPrefix(t.rest, "-]") || strings.HasPrefix(t.rest, "-[") || !t.accept("-") {
		return t.flags.character(low)
	}

	t.skipComments()
	high := t.next()
	if high == '\\' {
		high = t.escapedRune()
	}
	if high < low {
		t.fail("a range of characters runs backwards")
	}
	return t.flags.span(low, high)
}

// classEscapes are the letters that name a class after a backslash. A capital names its complement.
const classEscapes = "dDhHpPsSvVwW"

func (t *translator) escapedClass() runeSet {
	letter := t.next()
	var set runeSet
	switch unicode.ToLower(letter) {
	case 'd':
		set = t.namedClass("Digit")
	case 's':
		set = t.namedClass("Space")
	case 'w':
		set = t.flags.word()
	case 'h':
		set = union(setOf("\t\u180e"), tableSet(unicode.Zs))
	case 'v':
		set = verticalSpace
	default:
		set = t.namedClass(t.className())
	}

	if unicode.IsUpper(letter) {
		return set.complement()
	}
	return set
}

// className reads what follows \p.
func (t *translator) className() string {
	if !t.accept("{") {
		return string(t.next())
	}
	name, rest, closed := strings.Cut(t.rest, "}")
	t.rest = rest
	if !closed {
		t.fail(`a \p{ is not closed`)
	}
	return name
}
