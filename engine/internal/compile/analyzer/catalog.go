package analyzer

import (
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/types"
)

// Catalog is what names mean outside a query.
type Catalog interface {
	// Relation finds a table or a view, or files by format.`path`. Its error names the nearest candidates.
	Relation(name []string, options map[string]string) (*Relation, error)
	// File finds the rows of FROM 'path' or of read_files.
	File(path string, options map[string]string) (*Relation, error)
	// Load finds the rows of spark.read.
	Load(files plan.Files, options map[string]string) (*Relation, error)
	// Stream finds what FROM STREAM reads. That is a stream, or else a view, which ought to read one.
	Stream(source StreamSource) (*Relation, error)
	// Report returns the rows of DESCRIBE HISTORY for a table, or those of DESCRIBE DETAIL.
	Report(name []string, isDetail bool) (*source.Memory, error)
	// Variable returns the value of a script's or the session's variable, or nil if there is none.
	Variable(name []string) *Variable
	// Routine returns a function defined in SQL, or nil if there is none.
	Routine(name []string) (*Routine, error)
}

// StreamSource is what follows FROM STREAM. One of Name, Path and Format is set.
type StreamSource struct {
	Name    []string
	Path    string // of files, which are read as their contents suggest
	Format  string // of a source that its options describe, as in CREATE STREAM
	Options map[string]string
}

// Relation is a table, files or a view. One of Table, View and Analyzed is set.
type Relation struct {
	Name []string // as qualified as it can be; empty for files

	Table    source.Snapshot
	Format   string
	IsStream bool
	IsView   bool // a Table that is known as a view has no hidden column

	View    *Definition
	Version string // of View
	// Schema is asked for once View's query is analyzed, since its mode depends on what that reads.
	Schema func() ViewSchema

	// Analyzed is a resolved plan from another statement. The analyzer renumbers it.
	Analyzed plan.Node
}

// Definition is stored SQL, parsed, with the names and settings that it was written under.
type Definition struct {
	Query   plan.Node
	Catalog Catalog
	Env     *plan.Env // nil for those of the statement
	IsFrame bool      // it is a DataFrame, which cannot come to be defined in terms of itself
}

// Variable is a named value.
type Variable struct {
	Name  []string // fully qualified
	Value *plan.Literal
}

// Routine is a user's function. A scalar one that is defined in SQL has Expr, or a Query of one column.
type Routine struct {
	Name   []string      // as qualified as it can be
	Given  plan.Function // set, with nothing but Name, for one that a client has registered
	Params []RoutineParam
	Definition
	Expr plan.Expr

	IsTable bool
	Returns *types.Type // a STRUCT of a table function's columns; nil to take the body's type
}

// RoutineParam is a parameter of a Routine.
type RoutineParam struct {
	Name    string
	Type    *types.Type
	Default plan.Expr // unresolved; may be nil
}

// Options are the settings that analysis honours, apart from those in plan.Env.
type Options struct {
	MaxRecursionLevels, MaxRecursionRows int // negative for no limit
	MaxPivotValues, MaxTransposeValues   int
	Defaults                             Defaults
	Warn                                 func(message string) // may be nil
	// FirstRows runs an analyzed query whose answer analysis needs, such as that of AS OF. It may be nil.
	FirstRows func(query plan.Node, limit int) ([][]any, error)
}
