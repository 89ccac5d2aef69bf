package xml

import (
	"bufio"
	"io"
	"strings"

	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/function/document"
	"matchbook/engine/internal/storage/format"
	"matchbook/engine/internal/storage/format/lines"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

type writer struct {
	to     *bufio.Writer
	rows   document.XMLRows
	row    *types.Type
	ending string
}

// NewWriter implements format.Format. The option rootTag may have attributes after its name.
func (f *Format) NewWriter(to io.Writer, schema []types.Field) (format.Writer, error) {
	name, _, _ := strings.Cut(f.root, " ")
	switch {
	case f.framing.Encoding != nil:
		return nil, sqlerr.NotImplemented("writing XML in another encoding than UTF-8")
	case name == "" || strings.ContainsAny(f.root+f.declaration, "<>"):
		return nil, sqlerr.New("INVALID_OPTIONS.INVALID_VALUE",
			"The option rootTag needs a name, and neither it nor declaration takes angle brackets.")
	}
	w := writer{to: bufio.NewWriter(to), rows: f.rows, row: types.Struct(schema...), ending: "\n</" + name + ">\n"}
	opening := "<" + f.root + ">"
	if f.declaration != "" {
		opening = "<?xml " + f.declaration + "?>\n" + opening
	}
	_, err := w.to.WriteString(opening)
	return w, err
}

func (w writer) Write(b *vec.Batch) error {
	columns := lines.Flat(b)
	fields := make([]any, len(columns))
	for row := range b.Len {
		for i, column := range columns {
			fields[i] = column.Get(row)
		}
		text, err := w.rows.Spell(fields, w.row)
		if err != nil {
			return err
		}
		if _, err := w.to.WriteString(text); err != nil {
			return err
		}
	}
	return nil
}

func (w writer) Close() error {
	if _, err := w.to.WriteString(w.ending); err != nil {
		return err
	}
	return w.to.Flush()
}
