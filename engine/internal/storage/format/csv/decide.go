package csv

import (
	"fmt"
	"slices"

	"matchbook/engine/internal/storage/format/grid"
	"matchbook/engine/types"
)

// decision is how a column is read.
type decision struct {
	notation  *notation // nil for text
	needs     grid.Needs
	ambiguity string // why a column that fits some notation is text all the same
}

// conventions is what a file as a whole shows of its notations.
type conventions struct {
	chosen     bool // an option gives the decimal mark
	separator  string
	exact      bool
	pointDoubt bool               // 1.234 may well be a thousand
	settled    map[*notation]bool // the notations that prevail over their rivals
}

func (d *Detecting) conventionsOf(s *inference, columns []*columnStats) conventions {
	c := conventions{
		chosen:    d.given.decimal != "",
		separator: s.dialect.Separator,
		exact:     s.quoting == exact,
		settled:   map[*notation]bool{},
	}
	c.pointDoubt = c.separator == ";"
	shown, proven := map[*notation]bool{}, map[*notation]bool{}
	for _, e := range columns {
		for n, rival := range rivals {
			if r := e.candidate(n); r != nil && e.candidate(rival) == nil {
				shown[n] = shown[n] || c.isPlausible(*r) || r.needs.Digits.IsFractional() && c.separator != ","
				proven[n] = proven[n] || c.proves(*r)
			}
		}
	}
	c.pointDoubt = c.pointDoubt || shown[commaNumbers]
	for n, rival := range rivals {
		c.settled[n] = proven[n] && !shown[rival]
	}
	return c
}

// isPlausible reports whether a candidate is likelier than codes or lists. Semicolons are the sign of decimal commas.
func (c conventions) isPlausible(r candidate) bool {
	hasDecimalCommas := r.notation == commaNumbers && c.separator == ";" && r.needs.Digits.IsFractional()
	return r.confidence >= likely || c.chosen || hasDecimalCommas
}

// proves reports whether a column that fits only one of two rivals shows which the file's writer uses.
func (c conventions) proves(r candidate) bool {
	suitsSeparator := (r.notation == commaNumbers) == (c.separator == ";")
	return r.confidence == certain || r.needs.Digits.IsFractional() && c.isPlausible(r) && suitsSeparator
}

// decide returns the only plausible candidate of a column, or else text.
// It also returns the notation, if any, that other columns chose for it.
func (c conventions) decide(e *columnStats) (v decision, chosen *notation) {
	if e.filled {
		v.needs.Kind = grid.Word
	}
	if !e.seen {
		return decision{}, nil
	}
	candidates := slices.Clone(e.fitting)
	for n, rival := range rivals {
		isDisputed := e.disputed[[2]*notation{n, rival}] != "" || e.disputed[[2]*notation{rival, n}] != ""
		if c.settled[n] && isDisputed && e.candidate(n) != nil && e.candidate(rival) != nil {
			chosen = n
			candidates = slices.DeleteFunc(candidates, func(r candidate) bool {
				return r.notation == rival || r.notation == plainNumbers && n == commaNumbers
			})
		}
	}
	if len(candidates) == 0 {
		return v, nil
	}

	best := candidates[0]
	isPreferred := best.given || best.notation == plainNumbers && !c.pointDoubt
	for _, rival := range candidates[1:] {
		if text, ok := e.disputed[[2]*notation{best.notation, rival.notation}]; ok && !isPreferred {
			v.ambiguity = fmt.Sprintf("'%s' can be read in two ways. Choose with read_files(path, %s) or %s.",
				text, best.option, rival.option)
			return v, nil
		}
	}
	switch {
	case best.needs.Kind == grid.Word:
		v.ambiguity = "its amounts are in more than one currency."
	case !c.isPlausible(best):
		v.ambiguity = fmt.Sprintf("'%s' may be a list or a code. If it is a number, use read_files(path, %s).",
			e.odd, best.option)
	case best.isLongCode() && !c.exact, best.needs.Type() == types.String:
		v.notation = best.notation // for a type that the user lists
	default:
		return decision{notation: best.notation, needs: best.needs}, chosen
	}
	return v, nil
}

// decideColumns gives each column its decision, and says why one that looks typed is not.
func (d *Detecting) decideColumns(s *inference, columns []*columnStats, rows []grid.Row) {
	shared := d.conventionsOf(s, columns)
	for i := range s.Columns {
		c := &s.Columns[i]
		e := columns[c.Position]
		v, chosen := shared.decide(e)
		c.Needs = v.needs
		s.decisions = append(s.decisions, v)

		odd := oddValue(rows, c.Position, e)
		switch {
		case chosen != nil:
			text := fmt.Sprintf("The column `%s` can be read in two ways. Like the others, it is read with %s.",
				c.Name, chosen.option)
			s.Notes = append(s.Notes, grid.Note{Topic: "settled " + c.Name, Text: text})
		case v.ambiguity != "":
			s.Notes = append(s.Notes, grid.TextNote(c.Name, v.ambiguity))
		case odd != "":
			s.Notes = append(s.Notes, grid.OddNote(c.Name, odd))
		}
	}
}

// oddValue returns what made text of a column whose first rows are mostly not: a total, a unit, a slip.
// It has nothing to say of codes such as 01234, which are text by design.
func oddValue(rows []grid.Row, column int, e *columnStats) string {
	if len(e.fitting) > 0 || e.misfit == "" {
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
	if example := append(words, e.misfit)[0]; typed > len(words) && !code.MatchString(example) {
		return example
	}
	return ""
}
