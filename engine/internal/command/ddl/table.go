package ddl

import (
	"errors"
	"strings"

	"matchbook/engine/internal/command/outcome"
	"matchbook/engine/internal/command/resolve"
	"matchbook/engine/internal/compile/plan/statement"
	"matchbook/engine/internal/session/query"
	"matchbook/engine/internal/storage/catalog"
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

// lookUp is resolve.Entry for a name that must be in a catalog.
func lookUp(scope *query.Scope, name statement.Name) (*catalog.Table, error) {
	t, err := resolve.Entry(scope, name)
	switch {
	case err != nil:
		return nil, err
	case t.IsSelection():
		return nil, errSelection(name)
	case t.ByPath:
		return nil, sqlerr.New(query.ErrNoTable.Class, "There is no table or view `%s`.", name).At(name.Span)
	default:
		return t, nil
	}
}

func errSelection(name statement.Name) error {
	return sqlerr.NotImplemented("changing `%s`, which is a version or a report of another table", name).At(name.Span)
}

func drop(scope *query.Scope, name statement.Name, isView, ifExists bool) (*outcome.Outcome, error) {
	resume := scope.SuspendLender() // SQL cannot drop a client's variable
	defer resume()
	t, err := lookUp(scope, name)
	switch {
	case errors.Is(err, query.ErrNoTable) && isPath(scope, name):
		return outcome.Confirm("%s is in no catalog, so there is nothing to drop, and its files stay", name)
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
	if err := checkUncloned(scope, t); err != nil {
		return nil, sqlerr.At(err, name.Span)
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
