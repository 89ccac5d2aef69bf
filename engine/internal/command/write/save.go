package write

import (
	"slices"

	"matchbook/engine/internal/command/resolve"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/statement"
	"matchbook/engine/internal/session/query"
	"matchbook/engine/internal/storage/catalog"
	"matchbook/engine/internal/storage/table"
	"matchbook/engine/sqlerr"
)

// savedFolder is the plain files of a DataFrame.write.
type savedFolder struct {
	*statement.Save
	scope   *query.Scope
	storage catalog.Storage
}

// SaveFiles appends a query's rows to a folder of plain files, or overwrites that.
func SaveFiles(scope *query.Scope, s *statement.Save, storage *catalog.Storage) error {
	_, err := commit(scope.NewExecution(&plan.UnresolvedWrite{
		Statement: "InsertIntoHadoopFsRelationCommand",
		Name:      storage.Location,
		Into:      savedFolder{s, scope, *storage},
		ByName:    true,
		Child:     s.Query,
	}))
	return err
}

func (savedFolder) Layout() (*plan.Layout, error) { return nil, nil }

func (f savedFolder) Open(rows plan.Node) (plan.Target, *plan.Layout, error) {
	columns, err := f.arranged(resolve.ColumnsOf(rows))
	if err != nil {
		return plan.Target{}, nil, err
	}
	f.storage.Partitioned = len(f.PartitionedBy)
	t := &catalog.Table{Storage: &f.storage, Columns: columns}
	opened, err := resolve.OpenAs[table.Writable](f.scope, t, nil, "DataFrame.write")
	if err != nil {
		return plan.Target{}, nil, err
	}
	change := table.Change{
		Overwrite: f.Mode == statement.Overwrite,
		IsSave:    true,
		IfAbsent:  f.Mode == statement.ErrorIfExists || f.Mode == statement.Ignore,
	}
	target, err := targetOf(f.scope, opened, "", change, rows)
	return target, layoutOf(f.storage.Location, columns), err
}

// arranged moves the partition columns to the end, under their names as they were written.
func (f savedFolder) arranged(columns []catalog.Column) ([]catalog.Column, error) {
	if len(columns) == 0 {
		return nil, sqlerr.New("EMPTY_SCHEMA_NOT_SUPPORTED_FOR_DATASOURCE", "A file needs at least one column.")
	}
	if err := resolve.CheckDistinct(f.scope, columns); err != nil {
		return nil, err
	}
	if name, ok := resolve.Repeated(f.scope, f.PartitionedBy); ok {
		return nil, resolve.RepeatedColumn(name)
	}
	for _, name := range f.PartitionedBy {
		at := catalog.FindColumn(columns, name)
		if at < 0 {
			return nil, sqlerr.New("_LEGACY_ERROR_TEMP_1155", "There is no column `%s` to partition by.", name).
				Suggesting(name, catalog.ColumnNames(columns))
		}
		moved := columns[at]
		moved.Name = name
		columns = append(slices.Delete(columns, at, at+1), moved)
	}
	if len(f.PartitionedBy) == len(columns) {
		return nil, sqlerr.New("ALL_PARTITION_COLUMNS_NOT_ALLOWED",
			"The files need a column that they are not partitioned by.")
	}
	return columns, nil
}
