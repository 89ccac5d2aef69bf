// Package source is the contract between the engine and whatever holds rows.
package source

import (
	"context"

	"matchbook/engine/internal/data/mem"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/types"
)

// Snapshot is the rows of a table at one moment.
type Snapshot interface {
	Schema() []types.Field
	Stats() Stats
	// Scan divides the rows into morsels, leaving out those that the request's filter rules out.
	Scan(ctx context.Context, request Request) (Scan, error)
	// Identity is equal for tables that stand for the same data, whatever its version.
	Identity() string
	// Version changes whenever the rows do.
	Version() string
}

// Seeker is a Snapshot whose readers may pass over rows without reading them. If they do, its morsels depend only on
// a request's filter, so a second scan can come back for rows that the first has found.
type Seeker interface{ CanSeek() bool }

// CanSeek reports whether a snapshot is such a Seeker.
func CanSeek(s Snapshot) bool {
	seeker, ok := s.(Seeker)
	return ok && seeker.CanSeek()
}

// Fetcher is a Snapshot whose rows may have to come from far away.
type Fetcher interface {
	IsRemote() bool
	// Expect begins to fetch what a scan will want first, until the context ends. It may wait, and reports nothing.
	Expect(ctx context.Context, request Request)
}

// Stats describes a table to the optimizer. Its figures are estimates.
type Stats struct {
	Rows, Bytes float64
	Columns     []ColumnStats // in the schema's order; empty when unknown
}

// ColumnStats describes a column. Min and Max are boxed as in package vec, and nil when unknown.
type ColumnStats struct {
	Min, Max any
	Distinct float64 // 0 when unknown
	Nulls    float64
}

// Request says what a scan must read.
type Request struct {
	Fields []Field // empty when only the row count matters
	Filter Predicate
	// WantsPartition, if set, is asked about the values of a FileSnapshot's PartitionColumns before a file is opened.
	WantsPartition func(values []any) bool
	// PartitionFilter follows from WantsPartition, for a catalog that can search by it.
	PartitionFilter Predicate
	// Account, if set, tells a reader whether something large fits in memory, and where to put it if not.
	Account *mem.Account
}

// Field is a column, or the part of one that is wanted.
type Field struct {
	Column int // position in the schema
	// Pruned, if set, is the column's type with only the wanted fields of its structs, in their order, at any depth.
	// Vectors still have the column's whole type, and the other fields may hold anything.
	Pruned *types.Type
}

// Whole returns columns as fields.
func Whole(columns ...int) []Field {
	return slice.Map(columns, func(column int) Field { return Field{Column: column} })
}

// Columns returns the position of each field's column.
func (r Request) Columns() []int {
	return slice.Map(r.Fields, func(f Field) int { return f.Column })
}

// Scan is a table's rows as numbered morsels, in order.
type Scan interface {
	Morsels() int
	// NewReader returns a reader for one worker.
	NewReader() Reader
}

// FileScan is a Scan of files.
type FileScan interface {
	// Bytes returns the size of the files that the request has not ruled out.
	Bytes() int64
	// Extent returns what so many of the first morsels lie in.
	Extent(morsels int) Extent
}

// Extent is an amount of a table's files.
type Extent struct {
	Partitions, Files int
	RowGroups         int   // zero in a format that has none
	Bytes             int64 // of the whole files
}

// Reader steps through morsels. It decodes a column only on demand, so a scan
// pays for the others only in the rows that pass its filters.
type Reader interface {
	Open(morsel int) error
	// Next moves to the next run of at most limit rows and returns its length, or 0 at the morsel's end.
	Next(limit int) (int, error)
	// Column returns the run's values of Request.Fields[i], in the ascending rows listed, or in
	// all for nil. It is called at most once a run for each column, and not at all for some.
	// The vector is borrowed until the next call of Next.
	Column(i int, rows []int32) (*vec.Vector, error)
	Close()
}
