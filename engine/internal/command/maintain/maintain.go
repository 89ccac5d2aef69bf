// Package maintain carries out the statements that look after the files of a Delta table, or bring others' into it.
package maintain

import (
	"math"
	"time"

	"matchbook/engine/internal/command/outcome"
	"matchbook/engine/internal/command/resolve"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/statement"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/session/query"
	"matchbook/engine/internal/storage/catalog"
	"matchbook/engine/internal/storage/store"
	"matchbook/engine/internal/storage/table"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

const (
	deltaFormat   = "delta"
	parquetFormat = "parquet"
)

// open returns the table of an operation that only a Delta table allows.
func open(scope *query.Scope, name statement.Name, operation string) (*catalog.Table, table.Maintained, error) {
	t, err := resolve.Entry(scope, name)
	if err != nil {
		return nil, nil, err
	}
	if t.Storage == nil {
		return nil, nil, resolve.NotATable(name, operation)
	}
	opened, err := scope.Open(t, nil)
	if err != nil {
		return nil, nil, sqlerr.At(err, name.Span)
	}
	if table.IsReadOnly(opened) {
		return nil, nil, resolve.Unable(t, opened, operation).At(name.Span)
	}
	maintained, ok := opened.(table.Maintained)
	if !ok {
		refusal := resolve.NotTransactional(t, operation).At(name.Span)
		refusal.Class = "DELTA_ONLY_OPERATION"
		return nil, nil, refusal
	}
	return t, maintained, nil
}

// counts returns columns of BIGINT.
func counts(names ...string) []types.Field {
	return slice.Map(names, func(name string) types.Field { return outcome.Field(name, types.Long) })
}

// Vacuum carries out VACUUM. It gives the table's path, or in a dry run those of the files that would go.
func Vacuum(scope *query.Scope, s *statement.Vacuum) (*outcome.Outcome, error) {
	_, t, err := open(scope, s.Table, "VACUUM")
	if err != nil {
		return nil, err
	}
	v := table.Vacuuming{Guarded: scope.Settings.GuardRetention, Lite: s.Lite, DryRun: s.DryRun}
	if s.RetainHours != nil {
		const longest = math.MaxInt64 / 2 // in nanoseconds, which is more than a century
		v.Retention = new(time.Duration(max(min(*s.RetainHours*float64(time.Hour), longest), -longest)))
	}
	paths, err := t.Vacuum(scope.Context, v)
	if err != nil {
		return nil, sqlerr.At(err, s.Table.Span)
	}
	if !s.DryRun {
		paths = []string{t.Definition().Location}
	}
	return outcome.Column("path", slice.Map(paths, store.URI)), nil
}

// Restore carries out RESTORE.
func Restore(scope *query.Scope, s *statement.Restore) (*outcome.Outcome, error) {
	_, t, err := open(scope, s.Table, "RESTORE")
	if err != nil {
		return nil, err
	}
	asOf, err := scope.AsOf(s.AsOf)
	if err != nil {
		return nil, err
	}
	x, err := t.Restore(scope.Context, asOf)
	if err != nil {
		return nil, sqlerr.At(err, s.Table.Span)
	}
	columns := counts("table_size_after_restore", "num_of_files_after_restore",
		"num_removed_files", "num_restored_files", "removed_files_size", "restored_files_size")
	row := []any{x.After.Bytes, x.After.Count, x.Removed.Count, x.Added.Count, x.Removed.Bytes, x.Added.Bytes}
	return outcome.Table(columns, [][]any{row}), nil
}

// commit runs a parsed plan that writes, and returns how many rows it stored.
func commit(scope *query.Scope, parsed plan.Node) (rows int64, _ error) {
	staged, err := scope.NewExecution(parsed).Stage()
	if err != nil {
		return 0, err
	}
	defer staged.Close()
	return int64(staged.Rows), staged.Commit()
}
