// Package format is the contract for rows in one file, with what the formats have in common.
package format

import (
	"io"

	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/internal/storage/store"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// Format reads and writes one kind of file, with its options already set.
type Format interface {
	// Infer returns the columns of files, of which there is at least one.
	Infer(files []File) ([]types.Field, error)
	// Open returns the rows of f. Their schema is those of the wanted columns that f has, in the same order.
	// Several goroutines may call it at once.
	Open(f File, wanted []types.Field) (Part, error)
	// Holds reports whether the format can store values of a type.
	Holds(t *types.Type) bool
	// NewWriter starts a file.
	NewWriter(w io.Writer, schema []types.Field) (Writer, error)
	// Extension ends the names of the files that are written.
	Extension() string
}

// CheckHolds reports an error unless the format of that name can store some columns.
func CheckHolds(name string, f Format, columns []types.Field) error {
	for _, column := range columns {
		if !f.Holds(column.Type) {
			return sqlerr.New("UNSUPPORTED_DATA_TYPE_FOR_DATASOURCE",
				"The format %s cannot hold the column `%s`, which is %s.", name, column.Name, column.Type.SQL())
		}
	}
	return nil
}

// Declaring is a Format whose options may say what the columns are.
type Declaring interface {
	// Declared returns nil if they do not.
	Declared() ([]types.Field, error)
}

// Numbering is a Format whose readers may be Numbered.
type Numbering interface{ NumbersRows() bool }

// NumbersRows is Numbering.NumbersRows for any format.
func NumbersRows(f Format) bool {
	numbering, ok := f.(Numbering)
	return ok && numbering.NumbersRows()
}

// Numbered is a source.Reader that knows where in its file the current run begins.
type Numbered interface{ FirstRow() int64 }

// Ranged is a source.Scan that knows which bytes it will read, so that they can be fetched ahead from far away.
type Ranged interface {
	// Ranges returns those that a morsel may need, in any order. It reads nothing.
	Ranges(morsel int) []store.Range
}

// RangesOf is Ranged.Ranges for any scan. It returns none for one that does not know them.
func RangesOf(scan source.Scan, morsel int) []store.Range {
	if ranged, ok := scan.(Ranged); ok {
		return ranged.Ranges(morsel)
	}
	return nil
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

// Fitting is a format that infers types from values, and might change a value that does not suit its column.
type Fitting interface {
	// Fits reports whether a column, inferred from other files, holds unchanged the values that f has for it.
	Fits(f File, column types.Field) (bool, error)
}

// Pricing is a format that reads amounts of money as numbers, without their signs.
type Pricing interface {
	// Currencies returns the sign that each such column has in f, by the column's name in lower case.
	Currencies(f File) (map[string]string, error)
}
