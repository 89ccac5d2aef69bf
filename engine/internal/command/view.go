package command

import (
	"reflect"
	"strings"
	"time"

	"matchbook/engine/internal/compile/analyzer"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/statement"
	"matchbook/engine/internal/run/function"
	"matchbook/engine/internal/session/query"
	"matchbook/engine/internal/storage/catalog"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/sqlerr"
)

// viewName returns the name for a view, with what has that name now, if anything.
func (r Runner) viewName(written statement.Name, lifetime statement.Lifetime) (catalog.Name, *catalog.Table, error) {
	if lifetime == statement.Permanent {
		return r.newName(written)
	}
	name := catalog.Temporary(written.Last())
	if len(written.Parts) > 1 {
		return name, nil, sqlerr.New("TEMP_VIEW_NAME_TOO_MANY_NAME_PARTS", "A temporary view belongs to no database.").At(written.Span)
	}
	if lifetime == statement.GlobalTemporary {
		name.Database = catalog.GlobalTemporary
	}
	existing, err := r.Catalog.Tables.Get(name)
	return name, existing, err
}

func temporaryExists(name statement.Name) error {
	return sqlerr.New("TEMP_TABLE_OR_VIEW_ALREADY_EXISTS", "The temporary view `%s` already exists.", name).
		WithHint("Write CREATE OR REPLACE to replace it.").At(name.Span)
}

func (r Runner) createView(s *statement.CreateView) (*Outcome, error) {
	name, existing, err := r.viewName(s.View, s.Lifetime)
	if err != nil {
		return nil, err
	}
	t := &catalog.Table{Name: name, Comment: s.Comment, Properties: s.Properties, Created: time.Now()}
	uses, err := r.defineView(t, s.Query, s.Text, s.Columns)
	switch {
	case err != nil:
		return nil, err
	case existing == nil:
	case s.IfNotExists:
		return confirm("%s already exists", name)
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
	return confirmUnless(r.putView(t, uses), "Created the view %s", name)
}

func notAView(name statement.Name) error {
	return sqlerr.New("EXPECT_VIEW_NOT_TABLE.NO_ALTERNATIVE", "`%s` is a table, not a view.", name).At(name.Span)
}

func (r Runner) alterViewQuery(s *statement.AlterViewQuery) (*Outcome, error) {
	t, err := r.lookup(s.View)
	if err != nil {
		return nil, err
	}
	if !t.IsView() || t.IsResult() {
		return nil, notAView(s.View)
	}
	old := t.View
	uses, err := r.defineView(t, s.Query, s.Text, nil)
	if err != nil {
		return nil, err
	}
	if t.Storage = nil; old != nil {
		t.View.SchemaMode = old.SchemaMode
	}
	return confirmUnless(r.putView(t, uses), "Altered %s", t.Name)
}

// defineView analyzes a view's query, so that a mistake shows now, and gives t its View and Columns.
func (r Runner) defineView(t *catalog.Table, parsed plan.Node, sql string, renamed []statement.ViewColumn) (*query.Uses, error) {
	x := r.Within(r.Catalog.Variables).NewExecution(parsed)
	var err error
	if t.Columns, err = outputColumns(x); err != nil {
		return nil, err
	}
	t.View = &catalog.View{Body: r.Define(sql, parsed, x.Uses), Sources: catalog.ColumnNames(t.Columns)}
	if renamed != nil && len(renamed) != len(t.Columns) {
		class := "NOT_ENOUGH_DATA_COLUMNS"
		if len(t.Columns) > len(renamed) {
			class = "TOO_MANY_DATA_COLUMNS"
		}
		return nil, sqlerr.New("CREATE_VIEW_COLUMN_ARITY_MISMATCH."+class, "The view names %d columns, and its query gives %d.", len(renamed), len(t.Columns))
	}
	for i, c := range renamed {
		t.Columns[i].Name, t.Columns[i].Comment = c.Name, c.Comment
	}
	if !t.Name.IsTemporary() {
		if err := checkLasting(t.Name, x.Uses); err != nil {
			return nil, err
		}
		if e := firstUnnamed(parsed); e != nil && renamed == nil {
			return nil, sqlerr.New("CREATE_PERMANENT_VIEW_WITHOUT_ALIAS", "Each computed column of a permanent view needs a name.").WithHint("Add AS name.").At(e.Span())
		}
	}
	return x.Uses, r.checkDistinct(catalog.ColumnNames(t.Columns))
}

// lookupCurrent is lookup for a statement that shows or copies columns. A view has those that it would give now.
func (r Runner) lookupCurrent(name statement.Name) (*catalog.Table, error) {
	t, err := r.lookup(name)
	if err != nil || t.View == nil {
		return t, err
	}
	x := r.NewExecution(TableQuery(name))
	columns, _ := outputColumns(x) // a view that is broken is shown as it was defined
	mode := query.SchemaMode(t, x.Uses.ReadsFluid())
	if columns == nil || mode == analyzer.Binding || mode == analyzer.Compensation {
		return t, nil
	}
	for i, column := range columns {
		if at := catalog.FindColumn(t.Columns, column.Name); at >= 0 {
			columns[i].Comment = t.Columns[at].Comment
		}
	}
	view := *t.View
	view.SchemaMode = mode
	t.View, t.Columns = &view, columns
	return t, nil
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
		return sqlerr.New("INVALID_TEMP_OBJ_REFERENCE", "%s would outlast the temporary %s `%s`, which it uses.", name, kind, temporary).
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

func (r Runner) putView(t *catalog.Table, uses *query.Uses) error {
	if uses.All[catalog.Reference{Kind: catalog.TableKind, Name: t.Name}] {
		return sqlerr.New("RECURSIVE_VIEW", "The view %s would be defined in terms of itself.", t.Name).WithHint("Give the new view another name.")
	}
	// Pinned rows stay: their next use computes them again if the definition has changed.
	return r.Catalog.Tables.Put(t.Name, t)
}

func (r Runner) createSourceView(s *statement.CreateSourceView) (*Outcome, error) {
	name, existing, err := r.viewName(s.View, s.Lifetime)
	if err != nil {
		return nil, err
	}
	if existing != nil && !s.Replace {
		return nil, temporaryExists(s.View)
	}
	t := &catalog.Table{Name: name, Created: time.Now()}
	if s.Schema != nil {
		t.Columns = catalog.Columns(s.Schema)
	}
	if t.Storage, err = storage(s.Storage); err != nil {
		return nil, err
	}
	if t.Storage.Location == "" && s.Schema != nil {
		// Without a path there are no files, and so no rows.
		t.Storage, t.Rows = nil, source.NewMemory(catalog.Fields(t.Columns), nil)
	} else if err := r.inferColumns(t); err != nil {
		return nil, err
	}
	if err := r.checkDistinct(catalog.ColumnNames(t.Columns)); err != nil {
		return nil, err
	}
	if existing == nil || t.Storage == nil || !reflect.DeepEqual(existing.Storage, t.Storage) || !reflect.DeepEqual(existing.Columns, t.Columns) {
		r.Cache.Remove(name.Parts())
	}
	return confirmUnless(r.Catalog.Tables.Put(name, t), "Created the view %s (%s)", name, strings.Join(catalog.ColumnNames(t.Columns), ", "))
}
