package sqlgen

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// piece is a part of a query's text. One that stands in two places, as a grouping key does, is shrunk in both at once.
type piece struct {
	parts   []any    // strings and pieces
	kind    *kind    // of an expression
	simpler []*piece // what could stand in its place, besides the expressions inside it

	rows float64 // if set, the most that it gives

	isSetOperation bool
	isQuery        bool
	isOrdered      bool // a query whose rows have one right order
}

func sql(parts ...any) *piece { return &piece{parts: parts} }

func typed(k *kind, parts ...any) *piece { return &piece{parts: parts, kind: k} }

// optional returns a piece that can be left out.
func optional(parts ...any) *piece { return sql(parts...).or(sql()) }

func (p *piece) or(simpler ...*piece) *piece {
	p.simpler = append(p.simpler, simpler...)
	return p
}

// list puts commas between those of its items that are not empty.
type list []*piece

func (p *piece) String() string {
	var text strings.Builder
	p.write(&text)
	return text.String()
}

func (p *piece) write(text *strings.Builder) {
	for _, part := range p.parts {
		switch part := part.(type) {
		case *piece:
			part.write(text)
		case list:
			separator := ""
			for _, item := range part {
				if len(item.parts) > 0 {
					text.WriteString(separator)
					item.write(text)
					separator = ", "
				}
			}
		default:
			fmt.Fprint(text, part)
		}
	}
}

var (
	beforeWhole = []string{"(", ", ", "SELECT ", "WHERE ", "ON ", "HAVING ", "WHEN ", "THEN ", "ELSE "}
	afterWhole  = regexp.MustCompile(`^($|[),]| (AS|THEN|WHEN|ELSE|END|FROM|WHERE|GROUP|ORDER) )`)
)

// withoutSpareBrackets drops those around a whole argument or clause, which are slow to parse and hard to read.
func withoutSpareBrackets(text string) string {
	type bracket struct {
		at       int
		isNeeded bool
	}
	var open []bracket
	kept := []byte(text)
	for i, c := range kept {
		switch last := len(open) - 1; {
		case c == '(':
			follows := func(before string) bool { return strings.HasSuffix(text[:i], before) }
			isSyntax := strings.HasPrefix(text[i:], "(SELECT") || strings.HasPrefix(text[i:], "()")
			open = append(open, bracket{i, isSyntax || !slices.ContainsFunc(beforeWhole, follows)})
		case c == ',' && last >= 0:
			open[last].isNeeded = true
		case c == ')':
			if !open[last].isNeeded && afterWhole.MatchString(text[i+1:]) {
				kept[open[last].at], kept[i] = 0, 0
			}
			open = open[:last]
		}
	}
	return strings.ReplaceAll(string(kept), "\x00", "")
}

// inside returns the pieces within p, each before those within it.
func (p *piece) inside() (found []*piece) {
	for _, child := range p.children() {
		found = append(append(found, child), child.inside()...)
	}
	return found
}

func (p *piece) children() (found []*piece) {
	for _, part := range p.parts {
		switch part := part.(type) {
		case *piece:
			found = append(found, part)
		case list:
			found = append(found, part...)
		}
	}
	return found
}
