package csv

import (
	"fmt"
	"slices"

	"matchbook/engine/internal/storage/format/grid"
	"matchbook/engine/types"
)

// verdict is how a column is read.
type verdict struct {
	notation *notation // nil for text
	needs    grid.Needs
	doubt    string // why a column that fits some notation is text all the same
}

// habits is what a file as a whole shows of its notations.
type habits struct {
	chosen     bool // an option gives the decimal mark
	separator  string
	exact      bool
	pointDoubt bool               // 1.234 may well be a thousand
	settled    map[*notation]bool // the notations that prevail over their rivals
}

func (d *Detecting) habitsOf(s *survey, columns []*evidence) habits {
	h := habits{chosen: d.given.decimal != "", separator: s.dialect.Separator, exact: s.quoting == exact, settled: map[*notation]bool{}}
	h.pointDoubt = h.separator == ";"
	shown, proven := map[*notation]bool{}, map[*notation]bool{}
	for _, e := range columns {
		for n, rival := range rivals {
			if r := e.reading(n); r != nil && e.reading(rival) == nil {
				shown[n] = shown[n] || h.isPlausible(*r) || r.needs.Digits.IsFractional() && h.separator != ","
				proven[n] = proven[n] || h.proves(*r)
			}
		}
	}
	h.pointDoubt = h.pointDoubt || shown[commaNumbers]
	for n, rival := range rivals {
		h.settled[n] = proven[n] && !shown[rival]
	}
	return h
}

// isPlausible reports whether a reading is likelier than codes or lists. Semicolons are the sign of decimal commas.
func (h habits) isPlausible(r reading) bool {
	return r.evidence >= likely || h.chosen || r.notation == commaNumbers && h.separator == ";" && r.needs.Digits.IsFractional()
}

// proves reports whether a column that fits only one of two rivals shows which the file's writer uses.
func (h habits) proves(r reading) bool {
	return r.evidence == certain || r.needs.Digits.IsFractional() && h.isPlausible(r) && (r.notation == commaNumbers) == (h.separator == ";")
}

// judge returns the only plausible reading of a column, or else text. It also returns the notation, if any, that other columns chose for it.
func (h habits) judge(e *evidence) (v verdict, chosen *notation) {
	if e.filled {
		v.needs.Kind = grid.Word
	}
	if !e.seen {
		return verdict{}, nil
	}
	readings := slices.Clone(e.fitting)
	for n, rival := range rivals {
		if h.settled[n] && e.disputed[[2]*notation{n, rival}]+e.disputed[[2]*notation{rival, n}] != "" && e.reading(n) != nil && e.reading(rival) != nil {
			chosen = n
			readings = slices.DeleteFunc(readings, func(r reading) bool { return r.notation == rival || r.notation == plainNumbers && n == commaNumbers })
		}
	}
	if len(readings) == 0 {
		return v, nil
	}
	best := readings[0]
	for _, rival := range readings[1:] {
		if text, ok := e.disputed[[2]*notation{best.notation, rival.notation}]; ok && !best.given && (best.notation != plainNumbers || h.pointDoubt) {
			v.doubt = fmt.Sprintf("'%s' can be read in two ways. Choose with read_files(path, %s) or %s.", text, best.option, rival.option)
			return v, nil
		}
	}
	switch {
	case best.needs.Kind == grid.Word:
		v.doubt = "its amounts are in more than one currency."
	case !h.isPlausible(best):
		v.doubt = fmt.Sprintf("'%s' may be a list or a code. If it is a number, use read_files(path, %s).", e.odd, best.option)
	case best.isLongCode() && !h.exact, best.needs.Type() == types.String:
		v.notation = best.notation // for a type that the user lists
	default:
		return verdict{notation: best.notation, needs: best.needs}, chosen
	}
	return v, nil
}

// conclude gives each column its verdict, and says why one that looks typed is not.
func (d *Detecting) conclude(s *survey, columns []*evidence, rows []grid.Row) {
	h := d.habitsOf(s, columns)
	for i := range s.Columns {
		c := &s.Columns[i]
		e := columns[c.Position]
		v, chosen := h.judge(e)
		c.Needs = v.needs
		s.verdicts = append(s.verdicts, v)
		switch odd := oddValue(rows, c.Position, e); {
		case chosen != nil:
			text := fmt.Sprintf("The column `%s` can be read in two ways. Like the others, it is read with %s.", c.Name, chosen.option)
			s.Notes = append(s.Notes, grid.Note{Topic: "settled " + c.Name, Text: text})
		case v.doubt != "":
			s.Notes = append(s.Notes, grid.TextNote(c.Name, v.doubt))
		case odd != "":
			s.Notes = append(s.Notes, grid.OddNote(c.Name, odd))
		}
	}
}

// oddValue returns what made text of a column whose first rows are mostly not: a total, a unit, a slip.
// It has nothing to say of codes such as 01234, which are text by design.
func oddValue(rows []grid.Row, column int, e *evidence) string {
	if len(e.fitting) > 0 || e.spoiler == "" {
		return ""
	}
	var words []string
	typed := 0
	for _, row := range rows {
		switch cell := row.Cell(column); {
		case cell.Kind == grid.Word:
			words = append(words, cell.Text)
		case cell.Kind > grid.Word:
			typed++
		}
	}
	if example := append(words, e.spoiler)[0]; typed > len(words) && !code.MatchString(example) {
		return example
	}
	return ""
}
