package plaintext

import (
	"io"
	"strings"
	"unicode/utf8"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/codec"
	"matchbook/engine/internal/storage/format"
	"matchbook/engine/internal/storage/format/lines"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// OpenCSV is Hive's OpenCSVSerde. All its columns are strings, and no value spans lines.
type OpenCSV struct {
	serDe
	separator, quote, escape byte
}

// OpenCSVProperties are the keys of its options.
var OpenCSVProperties = []string{"separatorChar", "quoteChar", "escapeChar"}

// NewOpenCSV returns the format that the SerDe's properties describe.
func NewOpenCSV(job format.Job, o *codec.Options, env plan.Env) *OpenCSV {
	first := func(key, fallback string) byte {
		written := o.Text("", key) + fallback
		if written[0] >= utf8.RuneSelf {
			o.Fail(sqlerr.NotImplemented("a %s that is not ASCII", key))
		}
		return written[0]
	}
	c := &OpenCSV{newSerDe(job, o, env), first("separatorChar", ","), first("quoteChar", `"`), first("escapeChar", `"`)}
	if c.escape == '"' { // which Hive takes to mean the library's default
		c.escape = '\\'
	}
	if c.separator == c.quote || c.separator == c.escape || c.quote == c.escape {
		o.Refuse("separatorChar", string(c.separator),
			"one of three different characters, with quoteChar and escapeChar")
	}
	return c
}

// Holds implements format.Format.
func (*OpenCSV) Holds(t *types.Type) bool { return t.Kind == types.StringKind }

// Open matches fields to the wanted columns by position.
func (c *OpenCSV) Open(f format.File, wanted []types.Field) (format.Part, error) {
	return c.open(f, wanted, func(read []source.Field) rowReader {
		var fields []string
		return func(at *lines.Cursor, row []any) error {
			fields = c.split(fields[:0], at.Record)
			for i, r := range read {
				if r.Column < len(fields) {
					row[i] = fields[r.Column]
				}
			}
			return nil
		}
	}), nil
}

// split appends the fields of a line. One whose quote is never closed is left out, as in Hive.
func (c *OpenCSV) split(fields []string, line string) []string {
	if line == "" {
		return fields
	}
	var field []byte
	isQuoted, hasBegun := false, false
	for i := 0; i < len(line); i++ {
		here := line[i]
		isFollowedBy := func(next byte) bool { return i+1 < len(line) && line[i+1] == next }
		takesNext := (isQuoted || hasBegun) && (isFollowedBy(c.quote) || here == c.escape && isFollowedBy(c.escape))
		switch {
		case here == c.separator && !isQuoted:
			fields = append(fields, string(field))
			field, hasBegun = field[:0], false
		case here != c.quote && here != c.escape:
			field, hasBegun = append(field, here), true
		case takesNext:
			i++
			field = append(field, line[i])
			hasBegun = hasBegun != (here == c.quote)
		case here == c.quote:
			field = c.passQuote(field, line, i)
			isQuoted, hasBegun = !isQuoted, !hasBegun
		}
	}
	if isQuoted {
		return fields
	}
	return append(fields, string(field))
}

// passQuote returns a field after the quote at some place in its line. One in the midst of a field is kept,
// unless only blanks come before it. Hive does not look for such a quote among a line's first three characters.
func (c *OpenCSV) passQuote(field []byte, line string, at int) []byte {
	isWithin := at > 2 && at+1 < len(line) && line[at-1] != c.separator && line[at+1] != c.separator
	switch {
	case !isWithin:
		return field
	case len(field) > 0 && lines.IsBlank(string(field)):
		return field[:0]
	default:
		return append(field, c.quote)
	}
}

// NewWriter quotes every value. As in Hive, a NULL is written as nothing, and so is read as an empty string.
func (c *OpenCSV) NewWriter(w io.Writer, _ []types.Field) (format.Writer, error) {
	escape, quote := string(c.escape), string(c.quote)
	escaper := strings.NewReplacer(escape, escape+escape, quote, escape+quote)
	appendRow := func(b []byte, columns []*vec.Vector, row int) []byte {
		for i, column := range columns {
			if i > 0 {
				b = append(b, c.separator)
			}
			if !column.IsNull(row) {
				b = append(b, quote+escaper.Replace(column.Str(row))+quote...)
			}
		}
		return b
	}
	writer, err := c.writeLines(w, func() codec.RowAppender { return appendRow })
	return oneLineEach{writer}, err
}

// oneLineEach refuses the strings that would be read back as several rows.
type oneLineEach struct{ format.Writer }

func (w oneLineEach) Write(b *vec.Batch) error {
	for _, column := range lines.Flat(b) {
		for row := range b.Len {
			if !column.IsNull(row) && strings.ContainsAny(column.Str(row), "\r\n") {
				return sqlerr.New("TASK_WRITE_FAILED",
					"A value has a line break, which OpenCSVSerde cannot read back.").
					WithHint("Store the table USING csv with the option multiLine, or as Parquet.")
			}
		}
	}
	return w.Writer.Write(b)
}
