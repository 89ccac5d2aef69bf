package feed

import (
	"context"
	"slices"
	"strings"

	"matchbook/engine/internal/data/json"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/codec"
	"matchbook/engine/internal/storage/format/lines"
	"matchbook/engine/internal/storage/format/plaintext"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// The most that is read from a server for one batch, and for one record.
const (
	maxBatchRecords = 100_000
	maxBatchBytes   = 32 << 20
	maxRecordBytes  = 64 << 20
)

// decoder turns the records of Kafka or a socket into rows.
// A record is a value and its metadata, such as its key, offset and timestamp.
type decoder struct {
	columns []types.Field
	sources []int // for each column, its place in the metadata, or else one of the constants below
	parse   valueParser
	width   int // of a parsed value
	mode    lines.Mode

	rows      *vec.Batch
	malformed int64
}

// The sources of a column that is not metadata.
const (
	nextField     = -1 // of the value
	malformedText = -2 // the value, if it does not fit the columns
)

// valueParser passes emit each row in a record's value.
type valueParser func(value string, emit func(row []any, clean bool))

// newDecoder takes the columns for metadata if all have the names of metadata, and no format is given.
// Otherwise such a name has an underscore before it, and the other columns are read from the value.
func newDecoder(ctx context.Context, d Definition, o *codec.Options, metadata []types.Field) (*decoder, error) {
	policy := lines.PolicyOf(o)
	dec := &decoder{columns: d.Schema, mode: policy.Mode}
	if dec.columns == nil {
		dec.columns = metadata
	}

	format := valueFormat(d, o)
	isField := func(c types.Field) bool { return types.FindField(metadata, c.Name) < 0 }
	isRaw := format == "" && !slices.ContainsFunc(dec.columns, isField)
	var fields []types.Field
	for _, column := range dec.columns {
		from, err := sourceOf(column, metadata, isRaw, policy.Column)
		if err != nil {
			return nil, err
		}
		if from == nextField {
			fields = append(fields, column)
		}
		dec.sources = append(dec.sources, from)
	}
	dec.width = len(fields)

	switch {
	case d.Schema == nil && format != "":
		return nil, invalid("A stream of %s values needs a list of columns.", format)
	case isRaw:
		dec.parse = func(_ string, emit func([]any, bool)) { emit(nil, true) }
	case format == "json" || format == "":
		dec.parse = jsonValues(codec.JSONOf(o, d.Env), fields)
	case format == "csv" && slices.ContainsFunc(fields, func(f types.Field) bool { return f.Type.IsNested() }):
		return nil, invalid("A field of CSV cannot hold an array, a map or a struct.")
	case format == "csv":
		dec.parse = csvValues(codec.CSVOf(o, d.Env), fields)
	case format == "textfile":
		o.Exclude("files", "skip.header.line.count")
		hive := plaintext.NewHive(d.Job(ctx), o, d.Env)
		dec.parse = func(value string, emit func([]any, bool)) { emit(hive.Row(value, fields)) }
	default:
		return nil, sqlerr.NotImplemented("values in the format %s", format)
	}
	return dec, nil
}

// valueFormat returns the format of the records' values, or "" if the definition names none.
func valueFormat(d Definition, o *codec.Options) string {
	format := strings.ToLower(o.Text("", "format"))
	if !slices.Contains(fileFormats, d.Format) {
		return format
	}
	if format != "" && format != d.Format {
		o.Refuse("format", format, "left out, since the stream's format is "+d.Format)
	}
	return d.Format
}

// sourceOf returns a column's entry in a decoder's sources.
func sourceOf(column types.Field, metadata []types.Field, isRaw bool, corruptColumn string) (int, error) {
	name, hasUnderscore := strings.CutPrefix(column.Name, "_")
	if i := types.FindField(metadata, name); i >= 0 && (isRaw || hasUnderscore) {
		t := metadata[i].Type
		if !isAlike(t, column.Type) {
			return 0, invalid("The column `%s` must be %s.", column.Name, t.SQL()).
				WithHint("To read it from the value, add the option format.")
		}
		return i, nil
	}

	switch {
	case column.Name != corruptColumn:
		return nextField, nil
	case column.Type.Kind == types.StringKind:
		return malformedText, nil
	default:
		return 0, invalid("The column `%s` is for malformed records, and must be STRING.", column.Name)
	}
}

// isAlike reports whether two types differ at most in having text for bytes.
func isAlike(a, b *types.Type) bool {
	if vec.IsText(a) && vec.IsText(b) {
		return true
	}
	return a.Kind == b.Kind && slices.EqualFunc(a.Children(), b.Children(), isAlike)
}

func jsonValues(j codec.JSON, fields []types.Field) valueParser {
	row := vec.New(types.Struct(fields...))
	reader := j.Reader(row.Type, nil)
	scanner := json.Scanner{Syntax: j.Syntax}
	return func(value string, emit func([]any, bool)) {
		document, _, _ := scanner.Scan(value)
		objects, ok := document.AppendObjects(nil)
		if !ok {
			emit(make([]any, len(fields)), false)
			return
		}
		for _, object := range objects {
			clean := reader.Read(object, row.Reset(1), 0)
			emit(row.Get(0).([]any), clean)
		}
	}
}

func csvValues(c codec.CSV, fields []types.Field) valueParser {
	parsers := make([]codec.Parser, len(fields))
	for i, f := range fields {
		parsers[i] = c.Parser(f.Type)
	}
	return func(value string, emit func([]any, bool)) {
		texts, _ := c.Reading.Fields(value, nil)
		row := make([]any, len(fields))
		clean := len(texts) == len(fields)
		for i, text := range texts[:min(len(texts), len(row))] {
			if !c.IsNull(text) {
				row[i] = parsers[i](text.Text)
				clean = clean && row[i] != nil
			}
		}
		emit(row, clean)
	}
}

// add appends a record's rows. A nil value, such as a tombstone of Kafka's, gives NULLs.
func (d *decoder) add(value []byte, metadata ...any) (err error) {
	if d.rows == nil {
		d.rows = new(vec.Batch)
		for _, column := range d.columns {
			d.rows.Cols = append(d.rows.Cols, vec.New(column.Type))
		}
	}

	text := strings.ToValidUTF8(strings.TrimRight(string(value), "\r\n"), "\uFFFD")
	emit := func(row []any, clean bool) {
		d.malformed += int64(vec.Bit(!clean))
		switch {
		case clean:
			d.append(row, metadata, nil)
		case d.mode == lines.Permissive:
			d.append(row, metadata, text)
		case d.mode == lines.FailFast:
			err = sqlerr.New("MALFORMED_RECORD_IN_PARSING.WITHOUT_SUGGESTION",
				"The record %.200q does not fit the columns.", value)
		}
	}
	if value == nil {
		emit(make([]any, d.width), true)
	} else {
		d.parse(text, emit)
	}
	return err
}

func (d *decoder) append(row, metadata []any, malformed any) {
	for i, column := range d.rows.Cols {
		switch from := d.sources[i]; from {
		case nextField:
			column.AppendValue(row[0])
			row = row[1:]
		case malformedText:
			column.AppendValue(malformed)
		default:
			column.AppendValue(metadata[from])
		}
	}
	d.rows.Len++
}

// take returns the rows that were added since the last call.
func (d *decoder) take() Batch {
	rows, malformed := d.rows, d.malformed
	d.rows = nil
	d.malformed = 0
	if rows == nil {
		return Batch{}
	}
	return Batch{
		Table:     source.NewMemory(d.columns, []*vec.Batch{rows}),
		Malformed: func() int64 { return malformed },
	}
}
