// Package xml reads and writes XML as Spark does: each element that has the name in the option rowTag is a row.
package xml

import (
	"fmt"
	"slices"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/run/codec"
	"matchbook/engine/internal/run/function/document"
	"matchbook/engine/internal/storage/format"
	"matchbook/engine/internal/storage/format/lines"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// Format implements format.Format.
type Format struct {
	job     format.Job
	rows    document.XMLRows
	tag     rowTag
	framing lines.Framing
	policy  lines.Policy
	key     string // all options, to tell apart what is inferred from a file

	root, declaration string // of the files that are written
}

// New returns the format that Spark's options describe.
func New(job format.Job, o *codec.Options, env plan.Env) *Format {
	f := &Format{
		job:         job,
		tag:         rowTag(o.Text("", "rowTag")),
		policy:      lines.PolicyOf(o),
		key:         fmt.Sprint(o, env.Zone, env.CaseSensitive, env.LegacyTime),
		root:        o.Text("ROWS", "rootTag"),
		declaration: o.Text(`version="1.0" encoding="UTF-8" standalone="yes"`, "declaration"),
	}
	if f.tag == "" {
		o.Fail(sqlerr.New("XML_ROW_TAG_MISSING", "XML needs the option rowTag, which names the element of each row."))
	}
	for _, key := range []string{"rowValidationXSDPath", "wildcardColName"} {
		if _, isGiven := o.Lookup(key); isGiven {
			o.Fail(sqlerr.NotImplemented("the option %s", key))
		}
	}
	for _, key := range []string{"ignoreNamespace", "prefersDecimal"} {
		if o.Flag(false, key) {
			o.Fail(sqlerr.NotImplemented("the option %s", key))
		}
	}
	f.framing = lines.Framing{Encoding: lines.Encoding(o), End: f.tag.end, Ignore: f.tag.isAbsent}
	f.rows = document.XMLRowsOf(o, env)
	return f
}

// Extension implements format.Format.
func (*Format) Extension() string { return ".xml" }

// Holds reports whether XML can spell t.
func (*Format) Holds(t *types.Type) bool {
	lacking := []types.Kind{types.VariantKind, types.CalendarIntervalKind, types.NullKind}
	return !t.Contains(func(t *types.Type) bool { return slices.Contains(lacking, t.Kind) })
}

var inferences = format.NewMemo[*types.Type]()

// Infer reads every row.
func (f *Format) Infer(files []format.File) ([]types.Field, error) {
	perFile, err := format.Learn(f.job, files, func(file format.File) (*types.Type, error) {
		return inferences.Get(file, f.key, func() (*types.Type, error) { return f.inferFile(file) })
	})
	if err != nil {
		return nil, err
	}
	merged := types.Struct()
	for _, row := range perFile {
		merged = f.rows.Merge(merged, row)
	}
	columns := f.rows.Columns(merged)
	if len(columns) == 0 {
		return nil, sqlerr.New("UNABLE_TO_INFER_SCHEMA", "No element <%s> has anything in it.", f.tag).
			WithHint("Check the option rowTag, in which letter case counts.")
	}
	return columns, nil
}

func (f *Format) inferFile(file format.File) (*types.Type, error) {
	merged := types.Struct()
	err := f.framing.Each(f.job, file, func(c *lines.Cursor) (bool, error) {
		f.tag.trim(c)
		row := f.rows.Infer(c.Record)
		switch {
		case row != nil:
		case f.policy.Mode == lines.FailFast:
			return false, c.Place.Errorf("starts with %.40q, which is not well-formed XML", c.Record)
		case f.policy.Mode == lines.Drop:
			return true, nil
		default:
			row = types.Struct(types.Field{Name: f.policy.Column, Type: types.String, Nullable: true})
		}
		if !row.Equal(merged) {
			merged = f.rows.Merge(merged, row)
		}
		return true, nil
	})
	return merged, err
}

// Open matches elements and attributes to the wanted columns by name.
func (f *Format) Open(file format.File, wanted []types.Field) (format.Part, error) {
	newDecoder := func(read []source.Field) lines.Decoder {
		return f.decoder(wanted, source.Request{Fields: read}.Columns())
	}
	return lines.NewPart(f.job, file, wanted, f.framing, newDecoder), nil
}

// decoder reads all of each row, so that whether it is malformed does not depend on the query.
func (f *Format) decoder(schema []types.Field, columns []int) lines.Decoder {
	row := types.Struct(schema...)
	shownAt := slices.IndexFunc(columns, func(c int) bool {
		return schema[c].Name == f.policy.Column && schema[c].Type.Kind == types.StringKind
	})
	values := make([]any, len(columns))
	return func(c *lines.Cursor, rows *lines.Rows) error {
		f.tag.trim(c)
		fields, clean := f.rows.Read(c.Record, row)
		clear(values)
		for i, column := range columns {
			if fields != nil {
				values[i] = fields[column]
			}
		}
		rows.Add(values)
		if !clean {
			return f.policy.Malformed(c, rows, shownAt)
		}
		return nil
	}
}
