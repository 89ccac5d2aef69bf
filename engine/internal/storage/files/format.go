package files

import (
	"io"

	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/sqlerr"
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

// NotText is the error for exporting bytes that a file of text cannot hold.
func NotText(column string) error {
	return sqlerr.New("INVALID_UTF8_STRING", "A value of `%s` is not UTF-8, so it could not be read back.", column).
		WithHint("Export hex() or base64() of it, or export to .parquet.")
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
