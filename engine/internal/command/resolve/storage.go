package resolve

import (
	"cmp"
	"strings"

	"matchbook/engine/internal/compile/plan/statement"
	"matchbook/engine/internal/session/query"
	"matchbook/engine/internal/storage/catalog"
	"matchbook/engine/internal/storage/format/formats"
	"matchbook/engine/internal/storage/table"
	"matchbook/engine/sqlerr"
)

// ErrTwoPaths is the error for a definition that has both.
var ErrTwoPaths = sqlerr.New("_LEGACY_ERROR_TEMP_0032", "Give either LOCATION or the option path, not both.")

// Storage returns the clauses USING, OPTIONS and LOCATION as the catalog keeps them.
func Storage(scope *query.Scope, written statement.Storage) (*catalog.Storage, error) {
	s := &catalog.Storage{
		Format:  cmp.Or(written.Format, formats.Default),
		Options: map[string]string{},
		Hive:    written.Hive,
	}
	path := written.Location
	for key, value := range written.Options {
		switch {
		case !strings.EqualFold(key, "path"):
			s.Options[key] = value
		case written.Location != "":
			return nil, ErrTwoPaths
		default:
			path = value
		}
	}
	var err error
	s.Location, err = OptionalPath(scope, path)
	return s, err
}

// OptionalPath returns the path that a user means, or none if they wrote none.
func OptionalPath(scope *query.Scope, written string) (string, error) {
	if written == "" {
		return "", nil
	}
	return scope.Stores().Resolve(written)
}

// OpenAs opens a table for an operation that needs it to be a T, such as table.Writable.
func OpenAs[T table.Table](
	scope *query.Scope, t *catalog.Table, options map[string]string, operation string,
) (T, error) {
	var none T
	opened, err := scope.Open(t, options)
	if err != nil {
		return none, err
	}
	able, ok := opened.(T)
	if !ok {
		return none, Unable(t, opened, operation)
	}
	return able, nil
}

// Unable returns the error for an operation that a table's format lacks.
func Unable(t *catalog.Table, opened table.Table, operation string) *sqlerr.Error {
	err := sqlerr.NotImplemented("%s for a table in the format %s", operation, t.Storage.Format)
	if table.IsReadOnly(opened) {
		return err.WithHint("Such a table can only be read. Make or change it through Spark, with %%connect.")
	}
	return err
}

// InferColumns gives a table the columns and partitions of its files.
func InferColumns(scope *query.Scope, t *catalog.Table) error {
	inferred, err := scope.Infer(t)
	if err != nil {
		return err
	}
	t.Columns = catalog.Columns(inferred.Definition().Schema)
	t.Storage.Partitioned = inferred.Definition().Partitioned
	return nil
}
