package inspect

import (
	"cmp"

	"matchbook/engine/backend"
	"matchbook/engine/internal/command/outcome"
	"matchbook/engine/internal/command/resolve"
	"matchbook/engine/internal/compile/plan/statement"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/session/query"
	"matchbook/engine/internal/storage/catalog"
	"matchbook/engine/internal/storage/store"
	"matchbook/engine/sqlerr"
)

func describeDatabase(scope *query.Scope, s *statement.DescribeDatabase) (*outcome.Outcome, error) {
	d, err := resolve.Database(scope, s.Database)
	if err != nil {
		return nil, err
	}
	rows := [][]any{{"Catalog Name", d.Catalog}, {"Namespace Name", d.Name}, {"Comment", d.Comment}}
	if folder, err := scope.Catalog.Folder(scope.Context, d); err == nil { // a catalog need not have folders
		rows = append(rows, []any{"Location", store.URI(folder)})
	}
	if s.Extended {
		properties := pairs("(%s,%s)", scope.Settings.Redactor().Map(d.Properties))
		rows = append(rows, []any{"Properties", enclosed("(", properties, ")")})
	}
	return outcome.Table(outcome.Text("info_name", "info_value"), rows), nil
}

// description is the rows of a DESCRIBE.
type description [][]any

func (d *description) add(name, dataType, comment string) {
	*d = append(*d, []any{name, dataType, comment})
}

func (d *description) addColumns(columns []catalog.Column) {
	for _, c := range columns {
		row := []any{c.Name, c.Type.String(), nil}
		if c.Comment != "" {
			row[2] = c.Comment
		}
		*d = append(*d, row)
	}
}

func (d *description) addPartitioning(columns []catalog.Column) {
	if len(columns) > 0 {
		d.add("# Partition Information", "", "")
		d.add("# col_name", "data_type", "comment")
		d.addColumns(columns)
	}
}

func (d *description) addHeading(title string) {
	d.add("", "", "")
	d.add("# "+title, "", "")
}

func (d *description) addDetails(title string, details []detail) {
	d.addHeading(title)
	for _, detail := range details {
		d.add(detail.label, detail.value, "")
	}
}

func (d *description) outcome() *outcome.Outcome {
	described := outcome.Table(outcome.Text("col_name", "data_type", "comment"), *d)
	described.Style = backend.Padded
	return described
}

func describeQuery(scope *query.Scope, s *statement.DescribeQuery) (*outcome.Outcome, error) {
	columns, err := resolve.QueryColumns(scope.NewExecution(s.Query))
	var d description
	d.addColumns(columns)
	return d.outcome(), err
}

func describeTable(scope *query.Scope, s *statement.DescribeTable) (*outcome.Outcome, error) {
	t, err := resolve.CurrentTable(scope, s.Table)
	switch {
	case err != nil:
		return describeStream(scope, s, err)
	case t.Logged != nil && !t.IsView():
		return describeLogged(scope, t, s)
	case s.Column.Parts != nil:
		return describeColumn(t, s)
	case s.Partition != nil && t.IsView():
		return nil, sqlerr.New("FORBIDDEN_OPERATION", "`%s` is a view, which has no partitions.", s.Table).
			At(s.Table.Span)
	}
	location, err := locationOf(scope, t, s.Partition)
	if err != nil {
		return nil, err
	}

	var d description
	d.addColumns(t.Columns)
	if t.Name.IsTemporary() {
		return d.outcome(), nil
	}
	d.addPartitioning(t.PartitionColumns())
	if s.Extended {
		d.addDetails("Detailed Table Information", detailsOf(scope, t, location))
	}
	defaulted := slice.Keep(t.Columns, func(c catalog.Column) bool { return c.Default != "" })
	if len(defaulted) > 0 {
		d.addHeading("Column Default Values")
	}
	for _, c := range defaulted {
		d.add(c.Name, c.Type.String(), c.Default)
	}
	return d.outcome(), nil
}

func describeColumn(t *catalog.Table, s *statement.DescribeTable) (*outcome.Outcome, error) {
	if len(s.Column.Parts) > 1 && catalog.FindColumn(t.Columns, s.Column.Parts[0]) >= 0 {
		return nil, sqlerr.New("_LEGACY_ERROR_TEMP_1060", "DESCRIBE takes a whole column, not a field of one.").
			At(s.Column.Span)
	}
	at := catalog.FindColumn(t.Columns, s.Column.Last())
	if at < 0 {
		return nil, resolve.NoColumn(t, s.Column.Last()).At(s.Column.Span)
	}
	c := t.Columns[at]
	details := []detail{{"col_name", c.Name}, {"data_type", c.Type.String()}, {"comment", c.Comment}}
	if s.Extended {
		details = append(details, statisticsOf(t, c.Name)...)
	}
	rows := slice.Map(details, func(d detail) []any { return []any{d.label, cmp.Or(d.value, "NULL")} })
	return outcome.Table(outcome.Text("info_name", "info_value"), rows), nil
}
