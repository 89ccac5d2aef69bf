package resolve

import (
	"matchbook/engine/internal/compile/plan/statement"
	"matchbook/engine/internal/session/query"
	"matchbook/engine/internal/storage/catalog"
	"matchbook/engine/internal/storage/table"
	"matchbook/engine/sqlerr"
)

// Transactional opens a table for an operation that needs it to have a log. The definition is as Entry gives it.
func Transactional(
	scope *query.Scope, written statement.Name, operation string, options map[string]string,
) (*catalog.Table, table.Transactional, error) {
	t, err := Entry(scope, written)
	if err != nil {
		return nil, nil, err
	}
	if t.View != nil && t.Name.IsTemporary() {
		err := sqlerr.NotImplemented("%s through a temporary view", operation)
		return nil, nil, err.WithHint("Name its table.").At(written.Span)
	}
	if t.Storage == nil {
		return nil, nil, NotATable(written, operation)
	}
	opened, err := scope.Open(t, options)
	if err != nil {
		return nil, nil, sqlerr.At(err, written.Span)
	}
	if table.IsReadOnly(opened) {
		return nil, nil, Unable(t, opened, operation).At(written.Span)
	}
	transactional, ok := opened.(table.Transactional)
	if !ok {
		return nil, nil, NotTransactional(t, operation).At(written.Span)
	}
	return t, transactional, nil
}

// NotTransactional returns the error for a table of plain files, where an operation needs a log.
func NotTransactional(t *catalog.Table, operation string) *sqlerr.Error {
	err := sqlerr.New("UNSUPPORTED_FEATURE.TABLE_OPERATION",
		"%s needs a Delta table, and %s is plain %s files.", operation, t.Name, t.Storage.Format)
	if t.Storage.Format == "parquet" && !t.IsView() {
		return err.WithHint("Convert it in place with CONVERT TO DELTA %s. Create new tables USING delta.", t.Name)
	}
	return err.WithHint("Copy it with CREATE TABLE ... USING delta AS SELECT * FROM %s.", t.Name)
}
