package ddl

import (
	"slices"

	"matchbook/engine/internal/command/resolve"
	"matchbook/engine/internal/compile/parser/serde"
	"matchbook/engine/internal/compile/plan/statement"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/session/query"
	"matchbook/engine/internal/storage/catalog"
	"matchbook/engine/internal/storage/table"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// defineColumns takes a new table's columns from another table, its list of columns or its files.
func defineColumns(scope *query.Scope, t *catalog.Table, s *statement.CreateTable, model *catalog.Table) error {
	ofSchema, err := columnsOfSchema(scope, t, s)
	switch {
	case err != nil:
	case model != nil:
		err = copyLayout(scope, t, s, model)
	case ofSchema != nil:
		t.Columns = ofSchema
	case s.Columns != nil:
		t.Columns, err = declaredColumns(scope, s.Columns)
	default:
		err = inferColumns(scope, t)
	}
	if err != nil {
		return err
	}
	return arrangeColumns(scope, t, s)
}

// columnsOfSchema returns those of the Avro schema that a table is given, if any, and its partitions'.
// In Hive it overrules a list of columns.
func columnsOfSchema(scope *query.Scope, t *catalog.Table, s *statement.CreateTable) ([]catalog.Column, error) {
	isImplied := s.Columns == nil && t.Storage.Location == ""
	if t.Storage.Format != "avro" || !t.Storage.Hive && !isImplied {
		return nil, nil
	}
	opened, err := resolve.OpenAs[table.Declaring](scope, t, nil, "a schema")
	if err != nil {
		return nil, err
	}
	fields, err := opened.DeclaredColumns(scope.Context)
	if err != nil || fields == nil {
		return nil, err
	}
	partitions, err := declaredColumns(scope, slice.Keep(s.Columns, func(c statement.Column) bool {
		return slices.Contains(s.PartitionedBy, c.Name) && types.FindField(fields, c.Name) < 0
	}))
	return append(catalog.Columns(fields), partitions...), err
}

func copyLayout(scope *query.Scope, t *catalog.Table, s *statement.CreateTable, model *catalog.Table) error {
	t.Columns = model.Columns
	if model.Logged != nil && len(model.Logged.PartitionedBy) > 0 {
		return partitionBy(scope, t, model.Logged.PartitionedBy)
	}
	if model.Storage == nil {
		return nil
	}
	t.Storage.Partitioned = model.Storage.Partitioned
	t.Storage.Buckets = model.Storage.Buckets
	if s.Storage.Format == "" {
		t.Storage.Options = model.Storage.Options
		t.Storage.Deferred = model.Storage.Deferred
		t.Storage.Hive = model.Storage.Hive
	}
	return nil
}

// inferColumns completes the columns of a table from the files at its Location.
func inferColumns(scope *query.Scope, t *catalog.Table) error {
	if t.Storage.Location == "" && t.Storage.Format != table.KafkaFormat {
		return sqlerr.New("UNABLE_TO_INFER_SCHEMA", "%s has neither columns nor files to take them from.", t.Name).
			WithHint("List its columns, or give a path. A table USING delta may start without any.")
	}
	return resolve.InferColumns(scope, t)
}

func declaredColumns(scope *query.Scope, written []statement.Column) ([]catalog.Column, error) {
	columns := make([]catalog.Column, len(written))
	for i, c := range written {
		columns[i] = catalog.Column{Name: c.Name, Type: catalog.Type{Type: c.Type}, Comment: c.Comment}
		if err := setDefault(scope, &columns[i], c.Default); err != nil {
			return nil, err
		}
	}
	return columns, nil
}

func setDefault(scope *query.Scope, c *catalog.Column, written *statement.Expression) error {
	if written == nil {
		return nil
	}
	c.Default = written.Text
	return resolve.CheckDefault(scope, c.Name, c.Type.Type, written)
}

// arrangeColumns applies CLUSTERED BY and PARTITIONED BY to a new table's columns.
func arrangeColumns(scope *query.Scope, t *catalog.Table, s *statement.CreateTable) error {
	if err := resolve.CheckDistinct(scope, t.Columns); err != nil {
		return err
	}
	if b := s.Buckets; b != nil {
		t.Storage.Buckets = &catalog.Buckets{Count: b.Count, Columns: b.Columns, SortedBy: b.SortedBy}
		if err := checkDefined(t, slices.Concat(b.Columns, b.SortedBy)); err != nil {
			return err
		}
	}
	if s.PartitionedBy != nil {
		if err := partitionBy(scope, t, s.PartitionedBy); err != nil {
			return err
		}
	}
	if t.Storage.Format == serde.OpenCSV {
		makeStrings(scope, t.Columns[:len(t.Columns)-t.Storage.Partitioned])
	}
	return nil
}

// makeStrings gives the columns of OpenCSVSerde the one type that it has in Spark and Hive, whatever is declared.
func makeStrings(scope *query.Scope, columns []catalog.Column) {
	for i, column := range columns {
		if column.Type.Kind != types.StringKind {
			scope.Warn("As in Spark, each column that OpenCSVSerde reads is a STRING. CAST gives the other types.")
		}
		columns[i].Type.Type = types.String
	}
}

func checkDefined(t *catalog.Table, columns []string) error {
	for _, name := range columns {
		if catalog.FindColumn(t.Columns, name) < 0 {
			return sqlerr.New("COLUMN_NOT_DEFINED_IN_TABLE", "%s has no column `%s`.", t.Name, name).
				Suggesting(name, catalog.ColumnNames(t.Columns))
		}
	}
	return nil
}

// partitionBy moves the named columns to the end of t.
func partitionBy(scope *query.Scope, t *catalog.Table, names []string) error {
	if err := checkDefined(t, names); err != nil {
		return err
	}
	if name, ok := resolve.Repeated(scope, names); ok {
		return resolve.RepeatedColumn(name)
	}
	if len(names) == len(t.Columns) {
		return sqlerr.New("ALL_PARTITION_COLUMNS_NOT_ALLOWED", "A table needs a column that it is not partitioned by.")
	}
	for _, name := range names {
		at := catalog.FindColumn(t.Columns, name)
		moved := t.Columns[at]
		t.Columns = append(slices.Delete(t.Columns, at, at+1), moved)
	}
	t.Storage.Partitioned = len(names)
	return nil
}
