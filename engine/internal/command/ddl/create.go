package ddl

import (
	"cmp"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"matchbook/engine/internal/command/outcome"
	"matchbook/engine/internal/command/resolve"
	"matchbook/engine/internal/command/write"
	"matchbook/engine/internal/compile/parser/serde"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/statement"
	"matchbook/engine/internal/session/query"
	"matchbook/engine/internal/storage/catalog"
	"matchbook/engine/internal/storage/store"
	"matchbook/engine/internal/storage/table"
	"matchbook/engine/sqlerr"
)

// creation is a CREATE or REPLACE TABLE in progress.
type creation struct {
	*statement.CreateTable
	scope *query.Scope

	table    *catalog.Table // the new definition
	isLogged bool           // its format keeps the definition in a log
	existing *catalog.Table // what has the name now, as the catalog has it, or nil
	model    *catalog.Table // the table after LIKE, or nil

	filling *query.Execution // the analyzed write of the query, if there is one
	rows    int              // that it stored
	stager  Stager           // nil unless another command makes the log
}

func createTable(scope *query.Scope, s *statement.CreateTable) (*outcome.Outcome, error) {
	return (&creation{CreateTable: s, scope: scope}).run()
}

// Stager prepares the next version of a logged table. What has the table's name until then is replaced, or nil.
type Stager func(t, replaced *catalog.Table) (table.Pending, error)

// CreateStaged carries out a CREATE TABLE that has no columns, since a stager gives it its definition and its rows.
func CreateStaged(scope *query.Scope, stager Stager, s *statement.CreateTable) error {
	_, err := (&creation{CreateTable: s, scope: scope, stager: stager}).run()
	return err
}

func (c *creation) run() (*outcome.Outcome, error) {
	s := c.CreateTable
	name, err := c.findName()
	if err != nil {
		return nil, err
	}
	if c.existing != nil && !s.Replace {
		return c.nameTaken(name)
	}
	if err := c.outline(name); err != nil {
		return nil, err
	}
	switch {
	case c.table.ByPath:
		return c.createAtPath()
	case c.existing != nil:
		return c.replace()
	case s.MustExist:
		return nil, c.nothingToReplace()
	}
	return c.create()
}

// CreateTablePlan returns the parsed plan of a CREATE TABLE that has a query.
func CreateTablePlan(scope *query.Scope, s *statement.CreateTable) (plan.Node, error) {
	c := &creation{CreateTable: s, scope: scope}
	name, err := c.findName()
	if err != nil {
		return nil, err
	}
	if err := c.outline(name); err != nil {
		return nil, err
	}
	return c.fillingPlan(), nil
}

func (c *creation) findName() (name catalog.Name, err error) {
	if isPath(c.scope, c.Table) {
		return name, nil
	}
	name, c.existing, err = newName(c.scope, c.Table)
	return name, err
}

// outline settles all of the new definition but its columns.
func (c *creation) outline(name catalog.Name) (err error) {
	if c.Like.Parts != nil {
		c.model, err = resolve.CurrentTable(c.scope, c.Like)
		if err != nil {
			return err
		}
	}
	storage, err := resolve.Storage(c.scope, c.Storage)
	if err != nil {
		return err
	}
	if c.External && storage.Location == "" {
		return sqlerr.New("_LEGACY_ERROR_TEMP_1070", "An EXTERNAL table needs a LOCATION.").At(c.Table.Span)
	}
	if err := serde.CheckProperties(c.Properties); err != nil && c.Storage.Hive {
		return err
	}
	storage.Format = cmp.Or(c.Storage.Format, c.impliedFormat())
	c.scope.DeferSecrets(storage, storage.Options)
	c.table = &catalog.Table{Name: name, Created: time.Now(), Storage: storage}
	if isPath(c.scope, c.Table) {
		if err := c.placeAtPath(); err != nil {
			return err
		}
	}

	if err := catalog.CheckNoCredentials(c.table); err != nil {
		return err
	}
	c.isLogged = isLogged(c.scope, c.table)
	if c.isLogged && c.Query == nil {
		storage.Options = nil // they become properties
	}
	if c.isLogged {
		return nil
	}
	c.table.Comment = c.Comment
	c.table.Properties = c.Properties
	return checkPlainTable(c.CreateTable)
}

// impliedFormat returns that of a table without USING.
func (c *creation) impliedFormat() string {
	switch {
	case isPath(c.scope, c.Table):
		return pathFormat
	case c.model != nil && c.model.Storage != nil:
		return c.model.Storage.Format
	case c.existing != nil && isLogged(c.scope, c.existing): // or it would lose its history
		return c.existing.Storage.Format
	}
	return strings.ToLower(c.scope.Settings.DefaultFormat)
}

// create makes a table whose name is free.
func (c *creation) create() (*outcome.Outcome, error) {
	name := c.table.Name
	editable, err := c.scope.Catalog.Edit(c.scope.Context, name.Catalog)
	if err != nil {
		return nil, err
	}
	staged, err := c.stageAtFreeLocation()
	if err != nil {
		// Another kernel may have made the table meanwhile.
		if rival, _ := c.scope.Catalog.Tables.Get(c.scope.Context, name); rival != nil {
			return c.nameTaken(name)
		}
		return nil, err
	}
	defer staged.Close()
	created, err := editable.CreateTable(c.scope.Context, c.stored(), staged.Commit)
	if err == nil && !created {
		return c.nameTaken(name)
	}
	return c.confirm(err, "Created")
}

func (c *creation) nameTaken(name catalog.Name) (*outcome.Outcome, error) {
	switch {
	case c.IfNotExists:
		return outcome.Confirm("%s already exists", name)
	case c.Replace:
		return (&creation{CreateTable: c.CreateTable, scope: c.scope, stager: c.stager}).run()
	}
	return nil, alreadyExists(c.Table)
}

func (c *creation) nothingToReplace() error {
	return sqlerr.New("TABLE_OR_VIEW_NOT_FOUND", "There is no table `%s` to replace.", c.Table).
		WithHint("Write CREATE OR REPLACE TABLE.").At(c.Table.Span)
}

func (c *creation) confirm(err error, verb string) (*outcome.Outcome, error) {
	confirmation := verb + " the table " + c.table.Name.String()
	if c.table.ByPath {
		confirmation = verb + " the table at " + c.table.Storage.Location
	}
	if c.Query != nil {
		confirmation += " with " + english.Plural(c.rows, "row", "")
	}
	return outcome.ConfirmUnless(err, "%s", confirmation)
}

// stored returns the new definition as a catalog keeps it.
func (c *creation) stored() *catalog.Table {
	if !c.isLogged {
		return c.table
	}
	storage := &catalog.Storage{Format: c.table.Storage.Format, Location: c.table.Storage.Location}
	return &catalog.Table{Name: c.table.Name, Created: c.table.Created, Storage: storage}
}

// files are those of a new table, which nobody sees until they are committed. They must be closed.
type files interface {
	Commit() error
	Close()
}

// noFiles are those of a table that starts with none, or with those that are there.
type noFiles struct{}

func (noFiles) Commit() error { return nil }
func (noFiles) Close()        {}

// stageAtFreeLocation completes the definition and writes the files, without harm to any that are there.
func (c *creation) stageAtFreeLocation() (files, error) {
	if c.isLogged {
		return c.stageLog()
	}
	if err := c.define(); err != nil {
		return nil, err
	}
	if err := checkLocation(c.scope, c.table, c.Query != nil); err != nil {
		return nil, err
	}
	return c.stage()
}

// define gives the new definition its columns.
func (c *creation) define() error {
	switch {
	case c.stager != nil:
		return nil
	case c.Query != nil:
		c.filling = c.scope.NewExecution(c.fillingPlan())
		_, err := c.filling.Analyzed()
		return err
	case c.isLogged:
		return c.declare(c.model)
	}
	return defineColumns(c.scope, c.table, c.CreateTable, c.model)
}

func (c *creation) fillingPlan() plan.Node {
	return write.CreatePlan(c.scope, c.CreateTable, c.table, func() error {
		if c.isLogged {
			return c.declare(&catalog.Table{Columns: c.table.Columns})
		}
		return arrangeColumns(c.scope, c.table, c.CreateTable)
	})
}

// stage writes the files of a table that has been defined.
func (c *creation) stage() (files, error) {
	switch {
	case c.stager != nil:
		return c.stager(c.table, c.existing)
	case c.filling != nil:
		staged, err := c.filling.Stage()
		if err != nil {
			return nil, err
		}
		c.rows = staged.Rows
		return staged, nil
	case c.isLogged:
		return c.stageEmptyLog()
	}
	return noFiles{}, nil
}

// write defines the table and commits its files.
func (c *creation) write() error {
	if err := c.define(); err != nil {
		return err
	}
	if !c.isLogged {
		if err := checkStorage(c.scope, c.table); err != nil {
			return err
		}
	}
	staged, err := c.stage()
	if err != nil {
		return err
	}
	defer staged.Close()
	return staged.Commit()
}

// checkLocation makes sure that a new table can be stored, and that it will never delete files that were not its own.
func checkLocation(scope *query.Scope, t *catalog.Table, isFilled bool) error {
	if isFilled || t.IsManaged() {
		if err := checkVacant(scope, t, "LOCATION_ALREADY_EXISTS"); err != nil {
			return err
		}
	}
	return checkStorage(scope, t)
}

func checkVacant(scope *query.Scope, t *catalog.Table, class string) error {
	folder, err := scope.Catalog.Location(scope.Context, t)
	if err != nil {
		return err
	}
	files, err := scope.Stores().Of(folder)
	if err != nil {
		return err
	}
	if isEmpty, err := store.IsEmpty(scope.Context, files, folder); isEmpty || err != nil {
		return err
	}
	return sqlerr.New(class, "The folder for the table, %s, already holds files.", folder).
		WithHint("Move or delete them, or choose another name.")
}
