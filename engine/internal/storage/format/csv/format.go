// Package csv reads and writes delimited text, in two ways.
//
// Format does as Spark does: it believes its options and their defaults. Detecting, for
// FROM 'file.csv', works out from each file how it was written, and says when it cannot.
package csv

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/codec"
	"matchbook/engine/internal/storage/format"
	"matchbook/engine/internal/storage/format/grid"
	"matchbook/engine/internal/storage/format/lines"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/types"
)

// Format is CSV as Spark reads and writes it.
type Format struct {
	codec.CSV
	job           format.Job
	framing       lines.Framing
	policy        lines.Policy
	header, infer bool
	headerChosen  bool
	checks        checks
	key           string // all options, to tell apart what is learned from a file
}

// New returns the format that Spark's options describe.
func New(job format.Job, o *codec.Options, env plan.Env) *Format {
	f := &Format{
		CSV:    codec.CSVOf(o, env),
		job:    job,
		policy: lines.PolicyOf(o),
		header: o.Flag(false, "header"),
		infer:  o.Flag(false, "inferSchema"),
		key:    fmt.Sprint(o, env.Zone, env.LegacyTime),
		checks: checksOf(o),
	}
	_, f.headerChosen = o.Lookup("header")
	comment := o.Character("", "comment")
	f.framing = lines.Framing{Encoding: lines.Encoding(o), Break: lines.Break(o), Ignore: func(record string) bool {
		return lines.IsBlank(record) || comment != 0 && record[0] == comment
	}}
	f.Reading.Break = f.framing.Break
	f.Writing.Break = f.framing.Break
	f.Writing.Comment = comment
	if o.Flag(false, "multiLine") {
		f.framing.End = f.Reading.RecordEnd
	}
	return f
}

// Extension implements format.Format.
func (*Format) Extension() string { return ".csv" }

// Holds reports whether t is a plain value.
func (*Format) Holds(t *types.Type) bool {
	lacking := []types.Kind{types.NullKind, types.VariantKind, types.CalendarIntervalKind}
	return !t.IsNested() && !slices.Contains(lacking, t.Kind)
}

func (f *Format) rows() lines.Framing {
	framing := f.framing
	if f.header {
		framing.Skip = 1
	}
	return framing
}

// Infer names the columns by the first record, and with inferSchema finds their types in all.
func (f *Format) Infer(all []format.File) (schema []types.Field, err error) {
	for i := 0; i < len(all) && schema == nil && err == nil; i++ {
		err = f.framing.Each(f.job, all[i], func(c *lines.Cursor) (bool, error) {
			first, _ := f.Reading.Fields(c.Record, nil)
			header := make([]string, len(first))
			if f.header {
				header = texts(first)
			}
			for _, name := range grid.ColumnNames(header) {
				schema = append(schema, types.Field{Name: name, Type: types.String, Nullable: true})
			}
			return false, nil
		})
	}

	found := make([]*types.Type, len(schema))
	if f.infer && err == nil {
		found, err = f.inferTypes(all, len(schema))
	}
	for c := range schema {
		schema[c].Type = cmp.Or(found[c], types.String)
	}
	return schema, err
}

// sectionTypes spares a DataFrame, which is analyzed at each use, from reading its files for their types each time.
var sectionTypes = format.NewMemo[[][]*types.Type]()

// inferTypes is typesIn for all of some files.
func (f *Format) inferTypes(all []format.File, width int) ([]*types.Type, error) {
	perFile, err := format.Learn(f.job, all, func(file format.File) ([][]*types.Type, error) {
		return sectionTypes.Get(file, fmt.Sprint(f.key, width), func() ([][]*types.Type, error) {
			return lines.ReadSections(f.job, new(f.rows()), file, func(c *lines.Cursor) ([]*types.Type, error) {
				return f.typesIn(c, width), nil
			})
		})
	})

	found := make([]*types.Type, width)
	for _, section := range slices.Concat(perFile...) {
		for c, t := range section {
			if t != nil {
				found[c] = codec.Wider(found[c], t)
			}
		}
	}
	return found, err
}

// typesIn returns the type of each column, or nil for one without values.
func (f *Format) typesIn(at *lines.Cursor, width int) []*types.Type {
	found := make([]*types.Type, width)
	typeOf := f.Classifier()
	var fields []codec.Field
	at.Lend()
	for at.Next() {
		fields, _ = f.Reading.Leading(at.Record, fields[:0], width)
		for c, value := range fields {
			if found[c] != types.String && !f.IsNull(value) {
				found[c] = codec.Wider(found[c], typeOf(value.Text))
			}
		}
	}
	return found
}

// Open matches fields to the wanted columns by position.
func (f *Format) Open(file format.File, wanted []types.Field) (format.Part, error) {
	if err := f.checkHeader(file, wanted); err != nil {
		return nil, err
	}
	newDecoder := func(read []source.Field) lines.Decoder {
		return f.decoder(wanted, source.Request{Fields: read}.Columns())
	}
	part := lines.NewPart(f.job, file, wanted, f.rows(), newDecoder)
	return part, f.adviseOnHeader(file, wanted)
}

// slot is a column that is being read, and the field that fills it.
type slot struct {
	column, field int
	set           codec.Setter
	mayBeCode     bool // it was inferred to hold numbers
}

// decoder reads some columns of a schema. The one for the text of malformed records, if any, stands for no field.
func (f *Format) decoder(schema []types.Field, columns []int) lines.Decoder {
	corrupt := slices.IndexFunc(schema, func(c types.Field) bool {
		return c.Name == f.policy.Column && c.Type.Kind == types.StringKind
	})
	shownAt := slices.Index(columns, corrupt)
	width := len(schema) - vec.Bit(corrupt >= 0)

	needed := 0
	var slots []slot
	for i, c := range columns {
		if t := schema[c].Type; c != corrupt {
			field := c - vec.Bit(corrupt >= 0 && c > corrupt)
			slots = append(slots, slot{i, field, f.Setter(t), f.infer && t.IsNumeric()})
			needed = max(needed, field+1)
		}
	}

	// Spark counts the fields of a record only if it reads them all, or the record may span lines.
	multiLine := f.framing.End != nil
	counts := len(columns) >= width || multiLine
	var fields []codec.Field
	return func(at *lines.Cursor, rows *lines.Rows) error {
		most := needed
		if counts || f.checks.limited || strings.IndexByte(at.Record, f.Reading.Quote) >= 0 {
			most = math.MaxInt
		}
		record := at.Record
		if multiLine && at.CRLF && f.framing.Break == "" {
			record = strings.ReplaceAll(record, "\r\n", "\n")
		}

		var regular bool
		fields, regular = f.Reading.Leading(record, fields[:0], most)
		if !regular {
			f.adviseOnQuotes(at)
		}
		if err := f.checks.checkSize(at, fields); err != nil {
			return err
		}

		row := rows.Next()
		malformed := counts && len(fields) != width
		for _, s := range slots {
			v := rows.Cols[s.column]
			switch {
			case s.field >= len(fields) || f.IsNull(fields[s.field]):
				v.SetNull(row)
			case !s.set(v, row, fields[s.field].Text):
				v.SetNull(row)
				malformed = true
			case s.mayBeCode && codec.HasLeadingZero(fields[s.field].Text):
				adviseOnZeros(at, fields[s.field].Text)
			}
		}
		if shownAt >= 0 {
			rows.Cols[shownAt].SetNull(row)
		}
		if malformed {
			return f.policy.Malformed(at, rows, shownAt)
		}
		return nil
	}
}

// NewWriter implements format.Format.
func (f *Format) NewWriter(w io.Writer, schema []types.Field) (format.Writer, error) {
	newAppender := func() codec.RowAppender { return f.RowWriter(schema) }
	if !f.header {
		return f.framing.NewWriter(w, newAppender)
	}
	names := make([]string, len(schema))
	for i, column := range schema {
		names[i] = f.SpellField(column.Name, true)
	}
	return f.framing.NewWriter(w, newAppender, strings.Join(names, f.Writing.Separator))
}
