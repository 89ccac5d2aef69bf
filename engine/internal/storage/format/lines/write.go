package lines

import (
	"cmp"
	"io"

	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/codec"
	"matchbook/engine/internal/storage/format"
)

// BlockRows is how many rows of text one worker encodes at a time.
const BlockRows = 8 * vec.BatchSize

// Blocks is the format.BlockWriter of a file that is its blocks end to end.
type Blocks struct {
	To      io.Writer
	Encoder func(*vec.Batch) ([]byte, error)
}

func (Blocks) BlockRows() int { return BlockRows }
func (Blocks) Close() error   { return nil }

func (w Blocks) Encode(b *vec.Batch) (format.Block, error) {
	text, err := w.Encoder(b)
	return format.BlockOf(text, w.To), err
}

func (w Blocks) Write(b *vec.Batch) error { return format.WriteBlock(w, b) }

// NewWriter returns a writer of one record for each row, after those of a preamble.
// Each worker has an appender of its own.
func (fr Framing) NewWriter(
	w io.Writer, newAppender func() codec.RowAppender, preamble ...string,
) (format.Writer, error) {
	if fr.Encoding != nil {
		w = fr.Encoding.NewEncoder().Writer(w)
	}
	end := cmp.Or(fr.Break, "\n")
	for _, record := range preamble {
		if _, err := io.WriteString(w, record+end); err != nil {
			return nil, err
		}
	}
	encode := func(b *vec.Batch) ([]byte, error) { return Encode(b, newAppender(), end), nil }
	return Blocks{w, encode}, nil
}

// sampleRows is how many rows are written before the size of their block is guessed.
const sampleRows = 64

// Encode returns a record for each row, with an end after it.
func Encode(b *vec.Batch, appendRow codec.RowAppender, end string) (block []byte) {
	columns := Flat(b)
	for row := range b.Len {
		if row == sampleRows {
			expected := len(block) / sampleRows * b.Len
			block = vec.Reserve(block, min(expected+expected/8, 2*vec.BatchBytes))
		}
		block = append(appendRow(block, columns, row), end...)
	}
	return block
}

// Flat returns the columns of a batch, none of them with a dictionary.
func Flat(b *vec.Batch) []*vec.Vector {
	return slice.Map(b.Cols, func(v *vec.Vector) *vec.Vector { return new(vec.Vector).Flatten(v) })
}
