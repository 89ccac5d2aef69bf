package ddl

import (
	"reflect"
	"strings"
	"time"

	"matchbook/engine/internal/command/outcome"
	"matchbook/engine/internal/command/resolve"
	"matchbook/engine/internal/compile/analyzer"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/statement"
	"matchbook/engine/internal/run/function"
	"matchbook/engine/internal/session/query"
	"matchbook/engine/internal/storage/catalog"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/internal/storage/table"
	"matchbook/engine/sqlerr"
)

// viewName returns the name for a view, with what has that name now, if anything.
func viewName(
	scope *query.Scope, written statement.Name, life statement.Lifetime,
) (catalog.Name, *catalog.Table, error) {
	if life == statement.Permanent {
		return newName(scope, written)
	}
	name := catalog.Temporary(written.Last())
	if len(written.Parts) > 1 {
		return name, nil, sqlerr.New("TEMP_VIEW_NAME_TOO_MANY_NAME_PARTS", "A temporary view belongs to no database.").
			At(written.Span)
	}
	if life == statement.GlobalTemporary {
		name.Database = catalog.GlobalTemporary
	}
	existing, err := scope.Catalog.Tables.Get(scope.Context, name)
	return name, existing, err
}

func temporaryExists(name statement.Name) error {
	return sqlerr.New("TEMP_TABLE_OR_VIEW_ALREADY_EXISTS", "The temporary view `%s` already exists.", name).
		WithHint("Write CREATE OR REPLACE to replace it.").At(name.Span)
}

func notAView(name statement.Name) error {
	return sqlerr.New("EXPECT_VIEW_NOT_TABLE.NO_ALTERNATIVE", "`%s` is a table, not a view.", name).At(name.Span)
}

func createView(scope *query.Scope, s *statement.CreateView) (*outcome.Outcome, error) {
	name, existing, err := viewName(scope, s.View, s.Lifetime)
	if err != nil {
		return nil, err
	}
	t := &catalog.Table{Name: name, Comment: s.Comment, Properties: s.Properties, Created: time.Now()}
	uses, err := defineView(scope, t, s)
	switch {
	case err != nil:
		return nil, err
	case existing == nil:
	case s.IfNotExists:
		return outcome.Confirm("%s already exists", name)
	case !s.Replace && name.IsTemporary():
		return nil, temporaryExists(s.View)
	case !s.Replace:
		return nil, alreadyExists(s.View)
	case !existing.IsView():
		return nil, notAView(s.View)
	}

	t.View.SchemaMode = s.SchemaMode
	if s.SchemaMode == analyzer.Evolution && s.Columns != nil { // the names that were listed stay
		t.View.SchemaMode = analyzer.TypeEvolution
	}
	return outcome.ConfirmUnless(putView(scope, t, uses), "Created the view %s", name)
}

// CreateFrameView makes a temporary view of a DataFrame.
func CreateFrameView(scope *query.Scope, s *statement.CreateView) error {
	name, existing, err := viewName(scope, s.View, s.Lifetime)
	if err != nil {
		return err
	}
	if existing != nil && !s.Replace {
		return temporaryExists(s.View)
	}
	t, err := scope.FrameView(name, s.Query)
	if err != nil {
		return err
	}
	return putTable(scope, t)
}

func alterViewQuery(scope *query.Scope, s *statement.AlterViewQuery) (*outcome.Outcome, error) {
	t, err := resolve.Table(scope, s.View)
	if err != nil {
		return nil, err
	}
	if !t.IsView() || t.IsResult() {
		return nil, notAView(s.View)
	}
	old := t.View
	uses, err := defineView(scope, t, &statement.CreateView{Query: s.Query, Text: s.Text})
	if err != nil {
		return nil, err
	}
	t.Storage = nil
	t.Rows = nil
	if old != nil {
		t.View.SchemaMode = old.SchemaMode
	}
	return outcome.ConfirmUnless(putView(scope, t, uses), "Altered %s", t.Name)
}

// defineView analyzes a view's query, so that a mistake shows now, and gives t its View and Columns.
func defineView(scope *query.Scope, t *catalog.Table, s *statement.CreateView) (*query.Uses, error) {
	x := scope.Within(scope.SessionVariables).NewExecution(s.Query)
	columns, err := resolve.QueryColumns(x)
	if err != nil {
		return nil, err
	}
	t.Columns = columns
	t.View = &catalog.View{Body: scope.Define(t.Name, s.Text, s.Query, x.Uses), Sources: catalog.ColumnNames(columns)}
	if err := renameColumns(t, s.Columns); err != nil {
		return nil, err
	}
	if !t.Name.IsTemporary() {
		if err := checkLasting(t.Name, x.Uses); err != nil {
			return nil, err
		}
		if e := firstUnnamed(s.Query); e != nil && s.Columns == nil {
			return nil, sqlerr.New("CREATE_PERMANENT_VIEW_WITHOUT_ALIAS",
				"Each computed column of a permanent view needs a name.").WithHint("Add AS name.").At(e.Span())
		}
	}
	return x.Uses, resolve.CheckDistinct(scope, t.Columns)
}

func renameColumns(t *catalog.Table, listed []statement.ViewColumn) error {
	if listed != nil && len(listed) != len(t.Columns) {
		class := "NOT_ENOUGH_DATA_COLUMNS"
		if len(t.Columns) > len(listed) {
			class = "TOO_MANY_DATA_COLUMNS"
		}
		return sqlerr.New("CREATE_VIEW_COLUMN_ARITY_MISMATCH."+class,
			"The view names %d columns, and its query gives %d.", len(listed), len(t.Columns))
	}
	for i, c := range listed {
		t.Columns[i].Name = c.Name
		t.Columns[i].Comment = c.Comment
	}
	return nil
}

// firstUnnamed returns a column of a parsed query that would be named after its own text, or nil.
func firstUnnamed(n plan.Node) plan.Expr {
	for _, e := range plan.SelectList(n) {
		switch e := e.(type) {
		case *plan.Alias, *plan.MultiAlias, *plan.Name, *plan.Star, *plan.Extract, *plan.Literal, *plan.Cast:
		case *plan.UnresolvedCall:
			if def, ok := function.Lookup(e.Name[len(e.Name)-1]); !ok || !def.Generator {
				return e
			}
		default:
			return e
		}
	}
	return nil
}

// checkLasting reports an error if what is to be stored under a name depends on something temporary.
func checkLasting(name catalog.Name, uses *query.Uses) error {
	refuse := func(kind catalog.Kind, temporary string) error {
		return sqlerr.New("INVALID_TEMP_OBJ_REFERENCE",
			"%s would outlast the temporary %s `%s`, which it uses.", name, kind, temporary).
			WithHint("Make both temporary, or both permanent.")
	}
	for used := range uses.Direct {
		if used.Name.IsTemporary() {
			return refuse(used.Kind, used.Name.Object)
		}
	}
	for result := range uses.Results {
		return refuse("result", result)
	}
	return nil
}

// putView leaves pinned rows as they are: their next use computes them again if the definition has changed.
func putView(scope *query.Scope, t *catalog.Table, uses *query.Uses) error {
	if uses.All[catalog.Reference{Kind: catalog.TableKind, Name: t.Name}] {
		return sqlerr.New("RECURSIVE_VIEW", "The view %s would be defined in terms of itself.", t.Name).
			WithHint("Give the new view another name.")
	}
	return putTable(scope, t)
}

func createSourceView(scope *query.Scope, s *statement.CreateSourceView) (*outcome.Outcome, error) {
	name, existing, err := viewName(scope, s.View, s.Lifetime)
	if err != nil {
		return nil, err
	}
	if existing != nil && !s.Replace {
		return nil, temporaryExists(s.View)
	}
	t := &catalog.Table{Name: name, Created: time.Now()}
	if err := defineSourceView(scope, t, s); err != nil {
		return nil, err
	}
	if err := resolve.CheckDistinct(scope, t.Columns); err != nil {
		return nil, err
	}
	if existing == nil || !sameFiles(existing, t) {
		scope.Cache.Remove(name.Parts())
	}
	columns := strings.Join(catalog.ColumnNames(t.Columns), ", ")
	return outcome.ConfirmUnless(putTable(scope, t), "Created the view %s (%s)", name, columns)
}

func defineSourceView(scope *query.Scope, t *catalog.Table, s *statement.CreateSourceView) error {
	storage, err := resolve.Storage(scope, s.Storage)
	if err != nil {
		return err
	}
	if s.Schema != nil {
		t.Columns = catalog.Columns(s.Schema)
	}
	hasNoFiles := storage.Location == "" && storage.Format != table.KafkaFormat
	if hasNoFiles && s.Schema != nil { // and so no rows
		t.Rows = source.NewMemory(catalog.Fields(t.Columns), nil)
		return nil
	}
	t.Storage = storage
	return inferColumns(scope, t)
}

func sameFiles(a, b *catalog.Table) bool {
	return a.Storage != nil && reflect.DeepEqual(a.Storage, b.Storage) && reflect.DeepEqual(a.Columns, b.Columns)
}
