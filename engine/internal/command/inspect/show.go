package inspect

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"matchbook/engine/backend"
	"matchbook/engine/internal/command/outcome"
	"matchbook/engine/internal/command/resolve"
	"matchbook/engine/internal/compile/plan/statement"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/session/query"
	"matchbook/engine/internal/storage/catalog"
	"matchbook/engine/internal/storage/table"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

func showDatabases(scope *query.Scope, s *statement.ShowDatabases) (*outcome.Outcome, error) {
	in := scope.Catalog.Current.Catalog
	if len(s.In.Parts) == 1 && scope.Catalog.HasCatalog(s.In.Last()) {
		in = strings.ToLower(s.In.Last())
	} else if s.In.Parts != nil {
		names, err := databasesWithin(scope, s.In)
		return outcome.Column("namespace", matching(s.Pattern, names)), err
	}
	names, err := scope.Catalog.Databases(scope.Context, in)
	return outcome.Column("namespace", matching(s.Pattern, names)), err
}

func databasesWithin(scope *query.Scope, database statement.Name) ([]string, error) {
	d, err := resolve.Database(scope, database)
	if err != nil {
		return nil, err
	}
	if nested := scope.Catalog.Nested(d.Catalog); nested != nil {
		return nested.Children(scope.Context, d.Name)
	}
	return nil, nil
}

// TablesIn returns the tables and views of a database, and then the temporary views, whose names fit a pattern.
func TablesIn(scope *query.Scope, database statement.Name, pattern *string) ([]*catalog.Table, error) {
	in, err := resolve.Namespace(scope, database)
	if err != nil {
		return nil, err
	}
	if in.Database != catalog.GlobalTemporary {
		if _, err := resolve.Database(scope, database); err != nil {
			return nil, err
		}
	}
	stored, err := scope.Catalog.Tables.All(scope.Context, in)
	temporary, _ := scope.Catalog.Tables.All(scope.Context, catalog.Namespace{}) // reads no file
	fits := func(t *catalog.Table) bool { return Matches(pattern, t.Name.Object) }
	return slice.Keep(slices.Concat(stored, temporary), fits), err
}

func listingColumns(nameColumn string) []types.Field {
	return append(outcome.Text("namespace", nameColumn), types.Field{Name: "isTemporary", Type: types.Boolean})
}

func listingRow(t *catalog.Table) []any {
	return []any{t.Name.Database, t.Name.Object, t.Name.IsTemporary()}
}

func listing(nameColumn string, tables []*catalog.Table) *outcome.Outcome {
	listed := outcome.Table(listingColumns(nameColumn), slice.Map(tables, listingRow))
	listed.Style = backend.NamesOnly
	return listed
}

func showTables(scope *query.Scope, s *statement.ShowTables) (*outcome.Outcome, error) {
	tables, err := TablesIn(scope, s.In, s.Pattern)
	return listing("tableName", tables), err
}

func showViews(scope *query.Scope, s *statement.ShowViews) (*outcome.Outcome, error) {
	if in, _ := resolve.Namespace(scope, s.In); scope.Catalog.Nested(in.Catalog) != nil {
		return nil, sqlerr.NotImplemented("the views of the catalog %s", in.Catalog)
	}
	tables, err := TablesIn(scope, s.In, s.Pattern)
	return listing("viewName", slice.Keep(tables, (*catalog.Table).IsView)), err
}

func showTableExtended(scope *query.Scope, s *statement.ShowTableExtended) (*outcome.Outcome, error) {
	if s.Partition != nil {
		name := statement.Name{Parts: append(slices.Clone(s.In.Parts), s.Pattern)}
		if _, err := resolve.StoredTable(scope, name, "SHOW TABLE EXTENDED ... PARTITION"); err != nil {
			return nil, err
		}
	}
	tables, err := TablesIn(scope, s.In, &s.Pattern)
	if err != nil {
		return nil, err
	}
	var rows [][]any
	for _, t := range tables {
		location, err := locationOf(scope, t, s.Partition)
		if err != nil {
			return nil, err
		}
		completed := *t
		_ = scope.ReadLog(&completed) // a table whose log cannot be read is still listed
		if completed.Logged != nil {
			location = cmp.Or(completed.Logged.Location, location)
		}
		rows = append(rows, append(listingRow(t), information(scope, &completed, location)))
	}
	return outcome.Table(append(listingColumns("tableName"), outcome.Text("information")...), rows), nil
}

func information(scope *query.Scope, t *catalog.Table, location string) string {
	var text strings.Builder
	for _, d := range detailsOf(scope, t, location) {
		fmt.Fprintf(&text, "%s: %s\n", d.label, d.value)
	}
	text.WriteString("Schema: root\n")
	for _, c := range t.Columns {
		fmt.Fprintf(&text, " |-- %s: %s (nullable = true)\n", c.Name, c.Type.Type)
	}
	return text.String()
}

func showProperties(scope *query.Scope, s *statement.ShowProperties) (*outcome.Outcome, error) {
	t, err := resolve.Table(scope, s.Table)
	if err != nil {
		return nil, err
	}
	properties := map[string]string{}
	maps.Copy(properties, t.Properties)
	if !t.IsView() {
		for key, value := range t.Storage.Options {
			properties["option."+key] = value
		}
		if t.Logged != nil {
			properties = loggedProperties(t.Logged)
		}
	}
	properties = scope.Settings.Redactor().Map(properties)
	if s.Key != "" {
		value, ok := properties[s.Key]
		if !ok {
			value = fmt.Sprintf("Table %s does not have property: %s", qualified(t.Name), s.Key)
		}
		properties = map[string]string{s.Key: value}
	}

	var rows [][]any
	for _, key := range slices.Sorted(maps.Keys(properties)) {
		rows = append(rows, []any{key, properties[key]})
	}
	return outcome.Table(outcome.Text("key", "value"), rows), nil
}

func qualified(name catalog.Name) string { return strings.Join(name.Parts(), ".") }

func showColumns(scope *query.Scope, s *statement.ShowColumns) (*outcome.Outcome, error) {
	name := s.Table
	if len(name.Parts) == 1 {
		name.Parts = slices.Concat(s.In.Parts, name.Parts)
	}
	t, err := resolve.CurrentTable(scope, name)
	if err != nil {
		return nil, err
	}
	if s.In.Parts != nil && !strings.EqualFold(s.In.Last(), t.Name.Database) {
		return nil, sqlerr.New("SHOW_COLUMNS_WITH_CONFLICT_NAMESPACE", "%s is not in the database `%s`.", t.Name, s.In).
			At(s.In.Span)
	}
	return outcome.Column("col_name", catalog.ColumnNames(t.Columns)), nil
}

func showPartitions(scope *query.Scope, s *statement.ShowPartitions) (*outcome.Outcome, error) {
	t, err := resolve.StoredTable(scope, s.Table, "SHOW PARTITIONS")
	if err != nil {
		return nil, err
	}
	if t.Logged != nil {
		return showLoggedPartitions(scope, t, s)
	}
	if t.Storage.Partitioned == 0 {
		return nil, sqlerr.New("INVALID_PARTITION_OPERATION.PARTITION_SCHEMA_IS_EMPTY",
			"%s is not partitioned.", t.Name).
			At(s.Table.Span)
	}
	partitions, err := resolve.PartitionsOf(scope, t)
	if err != nil {
		return nil, err
	}
	found, err := partitions.Matching(s.Partition)
	return outcome.Column("partition", slice.Map(found, func(p table.Partition) string { return p.Name })), err
}
