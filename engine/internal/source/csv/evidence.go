package csv

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"matchbook/engine/internal/codec"
	"matchbook/engine/types"
)

// evidence is what a column's values have shown so far: the notations that fit them all.
type evidence struct {
	fitting  []candidate
	familiar shape
	filled   bool   // it has a value
	seen     bool   // it has one that is not a mark for none
	spoiler  string // the value that the last of them did not fit
	// disputed has, for a pair of notations, a value that they read differently.
	disputed   map[[2]*notation]string
	currencies []string // the signs among its values
}

type candidate struct {
	*notation
	t     *types.Type
	plain string // of the latest value
}

func newEvidence(notations []*notation) *evidence {
	e := &evidence{disputed: map[[2]*notation]string{}}
	for _, n := range notations {
		e.fitting = append(e.fitting, candidate{notation: n})
	}
	return e
}

// evidenceOf returns what one column of some records shows.
func (f *Format) evidenceOf(column int, records [][]codec.Field) *evidence {
	e := newEvidence(allNotations)
	for _, record := range records {
		if column < len(record) && f.hasValue(record[column]) {
			e.add(record[column].Text)
		}
	}
	return e
}

func (e *evidence) isTyped() bool { return e.seen && len(e.fitting) > 0 }

func isTyped(text string) bool {
	return text != "" && slices.ContainsFunc(allNotations, func(n *notation) bool {
		_, t := n.read(text)
		return t != nil
	})
}

// shape is a kind of value that can show nothing new about a column. Most values have it, and it is quick to tell.
type shape uint8

const (
	noShape shape = iota
	anyShape
	integerShape
	decimalShape
	dateShape
)

func (e *evidence) familiarShape() shape {
	if len(e.fitting) == 0 {
		return anyShape
	}
	switch best := e.fitting[0]; {
	case best.notation == isoDates:
		return dateShape
	case best.notation != plainNumbers:
		return noShape
	case best.t == types.Double && e.fitting[len(e.fitting)-1].notation != commaNumbers:
		return decimalShape
	default:
		return integerShape
	}
}

func (e *evidence) isFamiliar(text string) bool {
	const intDigits = 9
	switch e.familiar {
	case integerShape, decimalShape:
		unsigned := strings.TrimPrefix(text, "-")
		whole := leadingDigits(unsigned)
		if whole == 0 || whole > 1 && unsigned[0] == '0' {
			return false
		}
		if whole == len(unsigned) {
			return whole <= intDigits || codec.ShortNumberType(text) == e.fitting[0].t
		}
		fraction := unsigned[whole+1:]
		return e.familiar == decimalShape && whole <= 2*intDigits && unsigned[whole] == '.' && fraction != "" && leadingDigits(fraction) == len(fraction)
	case dateShape:
		_, ok := codec.ShortDate(text)
		return ok
	default:
		return e.familiar == anyShape
	}
}

func leadingDigits(text string) (n int) {
	for n < len(text) && text[n]-'0' <= 9 {
		n++
	}
	return n
}

// merge adds what a later section of the file shows.
func (e *evidence) merge(later *evidence) {
	if e.filled = e.filled || later.filled; !later.seen || len(e.fitting) == 0 {
		return
	}
	kept := e.fitting[:0]
	for _, c := range e.fitting {
		if at := slices.IndexFunc(later.fitting, func(other candidate) bool { return other.notation == c.notation }); at >= 0 {
			c.t = codec.Wider(c.t, later.fitting[at].t)
			kept = append(kept, c)
		}
	}
	e.fitting, e.seen, e.spoiler = kept, true, later.spoiler
	maps.Copy(e.disputed, later.disputed)
	for _, sign := range later.currencies {
		e.noteCurrency(sign)
	}
}

func (e *evidence) noteCurrency(sign string) {
	if sign != "" && !slices.Contains(e.currencies, sign) {
		e.currencies = append(e.currencies, sign)
	}
}

func (e *evidence) add(text string) {
	if !e.isFamiliar(text) {
		e.weigh(text)
	}
}

func (e *evidence) weigh(text string) {
	if e.filled = true; len(e.fitting) == 0 || isAbsent(text) {
		return
	}
	e.seen, text = true, strings.Clone(text) // it may be kept, and its record is only lent
	kept := e.fitting[:0]
	for _, c := range e.fitting {
		var t *types.Type
		if c.plain, t = c.read(text); t == nil {
			continue
		}
		c.t = codec.Wider(c.t, t)
		for _, other := range kept {
			if other.plain != c.plain {
				e.disputed[[2]*notation{other.notation, c.notation}] = text
			}
		}
		kept = append(kept, c)
	}
	e.fitting, e.spoiler = kept, text
	e.familiar = e.familiarShape()
	_, sign := cutCurrency(text)
	e.noteCurrency(sign)
}

func (e *evidence) fits(n *notation) bool {
	return e.seen && slices.ContainsFunc(e.fitting, func(c candidate) bool { return c.notation == n })
}

// refutes reports whether the column fits the rival of n, and not n.
func (e *evidence) refutes(n *notation) bool { return e.fits(rivals[n]) && !e.fits(n) }

// ruleOut drops a notation in favour of its rival, and reports whether they disagreed.
func (e *evidence) ruleOut(n *notation) (settled bool) {
	if !e.fits(n) || !e.fits(rivals[n]) {
		return false
	}
	settled = e.disputed[[2]*notation{n, rivals[n]}]+e.disputed[[2]*notation{rivals[n], n}] != ""
	e.fitting = slices.DeleteFunc(e.fitting, func(c candidate) bool {
		return c.notation == n || c.notation == plainNumbers && n == pointNumbers && settled
	})
	return settled
}

// verdict returns the column's notation and type, or nil and STRING. If two notations
// disagree, it also returns a value that shows it and the options that would choose.
func (e *evidence) verdict(trusted *notation) (n *notation, t *types.Type, doubt string) {
	if !e.seen || len(e.fitting) == 0 {
		return nil, types.String, ""
	}
	if len(e.currencies) > 1 {
		return nil, types.String, fmt.Sprintf("its amounts are in both %s and %s.", e.currencies[0], e.currencies[1])
	}
	best := e.fitting[0]
	for _, rival := range e.fitting[1:] {
		if value, ok := e.disputed[[2]*notation{best.notation, rival.notation}]; ok && best.notation != trusted {
			return nil, types.String, fmt.Sprintf("'%s' can be read in two ways. Choose with read_files(path, %s) or %s.", value, best.option, rival.option)
		}
	}
	return best.notation, best.t, ""
}
