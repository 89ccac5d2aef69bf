package statement

import "matchbook/engine/internal/compile/plan"

// Save is DataFrame.write or DataFrame.writeTo, which SQL has no words for.
type Save struct {
	placed
	Method  SaveMethod
	Mode    SaveMode
	Table   Name    // absent for SaveToPath
	Storage Storage // whose Format is empty if none was asked for
	Query   plan.Node

	PartitionedBy []string
	Buckets       *Buckets
	ClusterBy     []Name
	Comment       string
	Properties    Properties
	ReplaceWhere  *Expression // the rows that an Overwrite replaces; nil for all
}

// SaveMethod is the method that ends a writer's calls.
type SaveMethod uint8

// The methods.
const (
	SaveToPath  SaveMethod = iota
	SaveAsTable            // makes the table if need be
	InsertInto             // a table that exists, by position
	WriteTo                // likewise by name, unless its mode makes the table
)

// SaveMode says what becomes of a path or a table that exists. Its values are as a Delta table's history has them.
type SaveMode string

// The modes. Only WriteTo has the last two.
const (
	ErrorIfExists   SaveMode = "ErrorIfExists"
	Ignore          SaveMode = "Ignore"
	Append          SaveMode = "Append"
	Overwrite       SaveMode = "Overwrite"
	Replace         SaveMode = "Replace"
	CreateOrReplace SaveMode = "CreateOrReplace"
)
