package ddl

import (
	"errors"
	"strings"

	"matchbook/engine/internal/command/ddl/logged"
	"matchbook/engine/internal/command/outcome"
	"matchbook/engine/internal/command/resolve"
	"matchbook/engine/internal/compile/plan/statement"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/session/query"
	"matchbook/engine/internal/storage/catalog"
	"matchbook/engine/internal/storage/store"
	"matchbook/engine/internal/storage/table"
	"matchbook/engine/sqlerr"
)

// pathFormat is the one whose tables can be created by a path alone.
const pathFormat = "delta"

// isPath reports whether a name is delta.`path`, and not that of a table in a database called delta.
func isPath(scope *query.Scope, name statement.Name) bool {
	if len(name.Parts) != 2 || !strings.EqualFold(name.Parts[0], pathFormat) {
		return false
	}
	_, err := resolve.Database(scope, statement.Name{Parts: qualifier(name)})
	return !catalog.IsStorable(name.Last()) || errors.Is(err, catalog.ErrNoDatabase)
}

// isLogged reports whether a table's format keeps its definition. It reads no file.
func isLogged(scope *query.Scope, t *catalog.Table) bool {
	if t.Storage == nil {
		return false
	}
	provider, _ := scope.Storage.TableFormat(scope.Context, scope.Host(), table.Definition{Format: t.Storage.Format})
	_, ok := provider.(table.VersionedProvider)
	return ok
}

// checkChangeable refuses an operation on a table whose log can only be read.
func checkChangeable(scope *query.Scope, t *catalog.Table, operation string) (err error) {
	if isLogged(scope, t) {
		_, err = resolve.OpenAs[table.Transactional](scope, t, nil, operation)
	}
	return err
}

// readLog returns the definition in the log at a table's location, or nil if there is none.
func readLog(scope *query.Scope, t *catalog.Table) (*table.Metadata, error) {
	opened, err := resolve.OpenAs[table.Versioned](scope, t, nil, "a log")
	if err != nil {
		return nil, err
	}
	return opened.Metadata(scope.Context)
}

func (c *creation) placeAtPath() error {
	path, err := c.scope.Stores().Resolve(c.Table.Last())
	if err != nil {
		return err
	}
	storage := c.table.Storage
	switch {
	case storage.Format != pathFormat:
		return sqlerr.New("INVALID_SCHEMA_OR_RELATION_NAME", "`%s` names a Delta table, which cannot be USING %s.",
			c.Table, storage.Format).At(c.Table.Span)
	case storage.Location != "" && storage.Location != path:
		return sqlerr.New("DELTA_AMBIGUOUS_PATHS_IN_CREATE_TABLE",
			"The table's name is one path, and its LOCATION another.").
			At(c.Table.Span)
	}
	storage.Location = path
	c.table.ByPath = true
	return nil
}

func (c *creation) createAtPath() (*outcome.Outcome, error) {
	found, err := readLog(c.scope, c.table)
	switch {
	case err != nil:
		return nil, err
	case found != nil && c.Replace:
		return c.confirm(c.write(), "Replaced")
	case found != nil && c.IfNotExists:
		return outcome.Confirm("%s already exists", c.Table)
	case found != nil:
		return nil, alreadyExists(c.Table)
	case c.MustExist:
		return nil, c.nothingToReplace()
	}
	if err := c.checkUnoccupied(); err != nil {
		return nil, err
	}
	return c.confirm(c.write(), "Created")
}

const occupied = "DELTA_CREATE_TABLE_WITH_NON_EMPTY_LOCATION"

// checkUnoccupied lets a statement that was cut short be run again. VACUUM deletes the files that it left.
func (c *creation) checkUnoccupied() error {
	opened, err := resolve.OpenAs[table.Transactional](c.scope, c.table, nil, "CREATE TABLE")
	if err != nil || opened.IsHalfCreated(c.scope.Context) {
		return err
	}
	if c.SavedAs != "" && c.mayShareFolder() {
		return nil
	}
	return checkVacant(c.scope, c.table, occupied)
}

// mayShareFolder reports whether a Save can leave other files beside the table's, which VACUUM would delete.
// Those of the working folder, or of a table with another log, must not be.
func (c *creation) mayShareFolder() bool {
	folder := c.table.Storage.Location
	files, _ := c.scope.Stores().Of(folder) // which has been opened
	if disk, ok := files.(store.Disk); ok && disk.HoldsWorkingFolder(folder) {
		return false
	}
	provider, _ := c.scope.Storage.TableFormat(c.scope.Context, c.scope.Host(), table.Definition{Location: folder})
	_, hasLog := provider.(table.VersionedProvider)
	return !hasLog
}

// checkCreatable is checkUnoccupied. But a statement that only names a table which it could never have made
// is told what is at its LOCATION instead.
func (c *creation) checkCreatable() error {
	opened, err := c.scope.Open(c.table, nil)
	onlyNames := !c.table.IsManaged() && c.Query == nil && c.model == nil && len(c.Columns) == 0
	if err == nil && onlyNames && table.IsReadOnly(opened) {
		_, err = opened.Snapshot(c.scope.Context)
	}
	if err != nil {
		return err
	}
	return c.checkUnoccupied()
}

// stageLog is stageAtFreeLocation for a logged table. A table at its LOCATION only gets a name, unless it is replaced.
func (c *creation) stageLog() (files, error) {
	var found *table.Metadata
	var err error
	if !c.table.IsManaged() {
		found, err = readLog(c.scope, c.table)
		if err != nil {
			return nil, err
		}
	}
	switch {
	case found != nil && c.Replace:
	case found != nil && c.Query == nil && c.stager == nil:
		return noFiles{}, c.checkAgreesWith(found)
	default:
		if err := c.checkCreatable(); err != nil {
			return nil, err
		}
	}
	if err := c.define(); err != nil {
		return nil, err
	}
	return c.stage()
}

func (c *creation) checkAgreesWith(found *table.Metadata) error {
	declared, err := logged.Declare(c.scope, c.CreateTable, c.model)
	if err != nil {
		return err
	}
	return sqlerr.At(logged.CheckAgrees(declared, found, c.table.Storage.Location), c.Table.Span)
}

// declare settles what the log will say. The model is as for logged.Declare.
func (c *creation) declare(model *catalog.Table) error {
	m, err := logged.Declare(c.scope, c.CreateTable, model)
	if err != nil {
		return err
	}
	if len(m.Columns) == 0 && c.Replace {
		return sqlerr.New("DELTA_SCHEMA_NOT_PROVIDED", "REPLACE TABLE needs columns, or a query.").At(c.Table.Span)
	}
	logged.AddDefaults(c.scope, m)
	c.table.Logged = m
	return nil
}

func (c *creation) stageEmptyLog() (files, error) {
	ctx := c.scope.Context
	opened, err := resolve.OpenAs[table.Transactional](c.scope, c.table, nil, "CREATE TABLE")
	if err != nil {
		return nil, err
	}
	if err := opened.Define(ctx, c.table.Logged); err != nil {
		return nil, err
	}
	sink, err := opened.Sink(ctx, table.Change{Operation: c.Operation()})
	if err != nil {
		return nil, err
	}
	return query.StageRows(ctx, sink, func(func(*vec.Batch) error) error { return nil })
}
