package source

import "context"

// FileColumn is a hidden column about the file that a row came from, under the name by which SQL asks for it.
type FileColumn string

// Metadata is named as a column is, and the others are called as functions.
const (
	Metadata    FileColumn = "_metadata"
	FileName    FileColumn = "input_file_name"
	BlockStart  FileColumn = "input_file_block_start"
	BlockLength FileColumn = "input_file_block_length"
	// RowAddress is for UPDATE, DELETE and MERGE. No SQL can name it.
	RowAddress FileColumn = "_row_address"
)

// rowBits is how much of a RowAddress is the index of a row in its file. The rest is the number of the file.
const rowBits = 39

// AddressOf returns the RowAddress of a row in one of a snapshot's files.
func AddressOf(file int, row int64) int64 { return int64(file)<<rowBits | row }

// SplitAddress is the inverse of AddressOf.
func SplitAddress(address int64) (file int, row int64) {
	return int(address >> rowBits), address & (1<<rowBits - 1)
}

// FileSnapshot is a Snapshot whose rows come from files.
type FileSnapshot interface {
	Snapshot
	// Name returns the table's name, or else its path as the query wrote it.
	Name() string
	// PartitionColumns returns the positions of the columns whose values name folders.
	PartitionColumns() []int
	// Extent counts all that the table has. To count row groups it reads every footer.
	Extent() Extent
	// Skipping counts the files that a request rules out unopened, if a log describes them.
	Skipping(ctx context.Context, request Request) (skipped, all int, isLogged bool)
	// Traffic counts the statement's requests to remote stores for this table, and the bytes that they brought.
	Traffic() (requests, bytes int64)
	// Paths returns those of the files.
	Paths() []string
	// With returns the snapshot with one more column.
	With(FileColumn) FileSnapshot
	// Without returns the snapshot that With extended, and the column. It returns nil for any other.
	Without() (FileSnapshot, FileColumn)
}

// FileStream is a stream as a table. Its rows may come from files, which are not known yet.
type FileStream interface {
	Snapshot
	HasFiles() bool
	// With returns a stream that HasFiles with one more column.
	With(FileColumn) FileStream
}

// HasFiles reports whether a table can be given a FileColumn.
func HasFiles(table Snapshot) bool {
	if stream, ok := table.(FileStream); ok {
		return stream.HasFiles()
	}
	_, ok := table.(FileSnapshot)
	return ok
}

// WithFileColumn returns a table that HasFiles with one more column.
func WithFileColumn(table Snapshot, column FileColumn) Snapshot {
	if stream, ok := table.(FileStream); ok {
		return stream.With(column)
	}
	return table.(FileSnapshot).With(column)
}
