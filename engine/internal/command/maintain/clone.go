package maintain

import (
	"errors"
	"slices"

	"matchbook/engine/internal/command/ddl"
	"matchbook/engine/internal/command/outcome"
	"matchbook/engine/internal/command/resolve"
	"matchbook/engine/internal/compile/plan/statement"
	"matchbook/engine/internal/session/query"
	"matchbook/engine/internal/storage/catalog"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/internal/storage/store"
	"matchbook/engine/internal/storage/table"
	"matchbook/engine/sqlerr"
)

// Clone carries out CREATE TABLE ... CLONE. It gives no row if IF NOT EXISTS finds the table.
func Clone(scope *query.Scope, s *statement.CloneTable) (*outcome.Outcome, error) {
	cloning, err := cloningOf(scope, s)
	if err != nil {
		return nil, sqlerr.At(err, s.Source.Span)
	}
	var rows [][]any
	stage := func(t, replaced *catalog.Table) (table.Pending, error) {
		opened, err := resolve.OpenAs[table.Maintained](scope, t, nil, "CLONE")
		if err != nil {
			return nil, err
		}
		if err := checkSourceStays(scope, cloning, opened, replaced); err != nil {
			return nil, sqlerr.At(err, s.Table.Span)
		}
		pending, err := opened.Clone(scope.Context, cloning)
		if err != nil {
			return nil, err
		}
		x := pending.Exchange()
		if s.Shallow {
			x.Added = table.FileTotal{}
		}
		rows = [][]any{{x.After.Bytes, x.After.Count, x.Removed.Count, x.Added.Count, x.Removed.Bytes, x.Added.Bytes}}
		return pending, nil
	}

	err = ddl.CreateStaged(scope, stage, &statement.CreateTable{
		Table:       s.Table,
		IfNotExists: s.IfNotExists,
		Replace:     s.Replace,
		MustExist:   s.MustExist,
		Storage:     statement.Storage{Format: deltaFormat, Location: s.Location},
	})
	if errors.Is(err, &sqlerr.Error{Class: "TABLE_OR_VIEW_ALREADY_EXISTS"}) {
		return nil, sqlerr.New("DELTA_TABLE_ALREADY_EXISTS", "The table `%s` already exists.", s.Table).
			WithHint("Write CREATE OR REPLACE TABLE, or choose another name.").At(s.Table.Span)
	}
	if err != nil {
		return nil, err
	}
	columns := counts("source_table_size", "source_num_of_files",
		"num_removed_files", "num_copied_files", "removed_files_size", "copied_files_size")
	return outcome.Table(columns, rows), nil
}

func cloningOf(scope *query.Scope, s *statement.CloneTable) (table.Cloning, error) {
	c := table.Cloning{Deep: !s.Shallow, Properties: s.Properties}
	t, err := resolve.Entry(scope, s.Source)
	if err != nil {
		return c, err
	}
	asOf, err := scope.AsOf(s.AsOf)
	switch {
	case err != nil:
		return c, err
	case t.IsView() || t.Storage == nil || t.Storage.Format != deltaFormat && t.Storage.Format != parquetFormat:
		return c, sqlerr.New("DELTA_CLONE_UNSUPPORTED_SOURCE", "Only a table of Delta or Parquet can be cloned.").
			WithHint("Copy its rows with CREATE TABLE ... USING delta AS SELECT.")
	case store.IsPrivate(t.Storage.Location):
		return c, errPrivateSource
	case t.Storage.Format == deltaFormat:
		c.Table, err = resolve.OpenAs[table.Maintained](scope, t, asOf, "CLONE")
		return c, err
	}
	if err := source.CheckLatest(asOf, "kept as plain files"); err != nil {
		return c, err
	}
	if err := inferColumns(scope, t); err != nil {
		return c, err
	}
	c.Plain, err = plainOf(scope, t)
	return c, err
}

// checkSourceStays refuses to clone a table onto itself, or to replace a plain table whose files the clone would name.
func checkSourceStays(scope *query.Scope, c table.Cloning, target table.Table, replaced *catalog.Table) error {
	realPath := scope.Stores().RealPath
	refusal := sqlerr.New("DELTA_UNSUPPORTED_CLONE_REPLACE_SAME_TABLE",
		"A clone cannot replace the table that it reads.").
		WithHint("RESTORE goes back to an earlier version, and CONVERT TO DELTA gives Parquet files a log.")
	if c.Table != nil && realPath(c.Table.Definition().Location) == realPath(target.Definition().Location) {
		return refusal
	}
	if c.Deep || replaced == nil || replaced.Storage.Format == deltaFormat {
		return nil
	}
	folder, err := scope.Catalog.Location(scope.Context, replaced)
	if err != nil {
		return err
	}
	rows := c.Plain.Rows
	if c.Table != nil {
		rows, err = c.Table.Snapshot(scope.Context)
		if err != nil {
			return err
		}
	}
	isInside := func(path string) bool {
		_, isNamedThere := store.Rel(folder, path)
		_, liesThere := store.Rel(realPath(folder), realPath(path))
		return isNamedThere || liesThere
	}
	if slices.ContainsFunc(rows.(source.FileSnapshot).Paths(), isInside) {
		return refusal
	}
	return nil
}
