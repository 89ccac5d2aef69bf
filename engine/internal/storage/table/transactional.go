package table

import (
	"context"

	"matchbook/engine/internal/compile/plan/statement"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/types"
)

// Transactional is a Versioned table that can be changed. All calls on one Transactional see one version,
// and a commit is checked against what others have committed since.
type Transactional interface {
	Versioned
	Writable
	// IsHalfCreated reports whether its folder is as a statement leaves it that dies just before it creates the table.
	IsHalfCreated(ctx context.Context) bool
	// Define has the next write create the table, or replace it while keeping its history.
	Define(ctx context.Context, m *Metadata) error
	// Evolve has the next write add the columns and nested fields that the table lacks.
	// It widens types too, if the table allows that.
	Evolve(ctx context.Context, columns []types.Field) error
}

// The options by which a query reads something other than the latest rows of a Versioned table.
const (
	VersionOption   = source.VersionOption
	TimestampOption = source.TimestampOption

	ChangesOption           = source.ChangesOption
	StartingVersionOption   = source.StartingVersionOption
	StartingTimestampOption = source.StartingTimestampOption
	EndingVersionOption     = source.EndingVersionOption
	EndingTimestampOption   = source.EndingTimestampOption
)

// Metadata is the definition of a Versioned table.
type Metadata struct {
	Columns       []Column
	PartitionedBy []string
	ClusteredBy   [][]string // columns, or the paths to fields
	Checks        []Check
	Keys          []Key
	Comment       string
	Properties    map[string]string
	// Derived are the properties that the format keeps for itself. They are shown, and never set.
	Derived map[string]string

	// Location is the table's folder, if its log says.
	Location string
	// HidesPartitions is set if no statement can name a partition.
	HidesPartitions bool
	// Transforms, as SQL, stand in the place of PartitionedBy unless the table is partitioned by plain columns.
	Transforms []string
}

// Column is a column with the rules by which it is filled.
type Column struct {
	types.Field
	Default   string // as SQL
	Generated string // likewise
	Identity  *Identity
}

// Identity is how a column is numbered.
type Identity struct {
	statement.Identity
	HighWaterMark *int64 // the last number that was given out
}

// Check is a condition, as SQL, that must be true of every row.
type Check struct{ Name, Condition string }

// Fields returns the columns as a schema.
func (m *Metadata) Fields() []types.Field {
	fields := make([]types.Field, len(m.Columns))
	for i, c := range m.Columns {
		fields[i] = c.Field
	}
	return fields
}
