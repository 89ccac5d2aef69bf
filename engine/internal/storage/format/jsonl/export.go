package jsonl

import (
	"io"
	"unicode/utf8"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/codec"
	"matchbook/engine/internal/storage/files"
	"matchbook/engine/types"
)

// Export writes one file for other programs, in which a NULL has its key, and times are exact.
type Export struct{ *Format }

// NewExport returns the format of a .jsonl file.
func NewExport(job files.Job, env plan.Env) Export {
	options := codec.ExactTimes()
	options["ignoreNullFields"] = "false"
	format := New(job, codec.NewOptions(options), env, false)
	format.OmitsNullVariants = true
	return Export{format}
}

// NewWriter implements files.Format.
func (x Export) NewWriter(w io.Writer, schema []types.Field) (files.Writer, error) {
	row := types.Struct(schema...)
	return &exporter{to: w, format: x, row: row, write: x.Writer(row), mark: markFor(row)}, nil
}

type exporter struct {
	to     io.Writer
	format Export
	row    *types.Type
	write  codec.Writer
	mark   string // until the first line is written
	line   []byte
}

func (e *exporter) Write(b *vec.Batch) error {
	for i := range b.Len {
		values := b.Row(i)
		e.line = append(e.write(e.line[:0], values), e.mark+"\n"...)
		e.mark = ""
		if !utf8.Valid(e.line) {
			return e.blame(values)
		}
		if _, err := e.to.Write(e.line); err != nil {
			return err
		}
	}
	return nil
}

// blame names the column whose value is not text.
func (e *exporter) blame(values []any) error {
	for c, column := range e.row.Fields {
		if !utf8.Valid(e.format.Writer(column.Type)(nil, values[c])) {
			return files.NotText(column.Name)
		}
	}
	return files.NotText(e.row.SQL())
}

func (*exporter) Close() error { return nil }
