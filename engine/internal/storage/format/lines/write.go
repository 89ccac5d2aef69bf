package lines

import (
	"cmp"
	"io"

	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/storage/format"
)

// BlockRows is how many rows of text one worker encodes at a time.
const BlockRows = 8 * vec.BatchSize

// Speller returns the record for a row. Each worker has one of its own.
type Speller func(row []any) string

// Blocks is the format.BlockWriter of a file that is its blocks end to end.
type Blocks struct {
	To      io.Writer
	Encoder func(*vec.Batch) ([]byte, error)
}

func (Blocks) BlockRows() int                        { return BlockRows }
func (w Blocks) Encode(b *vec.Batch) ([]byte, error) { return w.Encoder(b) }
func (Blocks) Close() error                          { return nil }

func (w Blocks) Append(block []byte) error {
	_, err := w.To.Write(block)
	return err
}

func (w Blocks) Write(b *vec.Batch) error {
	block, err := w.Encoder(b)
	if err != nil {
		return err
	}
	return w.Append(block)
}

// NewWriter returns a writer of one record for each row, after those of a preamble.
func (fr Framing) NewWriter(w io.Writer, newSpeller func() Speller, preamble ...string) (format.Writer, error) {
	if fr.Encoding != nil {
		w = fr.Encoding.NewEncoder().Writer(w)
	}
	end := cmp.Or(fr.Break, "\n")
	for _, record := range preamble {
		if _, err := io.WriteString(w, record+end); err != nil {
			return nil, err
		}
	}
	encode := func(b *vec.Batch) (block []byte, err error) {
		spell := newSpeller()
		for row := range b.Len {
			block = append(block, spell(b.Row(row))...)
			block = append(block, end...)
		}
		return block, nil
	}
	return Blocks{w, encode}, nil
}
