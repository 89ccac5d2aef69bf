package table

import (
	"context"

	"matchbook/engine/internal/storage/source"
)

// Register is the partitions of a table as its catalog has them. Only those count, wherever they lie.
type Register interface {
	// Names returns those of all, such as year=2024/month=1.
	Names(ctx context.Context) ([]string, error)
	// Named returns those of some names that exist.
	Named(ctx context.Context, names []string) ([]Registered, error)
	// Filtered returns at least those that a filter on the table's columns does not rule out.
	// It reports false if the catalog can make no use of the filter.
	Filtered(ctx context.Context, filter source.Predicate) (_ []Registered, isFiltered bool, _ error)
}

// Registered is a partition in a Register. Its files may have another format than the table's newest.
type Registered struct {
	Values   []string // as the names of folders spell them, unescaped
	Location string   // as the catalog spells it
	Format   string
	Options  map[string]string
	// Err is why its files cannot be read. It matters only to a scan that wants them.
	Err error
}

// Loadable is a table that takes files as they are.
type Loadable interface {
	Table
	// Load returns how many it has taken. It takes all or none.
	Load(ctx context.Context, l Load) (int, error)
}

// Load describes a LOAD DATA.
type Load struct {
	Path      string        // of a file, a folder or a glob
	Partition PartitionSpec // with a value for each partition column
	Overwrite bool
	Moves     bool
}
