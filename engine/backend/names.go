package backend

import (
	"context"

	"matchbook/engine/types"
)

// Names is all that a statement could name now, for completion and help.
type Names struct {
	Catalogs  []string
	Databases []string // of the current catalog
	Tables    []Table
	Functions []Function
	Variables []types.Field
	Settings  []Setting
	Keywords  []string
	Rules     []Rule

	// Remote, if set, lists what begins with a prefix in a folder of an object store. A folder's name ends in a slash.
	Remote func(ctx context.Context, folder, prefix string) []string
}

// Table is a table, a view or an earlier result.
type Table struct {
	Database, Name string // a temporary one has no Database
	InScope        bool   // whether Name alone finds it
	Kind           string // such as "parquet table" or "temporary view"
	Columns        []types.Field
	Comment        string
	Pinned         bool
}

// ResultKind is the Kind of an earlier result.
const ResultKind = "result"

// Function is a built-in function, or one of the user's.
type Function struct {
	Name      string
	Signature string // such as "repeat(a string, INT)"
	Doc       string
	Examples  map[string]string // the answer to each piece of SQL
	IsTable   bool              // it may stand in FROM
	Options   []Option
}

// Option is an argument that is given by name, as in sep => ';'.
type Option struct{ Name, Example, Meaning string }

// Rule is a rule of the optimizer that can be left out.
type Rule struct{ Name, Doc string }

// Setting is a key that the back end honours.
type Setting struct{ Key, Value, Meaning string }
