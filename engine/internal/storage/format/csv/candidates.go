package csv

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"matchbook/engine/internal/run/codec"
	"matchbook/engine/internal/storage/format/grid"
	"matchbook/engine/types"
)

// columnStats is what a column's values have shown so far: the notations that fit them all.
type columnStats struct {
	fitting  []candidate
	zone     *time.Location
	familiar shape
	filled   bool   // it has a value
	seen     bool   // it has one that is not a mark for none
	misfit   string // the value that the last of them did not fit
	odd      string // a value that is not spelled plainly
	// disputed has, for a pair of notations, a value that they read differently.
	disputed map[[2]*notation]string
}

// candidate is a column in one notation.
type candidate struct {
	*notation
	needs      grid.Needs
	confidence confidence
	plain      string // of the latest value
}

func newColumnStats(notations []*notation, zone *time.Location) *columnStats {
	e := &columnStats{zone: zone, disputed: map[[2]*notation]string{}}
	for _, n := range notations {
		e.fitting = append(e.fitting, candidate{notation: n})
	}
	return e
}

// observe drops the notations that a value does not fit.
func (e *columnStats) observe(text string) {
	e.filled = true
	if len(e.fitting) == 0 || grid.IsNullMarker(text) {
		return
	}
	if len(text) > excerptBytes { // no number or date is so long, and each notation would copy it to say so
		e.fitting = nil
		text = text[:excerptBytes]
	}
	text = strings.Clone(text) // it may be kept, and its record is only lent
	kept := e.fitting[:0]
	for _, r := range e.fitting {
		v, ok := r.read(text)
		if !ok {
			continue
		}
		needs, _ := grid.NeedsOf(r.kind, v.plain, e.zone) // the notation has checked it
		needs.Currency = v.currency
		r.needs.Merge(needs)
		r.confidence = max(r.confidence, v.confidence)
		r.plain = v.plain
		for _, other := range kept {
			if other.plain != r.plain {
				e.disputed[[2]*notation{other.notation, r.notation}] = text
			}
		}
		kept = append(kept, r)
	}
	if len(kept) > 0 && kept[0].plain != text {
		e.odd = text
	}
	e.fitting = kept
	e.seen = true
	e.misfit = text
	e.familiar = e.familiarShape()
}

// declareText records that the file itself says that the column is text.
func (e *columnStats) declareText() {
	*e = columnStats{filled: true, seen: true, familiar: anyShape, disputed: e.disputed}
}

// merge adds what a later section of the file shows.
func (e *columnStats) merge(later *columnStats) {
	e.filled = e.filled || later.filled
	if !later.seen || len(e.fitting) == 0 {
		return
	}
	kept := e.fitting[:0]
	for _, r := range e.fitting {
		if other := later.candidate(r.notation); other != nil {
			r.needs.Merge(other.needs)
			r.confidence = max(r.confidence, other.confidence)
			kept = append(kept, r)
		}
	}
	e.fitting = kept
	e.seen = true
	e.misfit = later.misfit
	e.odd = cmp.Or(e.odd, later.odd)
	maps.Copy(e.disputed, later.disputed)
}

// candidate returns the column in a notation, or nil if it does not fit.
func (e *columnStats) candidate(n *notation) *candidate {
	at := slices.IndexFunc(e.fitting, func(r candidate) bool { return r.notation == n })
	if at < 0 || !e.seen {
		return nil
	}
	return &e.fitting[at]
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

func (e *columnStats) familiarShape() shape {
	if len(e.fitting) == 0 {
		return anyShape
	}
	best := e.fitting[0]
	switch {
	case best.notation == isoDates:
		return dateShape
	case best.notation != plainNumbers:
		return noShape
	case best.needs.Digits.IsFractional() && e.fitting[len(e.fitting)-1].notation != commaNumbers:
		return decimalShape
	default:
		return integerShape
	}
}

// observeFamiliar takes in a value of the familiar shape, and reports whether it is one.
func (e *columnStats) observeFamiliar(text string) bool {
	switch e.familiar {
	case integerShape, decimalShape:
		return e.observeNumber(text)
	case dateShape:
		_, ok := codec.ShortDate(text)
		return ok || e.observeTimestamp(text)
	default:
		return e.familiar == anyShape
	}
}

func (e *columnStats) observeTimestamp(text string) bool {
	_, rest, ok := codec.ShortLocal(text)
	// The other notations that may still fit know neither T nor Z.
	if !ok || rest != "" && rest != "Z" || len(e.fitting) > 1 && strings.ContainsAny(text, "TZ") {
		return false
	}
	needs, _ := grid.NeedsOf(grid.Datetime, text, e.zone) // only numbers can fail
	for i := range e.fitting {
		e.fitting[i].needs.Merge(needs)
	}
	return true
}

func (e *columnStats) observeNumber(text string) bool {
	unsigned := strings.TrimPrefix(text, "-")
	whole, scale := codec.LeadingDigits(unsigned), 0
	if whole == 0 || whole > 1 && unsigned[0] == '0' {
		return false
	}
	if whole < len(unsigned) {
		scale = codec.LeadingDigits(unsigned[whole+1:])
		if e.familiar != decimalShape || unsigned[whole] != '.' || scale == 0 || whole+1+scale != len(unsigned) {
			return false
		}
	}
	if scale == 0 && whole <= codec.IntDigits || scale > 0 && whole+scale <= codec.DoubleDigits {
		for i := range e.fitting {
			e.fitting[i].needs.Digits.Cover(whole, scale)
		}
		return true
	}
	digits, _ := codec.DigitsOf(text) // it has the shape of a number
	for i := range e.fitting {
		e.fitting[i].needs.Digits.Merge(digits)
	}
	return true
}

// isLongCode reports whether a candidate is of runs of digits too long for BIGINT,
// which are ids more often than amounts.
func (r candidate) isLongCode() bool {
	return r.kind == grid.Number && !r.needs.Digits.IsFractional() && r.needs.Type().Kind == types.DecimalKind
}
