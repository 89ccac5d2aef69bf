package jsonl

import (
	"bytes"
	"io"
	"slices"
	"unicode/utf8"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/codec"
	"matchbook/engine/internal/storage/format"
	"matchbook/engine/internal/storage/format/lines"
	"matchbook/engine/types"
)

// Export writes one file for other programs, in which a NULL has its key, and times are exact.
type Export struct{ *Format }

// NewExport returns the format of a .jsonl file.
func NewExport(job format.Job, env plan.Env) Export {
	options := codec.ExactTimes()
	options["ignoreNullFields"] = "false"
	plain := New(job, codec.NewOptions(options), env, false)
	plain.OmitsNullVariants = true
	return Export{plain}
}

// NewWriter implements format.Format.
func (x Export) NewWriter(w io.Writer, schema []types.Field) (format.Writer, error) {
	row := types.Struct(schema...)
	e := &exporter{format: x, row: row, mark: markFor(row)}
	e.Blocks = lines.Blocks{To: w, Encoder: e.encode}
	return e, nil
}

type exporter struct {
	lines.Blocks
	format Export
	row    *types.Type
	mark   string // until the first line is written
}

// BlockRows is zero until the first line, which differs from the others, is written.
func (e *exporter) BlockRows() int {
	if e.mark != "" {
		return 0
	}
	return lines.BlockRows
}

func (e *exporter) Write(b *vec.Batch) error {
	block, err := e.encode(b)
	if err != nil {
		return err
	}
	if end := bytes.IndexByte(block, '\n'); end >= 0 {
		block = slices.Insert(block, end, []byte(e.mark)...)
		e.mark = ""
	}
	return e.Append(block)
}

func (e *exporter) encode(b *vec.Batch) (block []byte, err error) {
	write := e.format.Writer(e.row)
	for i := range b.Len {
		values, start := b.Row(i), len(block)
		block = append(write(block, values), '\n')
		if !utf8.Valid(block[start:]) {
			return nil, e.blame(values)
		}
	}
	return block, nil
}

// blame names the column whose value is not text.
func (e *exporter) blame(values []any) error {
	for c, column := range e.row.Fields {
		if !utf8.Valid(e.format.Writer(column.Type)(nil, values[c])) {
			return format.NotText(column.Name)
		}
	}
	return format.NotText(e.row.SQL())
}
