package query

import (
	"matchbook/engine/internal/compile/analyzer"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/internal/storage/catalog"
	"matchbook/engine/types"
)

func (n names) Routine(name []string) (*analyzer.Routine, error) {
	f, err := n.scope.Catalog.Functions.Find(n.scope.Context, name, n.current, n.sees(catalog.FunctionKind))
	if f == nil {
		return nil, err
	}
	n.use(catalog.FunctionKind, f.Name)
	if f.Given != nil {
		return &analyzer.Routine{Name: f.Name.Parts(), Given: f.Given}, nil
	}
	n.uses.ReadsData = n.uses.ReadsData || f.ReadsData
	definition, err := n.enter(f.Name, &f.Body, f.IsQuery)
	if err != nil {
		return nil, err
	}

	r := &analyzer.Routine{Name: f.Name.Parts(), Definition: *definition, IsTable: f.IsTable}
	if !f.FollowsBody {
		r.Returns = f.Returns.Type
	}
	p := n.scope.Parser()
	p.Zone = definition.Env.Zone
	for _, parameter := range f.Parameters {
		param := analyzer.RoutineParam{Name: parameter.Name, Type: parameter.Type.Type}
		if parameter.Default != "" {
			param.Default, err = p.Expression(parameter.Default)
			if err != nil {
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

// RegisterFunction makes def a temporary function, in the place of any other of that name.
func (s *Scope) RegisterFunction(def *fn.Def, returns *types.Type) error {
	f := &catalog.Function{
		Name:    catalog.Temporary(def.Name),
		Returns: catalog.Type{Type: returns},
		Comment: def.Doc,
		Created: s.began,
		Given:   def,
	}
	return s.Catalog.Functions.Put(s.Context, f.Name, f)
}

// NewTrialCall returns a query that calls a function which is not yet in the catalog, with NULL for
// each argument. Its Uses are those of the body, which is either expr or query.
func (s *Scope) NewTrialCall(f *catalog.Function, expr plan.Expr, query plan.Node) *Execution {
	routine := &analyzer.Routine{Name: f.Name.Parts(), Expr: expr, IsTable: f.IsTable, Returns: f.Returns.Type}
	var arguments []plan.Expr
	for _, p := range f.Parameters {
		routine.Params = append(routine.Params, analyzer.RoutineParam{Name: p.Name, Type: p.Type.Type})
		arguments = append(arguments, plan.Lit(nil, p.Type.Type))
	}

	name := []string{f.Name.Catalog, f.Name.Database, f.Name.Object} // in full, so that it is no built-in's
	var call plan.Node = &plan.UnresolvedTableFunction{Name: name, Args: arguments}
	if !f.IsTable {
		value := &plan.UnresolvedCall{Name: name, Args: arguments}
		call = &plan.Project{List: []plan.Expr{value}, Child: &plan.OneRowRelation{}}
	}
	x := s.NewExecution(call)
	routine.Definition = analyzer.Definition{Query: query, Catalog: x.catalog}
	x.catalog = trialNames{x.catalog, routine}
	return x
}

// trialNames takes every function for the one on trial.
type trialNames struct {
	analyzer.Catalog
	routine *analyzer.Routine
}

func (t trialNames) Routine([]string) (*analyzer.Routine, error) { return t.routine, nil }
