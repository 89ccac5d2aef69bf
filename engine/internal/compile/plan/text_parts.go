package plan

import "strings"

// PartKind is what a part of an operator's line is.
type PartKind uint8

// The kinds of part.
const (
	PlainPart      PartKind = iota
	PipelinePart            // "*(1) "
	IDPart                  // the #3L of id#3L
	UnresolvedPart          // 'id
)

// Part is a piece of an operator's line.
type Part struct {
	Kind PartKind
	Text string
}

// delimiter stands on both sides of a marked part, whose first byte is its kind. No UTF-8 text holds it.
const delimiter = "\xff"

// Mark returns text as a part of the given kind, if the style tells parts apart.
func (s Style) Mark(kind PartKind, text string) string {
	if s != markedStyle {
		return text
	}
	return delimiter + string(rune(kind)) + text + delimiter
}

// unmarked returns the one of Spark's styles that s reads as.
func (s Style) unmarked() Style {
	if s == markedStyle {
		return PlanStyle
	}
	return s
}

// Parts returns Label(n) in pieces. They are told apart as they are written, so a user's text that
// looks like an id or an unresolved name is never taken for one.
func Parts(n Node) []Part {
	lead := choose(Resolved(n), "", "'")
	plain := lead + n.Spell(PlanStyle)
	whole := []Part{{PlainPart, plain}}
	if strings.Contains(plain, delimiter) {
		return whole
	}
	var parts []Part
	var joined strings.Builder
	for i, piece := range strings.Split(lead+n.Spell(markedStyle), delimiter) {
		part := Part{PlainPart, piece}
		if isMarked := i%2 == 1; isMarked && piece != "" {
			part = Part{PartKind(piece[0]), piece[1:]}
		}
		if part.Text != "" {
			parts = append(parts, part)
			joined.WriteString(part.Text)
		}
	}
	if joined.String() != plain { // a function has respelled its arguments
		return whole
	}
	return parts
}
