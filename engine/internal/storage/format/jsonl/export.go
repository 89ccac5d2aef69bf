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
	return format.BlockOf(block, e.To)()
}

func (e *exporter) encode(b *vec.Batch) ([]byte, error) {
	block := lines.Encode(b, e.format.RowWriter(e.row.Fields), "\n")
	if !utf8.Valid(block) {
		return nil, e.blame(b)
	}
	return block, nil
}

// blame names a column that has a value which is not text.
func (e *exporter) blame(b *vec.Batch) error {
	for c, column := range e.row.Fields {
		alone := &vec.Batch{Cols: b.Cols[c : c+1], Len: b.Len}
		if !utf8.Valid(lines.Encode(alone, e.format.RowWriter(e.row.Fields[c:c+1]), "")) {
			return format.NotText(column.Name)
		}
	}
	return format.NotText(e.row.SQL())
}
