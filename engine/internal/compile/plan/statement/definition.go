package statement

import (
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// Properties are options or properties, with keys as they were written.
type Properties = map[string]string

// Expression is an expression with its text, for a catalog to store.
type Expression struct {
	Expr plan.Expr
	Text string
}

// Column defines a table's column or a function's parameter.
type Column struct {
	types.Field
	Default   *Expression
	Generated *Expression // GENERATED ALWAYS AS (...)
	Identity  *Identity

	// ADD COLUMNS may put a column inside a STRUCT, and before others.
	Parent   []string
	Position Position
}

// Identity is GENERATED ... AS IDENTITY.
type Identity struct {
	Start, Step int64
	ByDefault   bool // a write may give values of its own
}

// Position is FIRST or AFTER. The zero Position is neither.
type Position struct {
	First bool
	After string
}

// Constraint is a rule for a table's rows.
type Constraint struct {
	Name       string      // or empty
	Kind       string      // CHECK, PRIMARY KEY, UNIQUE or FOREIGN KEY
	Check      *Expression // of a CHECK
	Columns    []string    // of a key
	References string      // what follows that word, as SQL
	Span       sqlerr.Span
}

// PartitionValue is one entry of PARTITION (name = value, ...).
type PartitionValue struct {
	Column  string
	Dynamic bool    // no value was given
	Value   *string // spelled as a string; nil is NULL
}

// Storage says how and where rows are kept.
type Storage struct {
	// Format is what follows USING, in lower case, or is empty. STORED AS PARQUET gives "parquet",
	// STORED AS TEXTFILE or ROW FORMAT DELIMITED gives "textfile", and a SerDe gives what the package serde says.
	Format string
	Hive   bool // the format was spelled Hive's way
	// Options also holds SERDEPROPERTIES, and ROW FORMAT DELIMITED under Hive's keys: field.delim,
	// escape.delim, collection.delim, mapkey.delim, line.delim and serialization.null.format.
	Options  Properties
	Location string
}

// Buckets is CLUSTERED BY ... SORTED BY ... INTO ... BUCKETS.
type Buckets struct {
	Count             int
	Columns, SortedBy []string
}

// CreateCatalog is CREATE CATALOG.
type CreateCatalog struct {
	placed
	Catalog     Name
	IfNotExists bool
	Comment     string
}

// DropCatalog is DROP CATALOG.
type DropCatalog struct {
	placed
	Catalog           Name
	IfExists, Cascade bool
}

// CommentOnCatalog is COMMENT ON CATALOG. An empty Comment removes it.
type CommentOnCatalog struct {
	placed
	Catalog Name
	Comment string
}

// CreateDatabase is CREATE DATABASE, SCHEMA or NAMESPACE.
type CreateDatabase struct {
	placed
	Database          Name
	IfNotExists       bool
	Comment, Location string
	Properties        Properties
}

// AlterDatabase is ALTER DATABASE. One of its changes is set.
type AlterDatabase struct {
	placed
	Database Name
	Set      Properties
	Unset    []string
	Location string
}

// DropDatabase is DROP DATABASE.
type DropDatabase struct {
	placed
	Database          Name
	IfExists, Cascade bool
}

// CreateTable is CREATE TABLE with columns, with AS Query, with LIKE, or with none of them.
type CreateTable struct {
	placed
	Table                 Name
	IfNotExists, External bool
	Columns               []Column // Hive's typed partition columns come last
	PartitionedBy         []string
	Buckets               *Buckets
	Storage               Storage
	Comment               string
	Properties            Properties
	Query                 plan.Node // or nil
	Like                  Name

	Replace     bool // CREATE OR REPLACE, or REPLACE
	MustExist   bool // REPLACE alone
	ClusterBy   []Name
	Constraints []Constraint // those of its columns too

	// These are for a Save to a Delta table.
	SavedAs      string      // if set, the table's history has a WRITE in this mode
	ReplaceWhere *Expression // what must be true of every row, or nil
}

// Operation returns what a table's history calls the statement.
func (s *CreateTable) Operation() string {
	if s.SavedAs != "" {
		return "WRITE"
	}
	operation := "CREATE TABLE"
	if s.MustExist {
		operation = "REPLACE TABLE"
	} else if s.Replace {
		operation = "CREATE OR REPLACE TABLE"
	}
	if s.Query != nil {
		operation += " AS SELECT"
	}
	return operation
}

// DropTable is DROP TABLE.
type DropTable struct {
	placed
	Table           Name
	IfExists, Purge bool
}

// TruncateTable is TRUNCATE TABLE.
type TruncateTable struct {
	placed
	Table     Name
	Partition []PartitionValue
}

// RepairTable is [MSCK] REPAIR TABLE, or ALTER TABLE ... RECOVER PARTITIONS.
type RepairTable struct {
	placed
	Table Name
}

// Lifetime says where a view is kept.
type Lifetime uint8

// The lifetimes of a view.
const (
	Permanent Lifetime = iota
	Temporary
	GlobalTemporary
)

// ViewColumn renames one of a view's columns.
type ViewColumn struct{ Name, Comment string }

// CreateView is CREATE VIEW ... AS Query.
type CreateView struct {
	placed
	View                 Name
	Lifetime             Lifetime
	Replace, IfNotExists bool
	Columns              []ViewColumn
	Comment              string
	SchemaMode           string // "", BINDING, COMPENSATION, EVOLUTION or TYPE EVOLUTION
	Properties           Properties
	Query                plan.Node
	Text                 string // of Query
}

// CreateSourceView is CREATE TEMPORARY VIEW ... USING format OPTIONS (...).
type CreateSourceView struct {
	placed
	View     Name
	Lifetime Lifetime
	Replace  bool
	Schema   []types.Field
	Storage  Storage
}

// AlterViewQuery is ALTER VIEW ... AS Query.
type AlterViewQuery struct {
	placed
	View  Name
	Query plan.Node
	Text  string // of Query
}

// DropView is DROP VIEW.
type DropView struct {
	placed
	View     Name
	IfExists bool
}

// CreateFunction is CREATE FUNCTION ... RETURN. Its body is either Expr or Query.
type CreateFunction struct {
	placed
	Function                        Name
	Temporary, Replace, IfNotExists bool
	Parameters                      []Column
	Returns                         *types.Type   // of a scalar function; nil if it is to be inferred
	IsTable                         bool          // RETURNS TABLE
	Columns                         []types.Field // of a table function; nil if they are to be inferred
	Comment                         string
	Deterministic                   *bool  // nil if unstated
	DataAccess                      string // "", CONTAINS SQL or READS SQL DATA
	Expr                            plan.Expr
	Query                           plan.Node
	Text                            string // of the body
}

// DropFunction is DROP FUNCTION.
type DropFunction struct {
	placed
	Function            Name
	Temporary, IfExists bool
}

// CommentOn is COMMENT ON TABLE or DATABASE. An empty Comment removes it.
type CommentOn struct {
	placed
	Object     Name
	IsDatabase bool
	Comment    string
}

// AlterTable is ALTER TABLE or ALTER VIEW.
type AlterTable struct {
	placed
	Table  Name
	IsView bool
	Change Change
}

// Change is what an AlterTable does: one of the structs below, by value.
type Change interface{ isChange() }

type change struct{}

func (change) isChange() {}

// Rename is RENAME TO.
type Rename struct {
	change
	To Name
}

// SetProperties is SET TBLPROPERTIES.
type SetProperties struct {
	change
	Properties Properties
}

// UnsetProperties is UNSET TBLPROPERTIES.
type UnsetProperties struct {
	change
	Keys     []string
	IfExists bool
}

// AddColumns is ADD COLUMNS.
type AddColumns struct {
	change
	Columns []Column
}

// AlterColumns is ALTER COLUMN or CHANGE COLUMN.
type AlterColumns struct {
	change
	Columns []ColumnChange
}

// ColumnChange holds what changes in one column; the rest is zero.
type ColumnChange struct {
	Column      Name
	Type        *types.Type
	Comment     *string
	Nullable    *bool
	Default     *Expression
	DropDefault bool
	Position    Position
	// SyncIdentity has an identity column go on from the values that it holds.
	SyncIdentity bool
}

// ReplaceColumns is REPLACE COLUMNS.
type ReplaceColumns struct {
	change
	Columns []Column
}

// RenameColumn is RENAME COLUMN.
type RenameColumn struct {
	change
	Column Name
	To     string
}

// DropColumns is DROP COLUMNS.
type DropColumns struct {
	change
	Columns  []Name
	IfExists bool
}

// AddConstraint is ADD CONSTRAINT.
type AddConstraint struct {
	change
	Constraint Constraint
}

// DropConstraint is DROP CONSTRAINT.
type DropConstraint struct {
	change
	Name     string
	IfExists bool
}

// SetClustering is CLUSTER BY. NONE has no columns.
type SetClustering struct {
	change
	Columns []Name
}

// AddPartitions is ADD PARTITION.
type AddPartitions struct {
	change
	Partitions  [][]PartitionValue
	Locations   map[int]string // by position in Partitions
	IfNotExists bool
}

// DropPartitions is DROP PARTITION.
type DropPartitions struct {
	change
	Partitions [][]PartitionValue
	IfExists   bool
}

// RenamePartition is PARTITION (...) RENAME TO PARTITION (...).
type RenamePartition struct {
	change
	From, To []PartitionValue
}

// SetOptions is SET SERDEPROPERTIES.
type SetOptions struct {
	change
	Options Properties
}

// SetLocation is SET LOCATION, of one Partition if that is given.
type SetLocation struct {
	change
	Partition []PartitionValue
	Location  string
}

// SetSchemaMode is ALTER VIEW ... WITH SCHEMA; see CreateView.
type SetSchemaMode struct {
	change
	Mode string
}
