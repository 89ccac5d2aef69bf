package table

import (
	"context"

	"matchbook/engine/internal/compile/plan/statement"
)

// Alterable is a Transactional table whose definition ALTER TABLE can change.
type Alterable interface {
	Transactional
	// Alter commits a change as a new version.
	Alter(ctx context.Context, a Alteration) error
}

// Alteration is a change to a definition. A CHECK that it adds has a name, as has a key.
type Alteration struct {
	Change statement.Change
	// Reached is, for SYNC IDENTITY, the furthest value that each column holds. A column with no rows has none.
	Reached map[string]int64
	// Verify, if set, is called once the change is known to be allowed, and may still refuse it.
	Verify func() error
	// DependsOnRows has the commit fail if another has changed the rows since the table was opened.
	DependsOnRows bool
}

// Key is a PRIMARY KEY, UNIQUE or FOREIGN KEY constraint. It informs readers, and is not enforced.
type Key struct {
	Name       string   `json:"-"`
	Kind       string   `json:"kind"`
	Columns    []string `json:"columns"`
	References string   `json:"references,omitempty"` // a table, and perhaps its columns, as SQL
}

// KeyOf returns the key that a constraint declares.
func KeyOf(c statement.Constraint) Key {
	return Key{Name: c.Name, Kind: c.Kind, Columns: c.Columns, References: c.References}
}
