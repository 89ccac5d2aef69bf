package query

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"matchbook/engine/internal/compile/analyzer"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/datetime"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/storage/catalog"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/sqlerr"
)

// names is the analyzer's Catalog: what names mean in a statement, or in the body of a view or function.
type names struct {
	scope   *Scope
	uses    *Uses
	current catalog.Namespace
	body    *catalog.Body                   // nil in the statement itself
	bound   map[catalog.Name]*catalog.Table // the Views of the nearest body that has them
}

func (s *Scope) names(uses *Uses) names {
	return names{scope: s, uses: uses, current: s.Catalog.Current}
}

func (n names) use(kind catalog.Kind, name catalog.Name) {
	reference := catalog.Reference{Kind: kind, Name: name}
	n.uses.All[reference] = true
	if n.body == nil {
		n.uses.Direct[reference] = true
	}
}

// sees returns whether a temporary object of the given kind can be named here.
func (n names) sees(kind catalog.Kind) func(catalog.Name) bool {
	return func(name catalog.Name) bool {
		return n.body == nil || n.body.Temporaries[catalog.Reference{Kind: kind, Name: name}]
	}
}

// Lookup returns the table, view or earlier result that a name in the statement stands for.
func (s *Scope) Lookup(name []string) (*catalog.Table, error) {
	n := s.names(newUses())
	t, err := n.table(name)
	if t == nil && err == nil {
		err = n.noTable(name)
	}
	return t, err
}

// table returns nil if nothing has the name.
func (n names) table(name []string) (*catalog.Table, error) {
	t, err := n.named(name)
	switch {
	case t != nil:
		return t, nil
	case len(name) > 1:
		return n.selection(name, err)
	case err != nil:
		return nil, err
	default:
		return n.result(name[0])
	}
}

// named is find for a name that the query uses.
func (n names) named(name []string) (*catalog.Table, error) {
	t, err := n.find(name)
	if t == nil || t == n.boundView(name) {
		return t, err
	}
	n.use(catalog.TableKind, t.Name)
	if t.Name.IsTemporary() {
		n.uses.views[t.Name] = t
	}
	return t, err
}

// find returns the table or view that has a name, or nil. A server is asked once, however often a query names a table.
func (n names) find(name []string) (*catalog.Table, error) {
	if len(name) == 2 && strings.Contains(name[1], "/") && n.scope.isFormat(name[0]) {
		return nil, nil // a path, which no catalog is to be told of
	}
	if t := n.boundView(name); t != nil {
		return t, nil
	}
	key := mention{n.body, fmt.Sprintf("%q", name)}
	if t := n.uses.served[key]; t != nil {
		return t, nil
	}
	t, err := n.scope.Catalog.Tables.Find(n.scope.Context, name, n.current, n.sees(catalog.TableKind))
	if t != nil && t.Storage != nil && t.Storage.Handout.IsServed() {
		n.uses.served[key] = t
	}
	return t, err
}

func (n names) result(name string) (t *catalog.Table, err error) {
	results := &n.scope.Catalog.Results
	if n.body != nil {
		return n.body.Result(name, results), nil
	}
	t = results.Get(name)
	if t == nil {
		t, err = n.borrow(name)
	}
	switch {
	case t == nil:
	case t.Latest != nil:
		n.uses.Results[strings.ToLower(name)] = nil
	default:
		n.uses.Results[strings.ToLower(name)] = t
	}
	return t, err
}

// ErrNoTable is the class of the error for a name that is no table or view.
var ErrNoTable = &sqlerr.Error{Class: "TABLE_OR_VIEW_NOT_FOUND"}

func (n names) noTable(name []string) error {
	ctx, c := n.scope.Context, n.scope.Catalog
	written := strings.Join(name, "`.`")
	if stream, _ := c.Streams.Find(ctx, name, n.current, nil); stream != nil {
		return sqlerr.New(ErrNoTable.Class, "`%s` is a stream, not a table or view.", written)
	}
	wanted, _ := c.Qualify(name, n.current) // the search has already qualified it
	candidates := slices.Concat(
		c.Tables.Suggestions(ctx, catalog.Namespace{}, wanted.Namespace()),
		c.Streams.Suggestions(ctx, wanted.Namespace()))
	if strings.HasPrefix(wanted.Object, "_") {
		candidates = append(candidates, slice.Keep(c.Results.Names(), isCellResult)...)
	}
	absent := sqlerr.New(ErrNoTable.Class, "There is no table or view `%s`.", written)
	if c.Nested(wanted.Catalog) != nil {
		absent = absent.WithHint("Letter case counts in the names of the catalog %s.", wanted.Catalog)
	}
	return absent.Suggesting(wanted.Object, candidates)
}

// isCellResult tells the names of results that the user knows from those that a front end keeps for itself.
func isCellResult(name string) bool {
	return name == "_sqldf" || strings.TrimRight(name, "0123456789") == "_"
}

func (n names) Relation(name []string, options map[string]string) (*analyzer.Relation, error) {
	n.uses.ReadsData = true
	t, err := n.table(name)
	switch {
	case err != nil:
		return nil, err
	case t == nil && len(name) == 2 && n.scope.isFormat(name[0]):
		return n.rows(n.files(name[0], name[1], options))
	case t == nil:
		return n.stream(name, options)
	}

	if t.Storage == nil {
		if err := source.CheckLatest(options, "a view or a result"); err != nil {
			return nil, err
		}
	}
	r := new(analyzer.Relation)
	switch {
	case t.Rows != nil:
		r.Analyzed = n.inMemory(name[0], t)
	case t.View != nil:
		err = n.view(r, t)
	default:
		r, err = n.rows(n.stored(t, options))
	}
	if err != nil {
		return nil, err
	}
	r.IsView = t.IsView()
	r.Name = t.NameParts()
	if t.IsResult() {
		r.Name = name
	}
	return r, nil
}

func (n names) inMemory(name string, t *catalog.Table) plan.Node {
	if t.Latest != nil {
		n.uses.undeclared++
		n.uses.reopeners[t.Rows] = func(context.Context) (source.Snapshot, error) { return t.Latest(), nil }
	}
	n.uses.ordered[t.Rows] = t.Ordered
	return &plan.InMemoryRelation{Name: name, Table: t.Rows, Attrs: new(plan.IDs).Attributes(t.Rows.Schema())}
}

func (n names) File(path string, options map[string]string) (*analyzer.Relation, error) {
	n.uses.ReadsData = true
	n.uses.undeclared++
	return n.rows(n.files("", path, options))
}

func (n names) Load(files plan.Files, options map[string]string) (*analyzer.Relation, error) {
	n.uses.ReadsData = true
	return n.rows(n.loaded(files, options))
}

func (n names) Variable(name []string) *analyzer.Variable {
	frame := n.scope.Variables
	if n.body != nil {
		frame = n.scope.SessionVariables
	}
	v := frame.Find(name)
	own := catalog.Temporary(name[len(name)-1])
	if v == nil || !n.sees(catalog.VariableKind)(own) {
		return nil
	}
	n.use(catalog.VariableKind, own)
	value := &plan.Literal{Value: v.Value, T: v.Type, Zone: n.scope.Settings.Zone}
	return &analyzer.Variable{Name: v.Name, Value: value}
}

// enter returns a body with the names and settings that it was written under, and its query if it is one.
func (n names) enter(holder catalog.Name, body *catalog.Body, isQuery bool) (*analyzer.Definition, error) {
	zone, err := datetime.LoadZone(cmp.Or(body.Semantics.Zone, n.scope.Settings.Zone.String()))
	if err != nil {
		return nil, err
	}
	env := n.scope.Env()
	env.ANSI = body.Semantics.ANSI
	env.CaseSensitive = body.Semantics.CaseSensitive
	env.LastKeyWins = body.Semantics.LastKeyWins
	env.LegacyTime = body.Semantics.LegacyTime
	env.WritesNullFields = body.Semantics.WritesNullFields
	env.Zone = zone
	env.Mode = env.SessionMode()

	inner := names{scope: n.scope, uses: n.uses, current: body.Namespace(holder), body: body, bound: n.bound}
	if body.Views != nil {
		inner.bound = body.Views
	}
	definition := &analyzer.Definition{Query: body.Query, Catalog: inner, Env: &env, IsFrame: body.Views != nil}
	if isQuery && body.Query == nil {
		p := n.scope.Parser()
		p.Zone = zone
		definition.Query, err = p.Query(body.Text)
	}
	return definition, err
}
