package statement

import (
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/types"
)

// Where a statement below takes a 'path' for its table, that arrives as the Name delta.`path`.

// Optimize is OPTIMIZE.
type Optimize struct {
	placed
	Table    Name
	Full     bool
	Where    *Expression // nil for every partition
	ZOrderBy []Name
}

// Vacuum is VACUUM.
type Vacuum struct {
	placed
	Table       Name
	RetainHours *float64 // nil for the table's own retention
	DryRun      bool
	Full, Lite  bool
}

// Restore is RESTORE TABLE.
type Restore struct {
	placed
	Table Name
	AsOf  *plan.TimeTravel
}

// ConvertToDelta is CONVERT TO DELTA, of a table or of parquet.`path`.
type ConvertToDelta struct {
	placed
	Table         Name
	NoStatistics  bool
	PartitionedBy []types.Field
}

// CloneTable is CREATE TABLE ... CLONE.
type CloneTable struct {
	placed
	Table, Source Name
	AsOf          *plan.TimeTravel // of the Source, or nil
	Shallow       bool             // CLONE alone is deep
	IfNotExists   bool
	Replace       bool // CREATE OR REPLACE, or REPLACE
	MustExist     bool // REPLACE alone
	Properties    Properties
	Location      string
}

// DescribeHistory is DESCRIBE HISTORY.
type DescribeHistory struct {
	inspection
	Table Name
	Limit *int
}

// DescribeDetail is DESCRIBE DETAIL.
type DescribeDetail struct {
	inspection
	Table Name
}

// LoadData is LOAD DATA.
type LoadData struct {
	placed
	Table     Name
	Partition []PartitionValue
	Path      string
	IsLocal   bool // the files are copied, and not moved
	Overwrite bool
}

// CopyInto is COPY INTO.
type CopyInto struct {
	placed
	Table      Name
	Columns    []string
	ByPosition bool

	Path    string
	Select  []plan.Expr // of FROM (SELECT ... FROM 'path'), or nil
	Format  string      // in lower case
	Files   []string    // below Path
	Pattern string      // likewise; never together with Files

	FormatOptions, CopyOptions Properties

	Validate     bool // check the rows, and write none
	ValidateRows int  // how many; 0 for all
}
