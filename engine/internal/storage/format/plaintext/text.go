// Package plaintext holds the formats that quote nothing: Spark's text, and Hive's delimited TEXTFILE.
package plaintext

import (
	"io"

	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/codec"
	"matchbook/engine/internal/storage/format"
	"matchbook/engine/internal/storage/format/lines"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// Text is the format in which each line is a row of one string.
type Text struct {
	job     format.Job
	framing lines.Framing
}

// NewText returns the format that Spark's options describe.
func NewText(job format.Job, o *codec.Options, strict bool) Text {
	t := Text{job, lines.Framing{Encoding: lines.Encoding(o), Break: lines.Break(o), Strict: strict}}
	if o.Flag(false, "wholetext") {
		t.framing.End = lines.WholeFile
	}
	return t
}

// Extension implements format.Format.
func (Text) Extension() string { return ".txt" }

// Holds reports whether t is a string.
func (Text) Holds(t *types.Type) bool { return t.Kind == types.StringKind }

// Infer returns the one column.
func (Text) Infer([]format.File) ([]types.Field, error) {
	return []types.Field{{Name: "value", Type: types.String, Nullable: true}}, nil
}

func (t Text) check(schema []types.Field) error {
	if len(schema) != 1 || !t.Holds(schema[0].Type) {
		return sqlerr.New("UNSUPPORTED_DATA_TYPE_FOR_DATASOURCE", "The format text has exactly one column, a STRING.")
	}
	return nil
}

// Open implements format.Format.
func (t Text) Open(f format.File, wanted []types.Field) (format.Part, error) {
	return lines.NewPart(t.job, f, wanted, t.framing, func([]source.Field) lines.Decoder {
		return func(c *lines.Cursor, rows *lines.Rows) error {
			row := rows.Next()
			for _, column := range rows.Cols {
				column.SetStr(row, c.Record)
			}
			return nil
		}
	}), t.check(wanted)
}

// NewWriter implements format.Format.
func (t Text) NewWriter(w io.Writer, schema []types.Field) (format.Writer, error) {
	if err := t.check(schema); err != nil {
		return nil, err
	}
	return t.framing.NewWriter(w, func() codec.RowAppender { return appendLine })
}

func appendLine(b []byte, columns []*vec.Vector, row int) []byte {
	if columns[0].IsNull(row) {
		return b
	}
	return append(b, columns[0].Str(row)...)
}
