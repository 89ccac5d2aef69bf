package lines

import (
	"cmp"
	"io"

	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/storage/files"
)

type writer struct {
	to    io.Writer
	end   string
	spell func(row []any) string
}

// NewWriter returns a writer of one record for each row, after those of a preamble.
func (fr Framing) NewWriter(w io.Writer, spell func(row []any) string, preamble ...string) (files.Writer, error) {
	if fr.Encoding != nil {
		w = fr.Encoding.NewEncoder().Writer(w)
	}
	end := cmp.Or(fr.Break, "\n")
	for _, record := range preamble {
		if _, err := io.WriteString(w, record+end); err != nil {
			return nil, err
		}
	}
	return writer{w, end, spell}, nil
}

func (w writer) Write(b *vec.Batch) error {
	for row := range b.Len {
		if _, err := io.WriteString(w.to, w.spell(b.Row(row))+w.end); err != nil {
			return err
		}
	}
	return nil
}

func (writer) Close() error { return nil }
