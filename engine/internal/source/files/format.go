package files

import (
	"io"

	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/source"
	"matchbook/engine/types"
)

// Format reads and writes one kind of file, with its options already set.
type Format interface {
	// Infer returns the columns of files, of which there is at least one.
	Infer(files []File) ([]types.Field, error)
	// Open returns the rows of f. Their schema is those of the wanted columns that f has, in the same order.
	Open(f File, wanted []types.Field) (Part, error)
	// Holds reports whether the format can store values of a type.
	Holds(t *types.Type) bool
	// NewWriter starts a file.
	NewWriter(w io.Writer, schema []types.Field) (Writer, error)
	// Extension ends the names of the files that are written.
	Extension() string
}

// Part is the rows of one file.
type Part interface {
	Schema() []types.Field
	Stats() source.Stats
	Scan(request source.Request) source.Scan
}

// Writer appends rows to a file. Close completes the file but leaves it open.
type Writer interface {
	Write(*vec.Batch) error
	Close() error
}
