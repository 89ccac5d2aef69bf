package encode

import (
	"cmp"
	"strings"
	"unicode/utf8"

	"matchbook/engine/internal/data/decimal"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/storage/format/orc/meta"
)

// tally is the statistics of a column in some rows. The bounds of decimals are still numbers.
// Where there are values and no bounds, those are not known.
type tally meta.Summary

// count has each row group that has values tallied.
func (c *column) count(tallyOf func(t *tally, from, to int)) {
	for group := range c.tallies {
		if from, to := c.cuts[group], c.cuts[group+1]; from < to {
			tallyOf(&c.tallies[group], from, to)
		}
	}
}

func (c *column) boundWords(words []int64) {
	c.count(func(t *tally, from, to int) { t.Min, t.Max = vec.RangeOf(words[from:to], nil) })
}

// setTexts leaves out bounds that would bloat the footer, or that Java would not compare as bytes.
func (t *tally) setTexts(least, greatest string) {
	const longest = 1024
	if max(len(least), len(greatest)) <= longest && utf8.ValidString(least) && utf8.ValidString(greatest) {
		t.Min, t.Max = strings.Clone(least), strings.Clone(greatest)
	}
}

func (t *tally) add(other tally) {
	switch {
	case other.Values == 0:
	case t.Values == 0 || other.Min == nil:
		t.Min, t.Max = other.Min, other.Max
	case t.Min != nil:
		if compare(other.Min, t.Min) < 0 {
			t.Min = other.Min
		}
		if compare(other.Max, t.Max) > 0 {
			t.Max = other.Max
		}
	}
	t.Values += other.Values
	t.HasNull = t.HasNull || other.HasNull
	t.Trues += other.Trues
	t.Bytes += other.Bytes
	t.Sum += other.Sum
}

func compare(a, b any) int {
	switch a := a.(type) {
	case int64:
		return cmp.Compare(a, b.(int64))
	case float64:
		return vec.CompareFloats(a, b.(float64))
	case string:
		return cmp.Compare(a, b.(string))
	default:
		return a.(decimal.Int128).Cmp(b.(decimal.Int128))
	}
}

func (t tally) encode(stored meta.Type) meta.Statistics {
	if least, isDecimal := t.Min.(decimal.Int128); isDecimal {
		t.Min = decimal.Format(least, int(stored.Scale))
		t.Max = decimal.Format(t.Max.(decimal.Int128), int(stored.Scale))
	}
	return meta.Summary(t).Encode(stored.Kind)
}
