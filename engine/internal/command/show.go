package command

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"matchbook/engine/backend"
	"matchbook/engine/internal/compile/plan/statement"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/run/function/regex"
	"matchbook/engine/internal/storage/catalog"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// matches reports whether a name fits the pattern of a SHOW: regular expressions, separated by |,
// in which * is any text. Every name fits no pattern.
func matches(pattern *string, name string) bool {
	if pattern == nil {
		return true
	}
	return slices.ContainsFunc(strings.Split(strings.TrimSpace(*pattern), "|"), func(choice string) bool {
		compiled, err := regex.Compile(`(?i)\A(?:` + strings.ReplaceAll(choice, "*", ".*") + `)\z`)
		if err != nil {
			return false // as in Spark, a bad one fits nothing
		}
		fits, _ := compiled.Matches(context.Background(), name)
		return fits
	})
}

func matching(pattern *string, names []string) []string {
	return slices.DeleteFunc(names, func(name string) bool { return !matches(pattern, name) })
}

func (r Runner) showDatabases(s *statement.ShowDatabases) (*Outcome, error) {
	if name, err := catalog.DatabaseName(s.In.Parts, ""); name != "" || err != nil {
		_, err := r.database(s.In)
		return column("namespace", nil), err
	}
	return column("namespace", matching(s.Pattern, r.Catalog.Databases())), nil
}

// tablesIn returns the tables and views of a database, and then the temporary views, whose names fit a pattern.
func (r Runner) tablesIn(database statement.Name, pattern *string) (tables []*catalog.Table, err error) {
	name, _ := catalog.DatabaseName(database.Parts, r.Catalog.Current) // a bad name is reported below
	if name != catalog.GlobalTemporary {
		if _, err := r.database(database); err != nil {
			return nil, err
		}
	}
	stored, err := r.Catalog.Tables.All(name)
	temporary, _ := r.Catalog.Tables.All("") // reads no file
	return slices.DeleteFunc(slices.Concat(stored, temporary), func(t *catalog.Table) bool { return !matches(pattern, t.Name.Object) }), err
}

func listingColumns(nameColumn string) []types.Field {
	return append(text("namespace", nameColumn), types.Field{Name: "isTemporary", Type: types.Boolean})
}

func listingRow(t *catalog.Table) []any {
	return []any{t.Name.Database, t.Name.Object, t.Name.IsTemporary()}
}

func listing(nameColumn string, tables []*catalog.Table) *Outcome {
	rows := slice.Map(tables, listingRow)
	outcome := table(listingColumns(nameColumn), rows)
	outcome.Style = backend.NamesOnly
	return outcome
}

func (r Runner) showTables(s *statement.ShowTables) (*Outcome, error) {
	tables, err := r.tablesIn(s.In, s.Pattern)
	return listing("tableName", tables), err
}

func (r Runner) showViews(s *statement.ShowViews) (*Outcome, error) {
	tables, err := r.tablesIn(s.In, s.Pattern)
	return listing("viewName", slices.DeleteFunc(tables, func(t *catalog.Table) bool { return !t.IsView() })), err
}

func (r Runner) showTableExtended(s *statement.ShowTableExtended) (*Outcome, error) {
	if s.Partition != nil {
		t, err := r.storedTable(statement.Name{Parts: append(slices.Clone(s.In.Parts), s.Pattern)}, "SHOW TABLE EXTENDED ... PARTITION")
		if err != nil {
			return nil, err
		}
		if err := r.checkPartition(t, s.Partition); err != nil {
			return nil, err
		}
	}
	tables, err := r.tablesIn(s.In, &s.Pattern)
	rows := make([][]any, len(tables))
	for i, t := range tables {
		var information strings.Builder
		for _, fact := range r.facts(t, s.Partition) {
			fmt.Fprintf(&information, "%s: %s\n", fact.label, fact.value)
		}
		information.WriteString("Schema: root\n")
		for _, c := range t.Columns {
			fmt.Fprintf(&information, " |-- %s: %s (nullable = true)\n", c.Name, c.Type.Type)
		}
		rows[i] = append(listingRow(t), information.String())
	}
	return table(append(listingColumns("tableName"), text("information")...), rows), err
}

func (r Runner) showProperties(s *statement.ShowProperties) (*Outcome, error) {
	t, err := r.lookup(s.Table)
	if err != nil {
		return nil, err
	}
	properties := changed(t.Properties, nil, nil)
	if !t.IsView() {
		for key, value := range t.Storage.Options {
			properties["option."+key] = value
		}
	}
	properties = r.Settings.Redactor().Map(properties)
	if s.Key != "" {
		value, ok := properties[s.Key]
		if !ok {
			value = fmt.Sprintf("Table %s does not have property: %s", strings.Join(t.Name.Parts(), "."), s.Key)
		}
		properties = map[string]string{s.Key: value}
	}
	var rows [][]any
	for _, key := range slices.Sorted(maps.Keys(properties)) {
		rows = append(rows, []any{key, properties[key]})
	}
	return table(text("key", "value"), rows), nil
}

func (r Runner) showColumns(s *statement.ShowColumns) (*Outcome, error) {
	name := s.Table
	if len(name.Parts) == 1 {
		name.Parts = slices.Concat(s.In.Parts, name.Parts)
	}
	t, err := r.lookupCurrent(name)
	if err != nil {
		return nil, err
	}
	if s.In.Parts != nil && !strings.EqualFold(s.In.Last(), t.Name.Database) {
		return nil, sqlerr.New("SHOW_COLUMNS_WITH_CONFLICT_NAMESPACE", "%s is not in the database `%s`.", t.Name, s.In).At(s.In.Span)
	}
	return column("col_name", catalog.ColumnNames(t.Columns)), nil
}
