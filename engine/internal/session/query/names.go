package query

import (
	"slices"
	"strings"

	"matchbook/engine/internal/compile/analyzer"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/datetime"
	"matchbook/engine/internal/storage/catalog"
	"matchbook/engine/internal/storage/datasource"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/sqlerr"
)

// Uses is what the names in a query stood for.
type Uses struct {
	Direct    map[catalog.Reference]bool // named in the query's own text
	All       map[catalog.Reference]bool // also through views and functions
	Results   map[string]*catalog.Table  // the earlier results in its own text; nil for a live one
	ReadsData bool                       // a table, a view or files, or calls a function that says it does

	ReadsStream bool
	reopeners   map[source.Table]reopener
	fluid       int // how often it has named something fluid
}

// ReadsFluid reports whether the query reads something whose columns nobody declared, and
// which may have others at its next use: FROM 'path', read_files, a pin or a live result.
func (u *Uses) ReadsFluid() bool { return u.fluid > 0 }

func newUses() *Uses {
	return &Uses{
		Direct: map[catalog.Reference]bool{}, All: map[catalog.Reference]bool{}, Results: map[string]*catalog.Table{},
		reopeners: map[source.Table]reopener{},
	}
}

// Define returns text, which has these uses, as a view or a function keeps it.
func (s *Scope) Define(text string, parsed plan.Node, uses *Uses) catalog.Body {
	return catalog.Body{
		Text: text, Query: parsed, Database: s.Catalog.Current, Semantics: s.Settings.Semantics(),
		Temporaries: uses.Direct, Results: uses.Results,
	}
}

// names is the analyzer's Catalog: what names mean in a statement, or in the body of a view or function.
type names struct {
	scope    *Scope
	uses     *Uses
	database string
	body     *catalog.Body // nil in the statement itself
}

func (s *Scope) names(uses *Uses) names {
	return names{scope: s, uses: uses, database: s.Catalog.Current}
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

func (n names) table(name []string) (*catalog.Table, error) {
	t, err := n.scope.Catalog.Tables.Find(name, n.database, n.sees(catalog.TableKind))
	switch {
	case t != nil:
		n.use(catalog.TableKind, t.Name)
	case err != nil || len(name) > 1:
	case n.body != nil:
		t = n.body.Result(name[0], &n.scope.Catalog.Results)
	default:
		t = n.scope.Catalog.Results.Get(name[0])
		n.useResult(strings.ToLower(name[0]), t)
	}
	return t, err
}

func (n names) useResult(name string, t *catalog.Table) {
	switch {
	case t == nil:
	case t.Latest != nil:
		n.uses.Results[name] = nil
	default:
		n.uses.Results[name] = t
	}
}

// ErrNoTable is the class of the error for a name that is no table or view.
var ErrNoTable = &sqlerr.Error{Class: "TABLE_OR_VIEW_NOT_FOUND"}

func (n names) noTable(name []string) error {
	c := n.scope.Catalog
	if stream, _ := c.Streams.Find(name, n.database, nil); stream != nil {
		return sqlerr.New(ErrNoTable.Class, "`%s` is a stream, not a table or view.", strings.Join(name, "`.`"))
	}
	wanted, _ := catalog.Qualify(name, n.database) // the search has already qualified it
	var candidates []string
	for _, known := range slices.Concat(c.Tables.List(""), c.Tables.List(wanted.Database), c.Streams.List(wanted.Database)) {
		candidates = append(candidates, known.Object)
	}
	if strings.HasPrefix(wanted.Object, "_") {
		candidates = append(candidates, c.Results.Names()...)
	}
	return sqlerr.New(ErrNoTable.Class, "There is no table or view `%s`.", strings.Join(name, "`.`")).Suggesting(wanted.Object, candidates)
}

func (n names) Relation(name []string, options map[string]string) (*analyzer.Relation, error) {
	n.uses.ReadsData = true
	t, err := n.table(name)
	switch {
	case err != nil:
		return nil, err
	case t == nil && len(name) == 2 && datasource.IsFormat(name[0]):
		return n.files(name[0], name[1], options)
	case t == nil:
		return n.stream(name, options)
	}
	r := &analyzer.Relation{Name: t.Name.Parts(), IsView: t.IsView()}
	if t.IsResult() {
		r.Name = name
	}
	if t.Latest != nil {
		n.uses.fluid++
		n.uses.reopeners[t.Rows] = func() (source.Table, error) { return t.Latest(), nil }
	}
	switch {
	case t.Rows != nil:
		r.Analyzed = &plan.InMemoryRelation{Name: name[0], Table: t.Rows, Attrs: new(plan.IDs).Attributes(t.Rows.Schema())}
	case t.View != nil:
		err = n.view(r, t)
	default:
		r.Format = t.Storage.Format
		if r.Table, err = n.scope.open(t, options, n.uses); n.scope.Tuning.Overestimate > 0 {
			r.Table = overestimated{r.Table, n.scope.Tuning.Overestimate}
		}
	}
	return r, err
}

func (n names) File(path string, options map[string]string) (*analyzer.Relation, error) {
	n.uses.ReadsData = true
	n.uses.fluid++
	return n.files("", path, options)
}

func (n names) files(format, path string, options map[string]string) (*analyzer.Relation, error) {
	source, err := n.scope.Files(strings.ToLower(format), path, options)
	if err != nil {
		return nil, err
	}
	uninferred := *source
	if err := source.Infer(); err != nil {
		return nil, err
	}
	table, err := source.Open(false)
	if err != nil {
		return nil, err
	}
	n.uses.reopeners[table] = listingAgain(*source)
	if format == "" {
		n.uses.reopeners[table] = inferringAgain(uninferred, *source, table.Version())
	}
	return &analyzer.Relation{Table: table, Format: source.Format}, nil
}

// enter returns a body with the names and settings that it was written under, and its query if it is one.
func (n names) enter(body *catalog.Body, isQuery bool) (*analyzer.Definition, error) {
	zone, err := datetime.LoadZone(body.Semantics.Zone)
	if err != nil {
		return nil, err
	}
	env := n.scope.Env()
	env.ANSI, env.CaseSensitive, env.Zone = body.Semantics.ANSI, body.Semantics.CaseSensitive, zone
	env.Mode = env.SessionMode()
	inner := names{scope: n.scope, uses: n.uses, database: body.Database, body: body}
	definition := &analyzer.Definition{Query: body.Query, Catalog: inner, Env: &env}
	if isQuery && body.Query == nil {
		p := n.scope.Parser()
		p.Zone = zone
		definition.Query, err = p.Query(body.Text)
	}
	return definition, err
}

func (n names) Variable(name []string) *analyzer.Variable {
	frame := n.scope.Variables
	if n.body != nil {
		frame = n.scope.Catalog.Variables
	}
	v, own := frame.Find(name), catalog.Temporary(name[len(name)-1])
	if v == nil || !n.sees(catalog.VariableKind)(own) {
		return nil
	}
	n.use(catalog.VariableKind, own)
	return &analyzer.Variable{Name: v.Name, Value: &plan.Literal{Value: v.Value, T: v.Type, Zone: n.scope.Settings.Zone}}
}

func (n names) Routine(name []string) (*analyzer.Routine, error) {
	f, err := n.scope.Catalog.Functions.Find(name, n.database, n.sees(catalog.FunctionKind))
	if f == nil {
		return nil, err
	}
	n.use(catalog.FunctionKind, f.Name)
	n.uses.ReadsData = n.uses.ReadsData || f.ReadsData
	definition, err := n.enter(&f.Body, f.IsQuery)
	if err != nil {
		return nil, err
	}
	p := n.scope.Parser()
	p.Zone = definition.Env.Zone
	r := &analyzer.Routine{Name: f.Name.Parts(), Definition: *definition, IsTable: f.IsTable, Returns: f.Returns.Type}
	if f.FollowsBody {
		r.Returns = nil
	}
	for _, parameter := range f.Parameters {
		param := analyzer.RoutineParam{Name: parameter.Name, Type: parameter.Type.Type}
		if parameter.Default != "" {
			if param.Default, err = p.Expression(parameter.Default); err != nil {
				return nil, err
			}
		}
		r.Params = append(r.Params, param)
	}
	if !f.IsQuery {
		r.Expr, err = p.Expression(f.Text)
	}
	return r, err
}

// NewTrialCall returns a query that calls a function which is not yet in the catalog, with NULL for
// each argument. Its Uses are those of the body, which is either expr or query.
func (s *Scope) NewTrialCall(f *catalog.Function, expr plan.Expr, query plan.Node) *Execution {
	trial := trialNames{routine: &analyzer.Routine{Name: f.Name.Parts(), Expr: expr, IsTable: f.IsTable, Returns: f.Returns.Type}}
	var arguments []plan.Expr
	for _, p := range f.Parameters {
		trial.routine.Params = append(trial.routine.Params, analyzer.RoutineParam{Name: p.Name, Type: p.Type.Type})
		arguments = append(arguments, plan.Lit(nil, p.Type.Type))
	}
	name := []string{catalog.SessionCatalog, f.Name.Database, f.Name.Object}
	var call plan.Node = &plan.UnresolvedTableFunction{Name: name, Args: arguments}
	if !f.IsTable {
		call = &plan.Project{List: []plan.Expr{&plan.UnresolvedCall{Name: name, Args: arguments}}, Child: &plan.OneRowRelation{}}
	}
	x := s.NewExecution(call)
	trial.names = s.names(x.Uses)
	trial.routine.Definition = analyzer.Definition{Query: query, Catalog: trial.names}
	x.catalog = trial
	return x
}

// trialNames takes every function for the one on trial.
type trialNames struct {
	names
	routine *analyzer.Routine
}

func (t trialNames) Routine([]string) (*analyzer.Routine, error) { return t.routine, nil }
