package source

// Fact is something about the file that a row came from, under the name by which SQL asks for it.
type Fact string

// Metadata is a hidden column, and the other facts are functions.
const (
	Metadata    Fact = "_metadata"
	FileName    Fact = "input_file_name"
	BlockStart  Fact = "input_file_block_start"
	BlockLength Fact = "input_file_block_length"
)

// Filed is a Table whose rows come from files.
type Filed interface {
	Table
	// With returns the table with a fact as one more column.
	With(Fact) Filed
	// Without returns the table that With extended, and the fact. It returns nil for any other table.
	Without() (Filed, Fact)
}
