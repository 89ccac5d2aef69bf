// Package resolve finds what the clauses of a statement name: databases, tables, columns and partitions.
package resolve

import (
	"errors"
	"slices"

	"matchbook/engine/internal/compile/analyzer"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/statement"
	"matchbook/engine/internal/session/query"
	"matchbook/engine/internal/storage/catalog"
	"matchbook/engine/sqlerr"
)

// Namespace returns the full name of a database, which need not exist. No name is the current one.
func Namespace(scope *query.Scope, written statement.Name) (catalog.Namespace, error) {
	namespace, err := scope.Catalog.Namespace(written.Parts, scope.Catalog.Current)
	return namespace, sqlerr.At(err, written.Span)
}

// Name returns the full name of a stored object, which need not exist.
func Name(scope *query.Scope, written statement.Name) (catalog.Name, error) {
	name, err := scope.Catalog.Qualify(written.Parts, scope.Catalog.Current)
	return name, sqlerr.At(err, written.Span)
}

// Database returns the database of that name, or the current one for no name.
func Database(scope *query.Scope, written statement.Name) (*catalog.Database, error) {
	namespace, err := Namespace(scope, written)
	if err != nil {
		return nil, err
	}
	d, err := scope.Catalog.Database(scope.Context, namespace)
	return d, sqlerr.At(err, written.Span)
}

// Entry returns a copy, free to be changed, of what a catalog holds of a table or view, or else the table
// that format.`path` stands for. It reads no log, and so serves a table whose log is damaged or gone.
func Entry(scope *query.Scope, written statement.Name) (*catalog.Table, error) {
	found, err := scope.Lookup(written.Parts)
	if errors.Is(err, query.ErrNoTable) {
		if atPath, _ := scope.AtPath(written.Parts); atPath != nil {
			return atPath, nil
		}
	}
	if err != nil {
		return nil, sqlerr.At(err, written.Span)
	}
	t := *found
	t.Columns = slices.Clone(t.Columns)
	return &t, nil
}

// Table is Entry with all that a table's own log defines. Only a table with a log can be named by its path.
func Table(scope *query.Scope, written statement.Name) (*catalog.Table, error) {
	t, err := Entry(scope, written)
	if err != nil {
		return nil, err
	}
	err = scope.ReadLog(t)
	if err == nil && t.ByPath && t.Logged == nil {
		_, err = scope.Lookup(written.Parts)
	}
	if err != nil {
		return nil, sqlerr.At(err, written.Span)
	}
	return t, nil
}

// StoredTable is Table for an operation that no view allows.
func StoredTable(scope *query.Scope, written statement.Name, operation string) (*catalog.Table, error) {
	t, err := Table(scope, written)
	if err == nil && (t.IsView() || t.Storage == nil) {
		return nil, NotATable(written, operation)
	}
	return t, err
}

// CurrentTable is Table for a statement that shows or copies columns. A view has those that it would give now.
func CurrentTable(scope *query.Scope, written statement.Name) (*catalog.Table, error) {
	t, err := Table(scope, written)
	if err != nil || t.View == nil {
		return t, err
	}
	x := scope.NewExecution(TableQuery(written))
	columns, _ := QueryColumns(x) // a view that is broken is shown as it was defined
	mode := query.SchemaMode(t, x.Uses.ReadsUndeclared())
	if columns == nil || mode == analyzer.Binding || mode == analyzer.Compensation {
		return t, nil
	}

	for i, column := range columns {
		if at := catalog.FindColumn(t.Columns, column.Name); at >= 0 {
			columns[i].Comment = t.Columns[at].Comment
		}
	}
	view := *t.View
	view.SchemaMode = mode
	t.View = &view
	t.Columns = columns
	return t, nil
}

// TableQuery returns the query for all of a table or view.
func TableQuery(name statement.Name) plan.Node {
	return &plan.UnresolvedRelation{Origin: plan.Origin{At: name.Span}, Name: name.Parts}
}

// Function returns the user's function of that name.
func Function(scope *query.Scope, written statement.Name) (*catalog.Function, error) {
	f, err := scope.Catalog.Functions.Find(scope.Context, written.Parts, scope.Catalog.Current, nil)
	if f == nil && err == nil {
		err = NoFunction(written)
	}
	return f, err
}

// NoFunction returns the error for a name that no function has.
func NoFunction(name statement.Name) error {
	return sqlerr.New("UNRESOLVED_ROUTINE", "There is no function `%s`.", name).At(name.Span)
}

// NotATable returns the error for a view where an operation needs a table.
func NotATable(name statement.Name, operation string) error {
	return sqlerr.New("EXPECT_TABLE_NOT_VIEW.NO_ALTERNATIVE", "%s takes a table, and `%s` is a view.", operation, name).
		At(name.Span)
}

// NotPermanent returns the error for a temporary view where an operation needs a stored one.
func NotPermanent(name statement.Name, operation string) error {
	return sqlerr.New("EXPECT_PERMANENT_VIEW_NOT_TEMP",
		"%s does not apply to `%s`, which is temporary.", operation, name).At(name.Span)
}
