// Package jsonl reads and writes files of JSON objects: one on each line, as Spark expects, or laid out freely.
package jsonl

import (
	"fmt"
	"io"
	"slices"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/json"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/run/codec"
	"matchbook/engine/internal/storage/format"
	"matchbook/engine/internal/storage/format/lines"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/types"
)

// Format is JSON.
type Format struct {
	codec.JSON
	Rescued string // the column, if any, for the values that fit no other

	job       format.Job
	framing   lines.Framing
	policy    lines.Policy
	multiLine bool
	detecting bool // it serves FROM 'path'
	anyLayout bool
	key       string // all options, to tell apart what is inferred from a file
}

// New returns the format that Spark's options describe. If it is detecting, an object may span lines, and
// so what is malformed cannot be set aside line by line: unless the option mode says otherwise, it is an error.
func New(job format.Job, o *codec.Options, env plan.Env, detecting bool) *Format {
	f := &Format{
		JSON:      codec.JSONOf(o, env),
		job:       job,
		framing:   lines.Framing{Encoding: lines.Encoding(o), Ignore: lines.IsBlank, Strict: detecting},
		policy:    lines.PolicyOf(o),
		multiLine: o.Flag(false, "multiLine"),
		detecting: detecting,
		key:       fmt.Sprint(o, detecting, env.Zone, env.CaseSensitive, env.LegacyTime),
	}
	f.anyLayout = detecting && !f.policy.Chosen
	if f.anyLayout {
		f.policy.Mode = lines.FailFast
		o.Exclude("a mode that keeps malformed records", "columnNameOfCorruptRecord")
	}
	if f.anyLayout || f.multiLine {
		o.Exclude("USING json without multiLine", "lineSep")
	}
	if detecting && !o.Flag(true, "mergeSchema") {
		o.Refuse("mergeSchema", "false", "true, since the keys of all files are read")
	}
	f.framing.Break = lines.Break(o)
	f.Verbatim = detecting || f.framing.Encoding == nil
	f.AnyCase = detecting && !env.CaseSensitive
	if f.multiLine && !f.anyLayout {
		f.framing.End = lines.WholeFile
	}
	return f
}

// Extension implements format.Format.
func (*Format) Extension() string { return ".json" }

// Holds reports whether JSON can spell t.
func (*Format) Holds(t *types.Type) bool {
	return !t.Contains(func(t *types.Type) bool { return t.Kind == types.CalendarIntervalKind })
}

// recordScanner finds the rows in one record after another.
type recordScanner struct {
	json.Scanner
	strict bool // nothing may follow the first value. Spark passes over it.
	found  []json.Value
}

func (f *Format) newScanner() *recordScanner {
	return &recordScanner{Scanner: json.Scanner{Syntax: f.Syntax}, strict: f.anyLayout}
}

// objects returns the rows in a record, which is an object or an array of them. They are valid until the next call.
func (s *recordScanner) objects(record string) (objects []json.Value, ok bool) {
	v, rest, _ := s.Scan(record)
	if s.strict && rest != "" && !lines.IsBlank(rest) {
		return nil, false
	}
	s.found, ok = v.AppendObjects(s.found[:0])
	return s.found, ok
}

// Open matches keys to the wanted columns by name.
func (f *Format) Open(file format.File, wanted []types.Field) (_ format.Part, err error) {
	s := &inference{framing: f.framing}
	// Spark shows the whole of a file as the text of one malformed record, and drops it whole.
	wholeFile := f.policy.Mode == lines.Drop || slices.ContainsFunc(wanted, f.showsMalformed)
	if f.anyLayout || f.multiLine && !wholeFile {
		s, err = f.inferenceOf(file)
		if err != nil {
			return nil, err
		}
	}
	return lines.NewPart(f.job, file, wanted, s.framing, func(read []source.Field) lines.Decoder {
		return f.decoder(file, wanted, read, s.byObject)
	}), nil
}

func (f *Format) showsMalformed(column types.Field) bool {
	return column.Name == f.policy.Column && column.Type.Kind == types.StringKind
}

func (f *Format) decoder(file format.File, schema []types.Field, read []source.Field, byObject bool) lines.Decoder {
	fields := slice.Map(read, func(r source.Field) types.Field { return schema[r.Column] })
	shownAt := slices.IndexFunc(fields, f.showsMalformed)
	// In Spark, a field of a struct that does not fit makes its record malformed even if the query does not use it.
	prunes := shownAt < 0 && (f.anyLayout || f.policy.Mode == lines.Permissive)
	wanted := make([]*types.Type, len(read))
	for i, r := range read {
		wanted[i] = fields[i].Type
		if prunes && r.Pruned != nil {
			wanted[i] = r.Pruned
		}
	}

	reader := f.FieldsReader(fields, wanted)
	rescue := f.rescuing(file, schema, read)
	scanner := f.newScanner()
	return func(c *lines.Cursor, rows *lines.Rows) error {
		text := c.Record
		if byObject {
			_, text = cutObject(text)
			if text == "" {
				return nil
			}
		}
		objects, ok := scanner.objects(text)
		if !ok {
			rows.Add(make([]any, len(fields)))
			return f.policy.Malformed(c, rows, shownAt)
		}
		for _, object := range objects {
			row := rows.Next()
			isClean := reader.Read(object, rows.Cols, row)
			if rescue != nil {
				rescue(object, rows.Cols, row)
			}
			if isClean || f.Rescued != "" {
				continue
			}
			if err := f.policy.Malformed(c, rows, shownAt); err != nil {
				return err
			}
		}
		return nil
	}
}

// NewWriter implements format.Format.
func (f *Format) NewWriter(w io.Writer, schema []types.Field) (format.Writer, error) {
	return f.framing.NewWriter(w, func() codec.RowAppender { return f.RowWriter(schema) })
}
