package csv

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"matchbook/engine/internal/run/codec"
	"matchbook/engine/internal/storage/format"
	"matchbook/engine/internal/storage/format/lines"
	"matchbook/engine/types"
)

// checks are Spark's options that make an error of a file that could otherwise be read.
type checks struct {
	header              bool // it must name the table's columns
	limited             bool
	columns, characters int
}

func checksOf(o *codec.Options) checks {
	limit := func(key string) int {
		written := o.Text("-1", key)
		n, err := strconv.Atoi(written)
		if err != nil {
			o.Refuse(key, written, "a whole number")
		}
		if n < 0 {
			return math.MaxInt
		}
		return n
	}
	c := checks{
		header:     !o.Flag(true, "enforceSchema"),
		columns:    limit("maxColumns"),
		characters: limit("maxCharsPerColumn"),
	}
	c.limited = min(c.columns, c.characters) < math.MaxInt
	return c
}

func (c checks) checkSize(at *lines.Cursor, fields []codec.Field) error {
	if !c.limited {
		return nil
	}
	if len(fields) > c.columns {
		return at.Place.Errorf("has more values than the option maxColumns allows")
	}
	if slices.ContainsFunc(fields, func(f codec.Field) bool { return utf8.RuneCountInString(f.Text) > c.characters }) {
		return at.Place.Errorf("has a longer value than the option maxCharsPerColumn allows")
	}
	return nil
}

func (f *Format) checkHeader(file format.File, columns []types.Field) error {
	if !f.header || !f.checks.header {
		return nil
	}
	var names []string
	for _, column := range columns {
		if column.Name != f.policy.Column {
			names = append(names, column.Name)
		}
	}
	return f.framing.Each(f.job, file, func(at *lines.Cursor) (bool, error) {
		header, _ := f.Reading.Fields(at.Record, nil)
		if !slices.EqualFunc(texts(header), names, strings.EqualFold) {
			return false, at.Place.Errorf("names the columns %q, and not %q", texts(header), names)
		}
		return false, nil
	})
}
