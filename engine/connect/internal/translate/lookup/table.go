package lookup

import (
	"errors"
	"slices"
	"strings"

	"matchbook/engine/internal/command/inspect"
	"matchbook/engine/internal/command/outcome"
	"matchbook/engine/internal/command/resolve"
	"matchbook/engine/internal/compile/plan/statement"
	"matchbook/engine/internal/session/query"
	"matchbook/engine/internal/storage/catalog"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// Tables lists the tables and views of a database, and then the temporary views.
func Tables(scope *query.Scope, database statement.Name, pattern *string) (*outcome.Outcome, error) {
	tables, err := inspect.TablesIn(scope, database, pattern)
	if err != nil {
		return nil, err
	}
	var rows [][]any
	for _, t := range tables {
		completed := *t
		_ = scope.ReadLog(&completed) // a table whose log cannot be read is still listed
		rows = append(rows, tableRow(&completed, t.Name.Object))
	}
	return outcome.Table(objectColumns("tableType"), rows), nil
}

// Table describes one, under its name as it was written.
func Table(scope *query.Scope, name statement.Name) (*outcome.Outcome, error) {
	t, err := resolve.Table(scope, name)
	if err != nil {
		return nil, err
	}
	return outcome.Table(objectColumns("tableType"), [][]any{tableRow(t, name.Last())}), nil
}

// TableExists reads no log, unless a table is named by its path.
func TableExists(scope *query.Scope, name statement.Name) (bool, error) {
	t, err := resolve.Entry(scope, name)
	if err == nil && t.ByPath {
		_, err = resolve.Table(scope, name)
	}
	for _, class := range []string{"PATH_NOT_FOUND", "DELTA_TABLE_NOT_FOUND"} {
		if errors.Is(err, &sqlerr.Error{Class: class}) {
			return false, nil
		}
	}
	return Exists(t, err)
}

func tableRow(t *catalog.Table, name string) []any {
	kind := "EXTERNAL"
	switch {
	case t.Name.IsTemporary():
		kind = "TEMPORARY"
	case t.IsView():
		kind = "VIEW"
	case t.IsManaged():
		kind = "MANAGED"
	}
	return []any{name, orNull(t.Name.Catalog), levelsOf(t.Name), orNull(t.Comment), kind, t.Name.IsTemporary()}
}

// Columns lists those of a table or a view.
func Columns(scope *query.Scope, name statement.Name) (*outcome.Outcome, error) {
	t, err := resolve.CurrentTable(scope, name)
	if err != nil {
		return nil, err
	}
	analyzed, err := scope.NewExecution(resolve.TableQuery(name)).Analyzed()
	if err != nil {
		return nil, err
	}
	partitions := catalog.ColumnNames(t.PartitionColumns())
	var buckets, clusters []string
	if t.Storage != nil && t.Storage.Buckets != nil {
		buckets = t.Storage.Buckets.Columns
	}
	if t.Logged != nil {
		for _, path := range t.Logged.ClusteredBy {
			clusters = append(clusters, strings.Join(path, "."))
		}
	}

	var rows [][]any
	find := types.FieldFinder(catalog.Fields(t.Columns))
	for _, c := range analyzed.Output() {
		var comment any
		if at := find(c.Name); at >= 0 {
			comment = orNull(t.Columns[at].Comment)
		}
		isIn := func(names []string) bool {
			return slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, c.Name) })
		}
		rows = append(rows,
			[]any{c.Name, comment, c.T.String(), c.Nullable(), isIn(partitions), isIn(buckets), isIn(clusters)})
	}
	columns := outcome.Text("name", "description", "dataType")
	for _, flag := range []string{"nullable", "isPartition", "isBucket", "isCluster"} {
		columns = append(columns, types.Field{Name: flag, Type: types.Boolean})
	}
	return outcome.Table(columns, rows), nil
}
