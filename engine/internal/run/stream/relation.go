package stream

import (
	"context"
	"slices"

	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/storage/feed"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// ErrUnbounded is the error for a statement that needs all the rows of a stream.
var ErrUnbounded = sqlerr.New("STREAM_HAS_NO_END", "This needs all the rows of a stream, which has no end.").
	WithHint("Run `%%stream NAME [--once] SQL` and use the table NAME, " +
		"or `%%stream NAME INSERT INTO ...` to fill a table.")

// Leaf is a stream as a table, for the analyzer. It has columns, but cannot be scanned.
type Leaf struct {
	Name       string
	Definition feed.Definition
	EventTime  int   // the column with the watermark of the stream's definition, or -1
	Delay      int64 // of the watermark, in microseconds
	// Files is a batch without rows, if the batches come from files.
	Files source.FileSnapshot

	isTimedAbove bool // by a WATERMARK in the query
}

// HasWatermark reports whether the stream's definition or the query gives it one.
func (l *Leaf) HasWatermark() bool { return l.EventTime >= 0 || l.isTimedAbove }

// Schema ends with the columns about files that were asked for.
func (l *Leaf) Schema() []types.Field {
	if len(l.Definition.FileColumns) == 0 {
		return l.Definition.Schema
	}
	all := l.Files.Schema()
	return slices.Concat(l.Definition.Schema, all[len(all)-len(l.Definition.FileColumns):])
}

func (*Leaf) Stats() source.Stats { return source.Stats{Rows: vec.BatchSize} }
func (l *Leaf) Identity() string  { return "stream " + l.Name }
func (*Leaf) Version() string     { return "" }
func (l *Leaf) HasFiles() bool    { return l.Files != nil }

func (*Leaf) Scan(context.Context, source.Request) (source.Scan, error) { return nil, ErrUnbounded }

// With implements source.FileStream.
func (l *Leaf) With(column source.FileColumn) source.FileStream {
	wider := *l
	wider.Files = l.Files.With(column)
	wider.Definition.FileColumns = append(slices.Clip(l.Definition.FileColumns), column)
	return &wider
}
