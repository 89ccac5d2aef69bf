// Package lookup describes what the catalog holds, in the columns that spark.catalog reads by their positions.
package lookup

import (
	"errors"
	"slices"

	"matchbook/engine/internal/command/inspect"
	"matchbook/engine/internal/command/outcome"
	"matchbook/engine/internal/command/resolve"
	"matchbook/engine/internal/compile/plan/statement"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/session/query"
	"matchbook/engine/internal/storage/catalog"
	"matchbook/engine/internal/storage/store"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

var absences = []error{
	query.ErrNoTable, catalog.ErrNoDatabase,
	&sqlerr.Error{Class: "UNRESOLVED_ROUTINE"}, &sqlerr.Error{Class: "CATALOG_NOT_FOUND"},
	&sqlerr.Error{Class: "REQUIRES_SINGLE_PART_NAMESPACE"},
}

// Exists takes the result of a search, and reports whether that found its object.
func Exists[T any](_ T, err error) (bool, error) {
	if slices.ContainsFunc(absences, func(absence error) bool { return errors.Is(err, absence) }) {
		return false, nil
	}
	return err == nil, err
}

// Catalogs lists those whose names fit a pattern, which may be nil.
func Catalogs(scope *query.Scope, pattern *string) (*outcome.Outcome, error) {
	names, err := shown(scope, &statement.ShowCatalogs{Pattern: pattern})
	rows := slice.Map(names, func(name string) []any { return []any{name, nil} })
	return outcome.Table(outcome.Text("name", "description"), rows), err
}

var databaseColumns = outcome.Text("name", "catalog", "description", "locationUri")

// Databases lists those of the current catalog.
func Databases(scope *query.Scope, pattern *string) (*outcome.Outcome, error) {
	in := scope.Catalog.Current.Catalog
	names, err := scope.Catalog.Databases(scope.Context, in)
	if err != nil {
		return nil, err
	}
	var rows [][]any
	for _, name := range slice.Keep(names, func(name string) bool { return inspect.Matches(pattern, name) }) {
		d, err := scope.Catalog.Database(scope.Context, catalog.Namespace{Catalog: in, Database: name})
		if errors.Is(err, catalog.ErrNoDatabase) { // another session has just dropped it
			continue
		}
		if err != nil {
			return nil, err
		}
		rows = append(rows, databaseRow(scope, d))
	}
	return outcome.Table(databaseColumns, rows), nil
}

// Database describes one.
func Database(scope *query.Scope, name statement.Name) (*outcome.Outcome, error) {
	d, err := resolve.Database(scope, name)
	if err != nil {
		return nil, err
	}
	return outcome.Table(databaseColumns, [][]any{databaseRow(scope, d)}), nil
}

func databaseRow(scope *query.Scope, d *catalog.Database) []any {
	comment := d.Comment
	if comment == "" && d.Catalog == catalog.SessionCatalog && d.Name == catalog.DefaultDatabase {
		comment = "default database"
	}
	var location any
	if folder, err := scope.Catalog.Folder(scope.Context, d); err == nil { // a catalog need not have folders
		location = store.URI(folder)
	}
	return []any{d.Name, d.Catalog, comment, location}
}

// shown returns the first column of a SHOW.
func shown(scope *query.Scope, s statement.Inspection) (names []string, err error) {
	listed, err := inspect.Run(scope, s)
	if err != nil {
		return nil, err
	}
	for _, b := range listed.Rows.Batches() {
		for row := range b.Len {
			names = append(names, b.Cols[0].Str(row))
		}
	}
	return names, nil
}

// objectColumns are those of tables and of functions, which differ in one.
func objectColumns(kind string) []types.Field {
	return slices.Concat(
		outcome.Text("name", "catalog"),
		[]types.Field{outcome.Field("namespace", types.Array(types.String, true))},
		outcome.Text("description", kind),
		[]types.Field{{Name: "isTemporary", Type: types.Boolean}})
}

func levelsOf(name catalog.Name) []any {
	levels := []any{}
	for _, level := range catalog.Levels(name.Database) {
		levels = append(levels, level)
	}
	return levels
}

func orNull(text string) any {
	if text == "" {
		return nil
	}
	return text
}
