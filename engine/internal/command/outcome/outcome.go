// Package outcome is what a statement gives: rows, or a sentence that confirms it.
package outcome

import (
	"fmt"

	"matchbook/engine/backend"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/storage/catalog"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/types"
)

// Outcome has Rows, or else a Confirmation.
type Outcome struct {
	Rows         *source.Memory
	Partial      bool // the query stopped early
	Style        backend.Style
	Explanation  *backend.Explanation
	Confirmation string
	Live         *backend.Result // of a query that goes on in the background, in place of all else

	IsQuery  bool
	IsAside  bool // a magic asked it, so it is not the latest result
	Ordered  bool // the query asked for the order of its rows
	HasLimit bool
	Query    *catalog.View // what computes Rows again; nil if nothing can
}

// Confirm returns the outcome of a statement that gives no rows.
func Confirm(format string, args ...any) (*Outcome, error) {
	return &Outcome{Confirmation: fmt.Sprintf(format, args...)}, nil
}

// ConfirmUnless is Confirm for a statement whose last step returned err.
func ConfirmUnless(err error, format string, args ...any) (*Outcome, error) {
	if err != nil {
		return nil, err
	}
	return Confirm(format, args...)
}

// Field returns a column that may be NULL.
func Field(name string, t *types.Type) types.Field {
	return types.Field{Name: name, Type: t, Nullable: true}
}

// Text returns columns of strings.
func Text(names ...string) []types.Field {
	return slice.Map(names, func(name string) types.Field { return Field(name, types.String) })
}

// Table returns boxed rows as an outcome.
func Table(columns []types.Field, rows [][]any) *Outcome {
	batch := vec.BatchOf(slice.Map(columns, func(f types.Field) *types.Type { return f.Type }), rows)
	return &Outcome{Rows: source.NewMemory(columns, []*vec.Batch{batch})}
}

// Column returns a table of one column of strings.
func Column(name string, values []string) *Outcome {
	return Table(Text(name), slice.Map(values, func(value string) []any { return []any{value} }))
}
