package source

// FileColumn is a hidden column about the file that a row came from, under the name by which SQL asks for it.
type FileColumn string

// Metadata is named as a column is, and the others are called as functions.
const (
	Metadata    FileColumn = "_metadata"
	FileName    FileColumn = "input_file_name"
	BlockStart  FileColumn = "input_file_block_start"
	BlockLength FileColumn = "input_file_block_length"
)

// FileSnapshot is a Snapshot whose rows come from files.
type FileSnapshot interface {
	Snapshot
	// Name returns the table's name, or else its path as the query wrote it.
	Name() string
	// PartitionColumns returns the positions of the columns whose values name folders.
	PartitionColumns() []int
	// Extent counts all that the table has. To count row groups it reads every footer.
	Extent() Extent
	// Paths returns those of the files.
	Paths() []string
	// With returns the snapshot with one more column.
	With(FileColumn) FileSnapshot
	// Without returns the snapshot that With extended, and the column. It returns nil for any other.
	Without() (FileSnapshot, FileColumn)
}
