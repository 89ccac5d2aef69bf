// Package table is the contract for table formats, which make one table of many files.
//
// A format's tables implement Table, and those of the other interfaces that they can honour.
package table

import (
	"context"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/mem"
	"matchbook/engine/internal/storage/format"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/internal/storage/store"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// Provider is a table format.
type Provider interface {
	// Claims reports whether a table is this provider's: by its Format if it has one, and else by its Location.
	Claims(ctx context.Context, host Host, d Definition) bool
	// Open returns a table whose format and columns are declared. It need not look at any file.
	Open(ctx context.Context, host Host, d Definition) (Table, error)
	// Infer is Open for a table whose files must say what its definition does not.
	Infer(ctx context.Context, host Host, d Definition) (Table, error)
}

// Definition is what a catalog or a query says of a table.
type Definition struct {
	Name     string // for messages; empty for files that are named by their path
	Format   string // empty for FROM 'path', which reads files as their contents suggest
	Location string
	Further  []string // more paths, whose plain files are read with those at Location
	Written  string   // the Location as a query wrote it, for files that have no Name
	Options  map[string]string
	Selector string   // for a Selecting format, the suffix to its name, if it has one
	Handout  *Handout // nil unless its catalog gives one

	Schema []types.Field // nil until it is inferred
	// Partitioned is how many of the last columns partition the table.
	Partitioned int
	// Missing is, by name, the value of a column in the files written before it was added. Otherwise it is NULL.
	Missing map[string]any

	// InCatalog is set for a stored table, which has no rows, rather than an error, until it is first written.
	InCatalog bool
	// Hive is set for a table that Spark overwrites by Hive's rules.
	Hive bool
	// IsFrozen is set for a table of a catalog that is only read, which would not learn of a change.
	IsFrozen bool
	// Register, if set, has the partitions in the place of the folders at Location.
	Register Register
	// LargestFirst is set for spark.read, whose plain files come in Spark's order unless they are partitioned.
	LargestFirst bool
	// ReadOnly refuses the options that have no part in reading.
	ReadOnly bool
	// CorrectStats, if set, amends the estimates of a snapshot.
	CorrectStats func(source.Snapshot, *source.Stats)
}

// CheckChangeable reports an error for a table that IsFrozen.
func (d Definition) CheckChangeable() error {
	if d.IsFrozen {
		return sqlerr.NotImplemented("changing %s, which is a table of a Hive metastore", d.Name).
			WithHint("Change it through Spark, with %%connect.")
	}
	return nil
}

// DataColumns returns the columns that the files hold.
func (d Definition) DataColumns() []types.Field { return d.Schema[:len(d.Schema)-d.Partitioned] }

// PartitionColumns returns the others.
func (d Definition) PartitionColumns() []types.Field { return d.Schema[len(d.Schema)-d.Partitioned:] }

// Declaring is a table whose options may say what its columns are, as a schema of Avro's does.
type Declaring interface {
	Table
	// DeclaredColumns returns nil if they do not.
	DeclaredColumns(ctx context.Context) ([]types.Field, error)
}

// Host is what a statement lends to the tables that it opens.
type Host struct {
	Stores  store.Router
	Env     plan.Env
	Workers int
	Memory  *mem.Pool
	Warn    func(message string)

	GuardFormulas    bool // in exported CSV
	DynamicOverwrite bool // an overwrite spares the partitions that it has no rows for
	TextPartitions   bool // the names of folders give only STRING columns
	// UserMetadata goes into the history of a Transactional table.
	UserMetadata string
}

// Job returns the job for which a format reads or writes.
func (h Host) Job(ctx context.Context) format.Job { return format.NewJob(ctx, h.Workers, h.Warn) }

// Table is rows that may change. It serves one statement or streaming query, one call at a time.
type Table interface {
	// Definition has whatever was inferred.
	Definition() Definition
	// Check reports an error unless the format takes the table's options and can store its columns.
	Check(ctx context.Context) error
	// Snapshot returns the rows as they are now.
	Snapshot(ctx context.Context) (source.Snapshot, error)
}

// Writable is a table that takes rows.
type Writable interface {
	Table
	// Sink checks a change, and returns what will make it.
	Sink(ctx context.Context, change Change) (source.Sink, error)
	// Truncate deletes the rows of some partitions, and keeps the partitions.
	Truncate(ctx context.Context, spec PartitionSpec) error
}

// ErrExists is the error of a save whose path is taken.
var ErrExists = &sqlerr.Error{Class: "PATH_ALREADY_EXISTS"}

// Change describes a write.
type Change struct {
	Overwrite bool
	// Partition confines it. The rows still have all the table's columns.
	Partition PartitionSpec
	// Inputs are what its query reads, and ReadsItself is whether that includes the table, by its name.
	Inputs      []source.Snapshot
	ReadsItself bool
	// IsSave is set for DataFrame.write to a folder of plain files. It leaves the mark _SUCCESS, and a file even for no
	// rows. Unless it is dynamic, its overwrite replaces all that the folder holds.
	IsSave bool
	// IfAbsent makes such a save fail with ErrExists if another writer fills the folder first.
	IfAbsent bool
	// Columns are those of the rows, for a Receiver.
	Columns []types.Field

	// The rest is for a Transactional table.

	// Operation and Parameters go into its history. Without them, the change is a WRITE, or creates the table.
	Operation  string
	Parameters map[string]string
	// Edits is set if each row begins with a source.Edit. The addresses are those of the table's own Snapshot.
	Edits bool
	// EditsAgree lets several edits have one address, since all would do the same.
	EditsAgree bool
	// Sequences number the identity columns.
	Sequences []*source.Sequence
	// Loads are the paths of the files whose rows COPY INTO writes. They are recorded in the same commit.
	Loads []string
}

// PartitionSpec is a PARTITION clause: by column, the values that it fixes, boxed.
type PartitionSpec map[string]any

// Partitioned is a table whose partitions can be listed and changed one by one.
type Partitioned interface {
	Table
	// Partitions returns those that agree with a spec, empty ones too.
	Partitions(ctx context.Context, spec PartitionSpec) ([]Partition, error)
	// Locate returns the partition that a spec would make.
	Locate(spec PartitionSpec) Partition
	// AddPartition makes one. Its files lie at location, as a user wrote that, unless it is empty.
	AddPartition(ctx context.Context, p Partition, location string) error
	RelocatePartition(ctx context.Context, p Partition, location string) error
	RenamePartition(ctx context.Context, from, to Partition) error
	// DropPartitions deletes some with their rows, all at once.
	DropPartitions(ctx context.Context, dropped []Partition) error
}

// Partition is the rows that share their values in the partition columns.
type Partition struct {
	Name     string // as in year=2024/month=1
	Location string
}
