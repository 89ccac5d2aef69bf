package ddl

import (
	"errors"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"matchbook/engine/internal/command/outcome"
	"matchbook/engine/internal/command/resolve"
	"matchbook/engine/internal/command/write"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/statement"
	"matchbook/engine/internal/session/query"
	"matchbook/engine/internal/storage/catalog"
	"matchbook/engine/internal/storage/store"
	"matchbook/engine/sqlerr"
)

// newName returns the name for a stored table or view, with what has that name now, if anything.
func newName(scope *query.Scope, written statement.Name) (catalog.Name, *catalog.Table, error) {
	name, err := resolve.Name(scope, written)
	if err != nil {
		return name, nil, err
	}
	if _, err := scope.Catalog.Database(scope.Context, name.Namespace()); err != nil {
		return name, nil, sqlerr.At(err, written.Span)
	}
	if err := catalog.CheckStorable(name.Object); err != nil {
		return name, nil, sqlerr.At(err, written.Span)
	}
	if stream, _ := scope.Catalog.Streams.Get(scope.Context, name); stream != nil {
		return name, nil, streamExists(written)
	}
	existing, err := scope.Catalog.Tables.Get(scope.Context, name)
	return name, existing, sqlerr.At(err, written.Span)
}

func alreadyExists(name statement.Name) error {
	return sqlerr.New("TABLE_OR_VIEW_ALREADY_EXISTS", "The table or view `%s` already exists.", name).
		WithHint("Drop it first, or choose another name.").At(name.Span)
}

func putTable(scope *query.Scope, t *catalog.Table) error {
	return scope.Catalog.Tables.Put(scope.Context, t.Name, t)
}

func createTable(scope *query.Scope, s *statement.CreateTable) (*outcome.Outcome, error) {
	if err := checkPlainTable(s); err != nil {
		return nil, err
	}
	name, existing, err := newName(scope, s.Table)
	if err != nil {
		return nil, err
	}
	if existing != nil {
		return nameTaken(s, name)
	}
	editable, err := scope.Catalog.Edit(scope.Context, name.Catalog)
	if err != nil {
		return nil, err
	}
	t, rows, err := defineTable(scope, s, name)
	if err != nil {
		return nil, err
	}
	if err := checkLocation(scope, t, rows != nil); err != nil {
		if rival, _ := scope.Catalog.Tables.Get(scope.Context, name); rival != nil { // which another kernel has made
			return nameTaken(s, name)
		}
		return nil, err
	}

	confirmation := "Created the table " + name.String()
	fill := func() error { return nil }
	if rows != nil {
		staged, err := rows.Stage()
		if err != nil {
			return nil, err
		}
		defer staged.Close()
		confirmation += " with " + english.Plural(staged.Rows, "row", "")
		fill = staged.Commit
	}
	created, err := editable.CreateTable(scope.Context, t, fill)
	if err == nil && !created {
		return nameTaken(s, name)
	}
	return outcome.ConfirmUnless(err, "%s", confirmation)
}

func nameTaken(s *statement.CreateTable, name catalog.Name) (*outcome.Outcome, error) {
	if s.IfNotExists {
		return outcome.Confirm("%s already exists", name)
	}
	return nil, alreadyExists(s.Table)
}

// defineTable returns the definition of a new table, and the analyzed write that fills it, if it has a query.
func defineTable(
	scope *query.Scope, s *statement.CreateTable, name catalog.Name,
) (*catalog.Table, *query.Execution, error) {
	t, err := newTable(scope, s, name)
	if err != nil {
		return nil, nil, err
	}
	if s.Query == nil {
		return t, nil, defineColumns(scope, t, s)
	}
	rows := scope.NewExecution(fillingPlan(scope, s, t))
	_, err = rows.Analyzed()
	return t, rows, err
}

// CreateTablePlan returns the parsed plan of a CREATE TABLE that has a query.
func CreateTablePlan(scope *query.Scope, s *statement.CreateTable) (plan.Node, error) {
	name, err := resolve.Name(scope, s.Table)
	if err != nil {
		return nil, err
	}
	t, err := newTable(scope, s, name)
	if err != nil {
		return nil, err
	}
	return fillingPlan(scope, s, t), nil
}

func fillingPlan(scope *query.Scope, s *statement.CreateTable, t *catalog.Table) plan.Node {
	return write.CreatePlan(scope, s, t, func() error { return arrangeColumns(scope, t, s) })
}

// hiveHeader is the one table property that changes how files are read.
const hiveHeader = "skip.header.line.count"

// newTable returns a definition without its columns.
func newTable(scope *query.Scope, s *statement.CreateTable, name catalog.Name) (*catalog.Table, error) {
	storage, err := resolve.Storage(scope, s.Storage)
	if err != nil {
		return nil, err
	}
	if s.External && storage.Location == "" {
		return nil, sqlerr.New("_LEGACY_ERROR_TEMP_1070", "An EXTERNAL table needs a LOCATION.").At(s.Table.Span)
	}
	if header, ok := s.Properties[hiveHeader]; ok && s.Storage.Hive {
		storage.Options[hiveHeader] = header
	}
	return &catalog.Table{
		Name:       name,
		Comment:    s.Comment,
		Properties: s.Properties,
		Created:    time.Now(),
		Storage:    storage,
	}, nil
}

// checkLocation makes sure that a new table can be stored, and that it will never delete files that were not its own.
func checkLocation(scope *query.Scope, t *catalog.Table, isFilled bool) error {
	opened, err := scope.Open(t, nil)
	if err != nil {
		return err
	}
	folder := opened.Definition().Location
	files, err := scope.Storage.Stores.Of(folder)
	if err != nil {
		return err
	}
	if (isFilled || t.IsManaged()) && !store.IsEmpty(scope.Context, files, folder) {
		return sqlerr.New("LOCATION_ALREADY_EXISTS", "The folder for %s, %s, already holds files.", t.Name, folder).
			WithHint("Move or delete them, or choose another name.")
	}
	return opened.Check(scope.Context)
}

func drop(scope *query.Scope, name statement.Name, isView, ifExists bool) (*outcome.Outcome, error) {
	t, err := resolve.Table(scope, name)
	switch {
	case ifExists && errors.Is(err, query.ErrNoTable):
		return outcome.Confirm("There is no table or view %s", name)
	case err != nil:
		return nil, err
	case t.IsResult():
		scope.Catalog.Results.Forget(name.Last())
		return outcome.Confirm("Dropped %s", name)
	case !t.Name.IsTemporary() && t.IsView() != isView:
		return nil, sqlerr.New("WRONG_COMMAND_FOR_OBJECT_TYPE", "`%s` is a %s.", name, noun(t)).
			WithHint("Write DROP %s.", strings.ToUpper(noun(t))).At(name.Span)
	}
	return outcome.ConfirmUnless(remove(scope, t), "Dropped the %s %s", noun(t), t.Name)
}

func noun(t *catalog.Table) string {
	if t.IsView() {
		return "view"
	}
	return "table"
}

// remove drops a table or view, and deletes the files of a managed table.
func remove(scope *query.Scope, t *catalog.Table) error {
	scope.Cache.Remove(t.Name.Parts())
	return scope.Catalog.DropTable(scope.Context, t)
}
