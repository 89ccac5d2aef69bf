package ddl

import (
	"context"
	"errors"

	"matchbook/engine/internal/command/outcome"
	"matchbook/engine/internal/command/resolve"
	"matchbook/engine/internal/compile/plan/statement"
	"matchbook/engine/internal/session/query"
	"matchbook/engine/internal/storage/catalog"
	"matchbook/engine/sqlerr"
)

func createDatabase(scope *query.Scope, s *statement.CreateDatabase) (*outcome.Outcome, error) {
	name, err := resolve.Namespace(scope, s.Database)
	if err != nil {
		return nil, err
	}
	existing, err := resolve.Database(scope, s.Database)
	switch {
	case existing != nil && s.IfNotExists:
		return outcome.Confirm("The database %s already exists", name)
	case existing != nil:
		return nil, sqlerr.New("SCHEMA_ALREADY_EXISTS", "The database `%s` already exists.", name).
			WithHint("Add IF NOT EXISTS to keep it.").At(s.Database.Span)
	case !errors.Is(err, catalog.ErrNoDatabase):
		return nil, err
	case name.Database == catalog.GlobalTemporary:
		return nil, sqlerr.New("_LEGACY_ERROR_TEMP_1066", "The name %s is kept for global temporary views.", name).
			At(s.Database.Span)
	}

	d := &catalog.Database{Catalog: name.Catalog, Name: name.Database, Comment: s.Comment, Properties: s.Properties}
	d.Location, err = resolve.OptionalPath(scope, s.Location)
	if err != nil {
		return nil, err
	}
	return outcome.ConfirmUnless(putDatabase(scope, d), "Created the database %s", name)
}

func putDatabase(scope *query.Scope, d *catalog.Database) error {
	editable, err := scope.Catalog.Edit(scope.Context, d.Catalog)
	if err != nil {
		return err
	}
	return editable.PutDatabase(scope.Context, d)
}

func alterDatabase(scope *query.Scope, s *statement.AlterDatabase) (*outcome.Outcome, error) {
	d, err := resolve.Database(scope, s.Database)
	if err != nil {
		return nil, err
	}
	d.Properties = changed(d.Properties, s.Set, s.Unset)
	if s.Location != "" {
		if err := relocateDatabase(scope, d, s.Location); err != nil {
			return nil, err
		}
	}
	return outcome.ConfirmUnless(putDatabase(scope, d), "Altered the database %s", d.Namespace())
}

func relocateDatabase(scope *query.Scope, d *catalog.Database, location string) error {
	tables, err := scope.Catalog.Tables.List(scope.Context, d.Namespace())
	if err != nil {
		return err
	}
	if len(tables) > 0 {
		return sqlerr.NotImplemented("a new location for a database that has tables")
	}
	d.Location, err = scope.Stores().Resolve(location)
	return err
}

func dropDatabase(scope *query.Scope, s *statement.DropDatabase) (*outcome.Outcome, error) {
	d, err := resolve.Database(scope, s.Database)
	switch {
	case s.IfExists && errors.Is(err, catalog.ErrNoDatabase):
		return outcome.Confirm("There is no database %s", s.Database)
	case err != nil:
		return nil, err
	case d.Name == catalog.DefaultDatabase:
		return nil, sqlerr.New("UNSUPPORTED_FEATURE.DROP_DATABASE", "The default database cannot be dropped.").
			At(s.Database.Span)
	}
	if !s.Cascade {
		if err := checkEmpty(scope, d.Namespace()); err != nil {
			return nil, sqlerr.At(err, s.Database.Span)
		}
	}
	if err := checkDatabasesUncloned(scope, d.Catalog, d.Name); err != nil {
		return nil, err
	}
	return outcome.ConfirmUnless(removeDatabase(scope, d), "Dropped the database %s", d.Namespace())
}

// removeDatabase drops a database with all that it holds.
func removeDatabase(scope *query.Scope, d *catalog.Database) error {
	editable, err := scope.Catalog.Edit(scope.Context, d.Catalog)
	if err != nil {
		return err
	}
	tables, err := scope.Catalog.Tables.All(scope.Context, d.Namespace())
	if err != nil {
		return err
	}
	for _, t := range tables {
		if err := remove(scope, t); err != nil {
			return err
		}
	}
	return editable.DropDatabase(scope.Context, d)
}

func checkEmpty(scope *query.Scope, database catalog.Namespace) error {
	type lister func(context.Context, catalog.Namespace) ([]catalog.Name, error)
	c := scope.Catalog
	for _, list := range []lister{c.Tables.List, c.Functions.List, c.Streams.List} {
		names, err := list(scope.Context, database)
		if err != nil {
			return err
		}
		if len(names) > 0 {
			return sqlerr.New("SCHEMA_NOT_EMPTY", "The database `%s` is not empty.", database).
				WithHint("Add CASCADE to drop all that it holds.")
		}
	}
	return nil
}

func commentOn(scope *query.Scope, s *statement.CommentOn) (*outcome.Outcome, error) {
	if s.IsDatabase {
		d, err := resolve.Database(scope, s.Object)
		if err != nil {
			return nil, err
		}
		d.Comment = s.Comment
		return outcome.ConfirmUnless(putDatabase(scope, d), "Altered the database %s", d.Namespace())
	}
	return commentOnTable(scope, s)
}
