package command

import (
	"cmp"
	"slices"
	"strings"

	"matchbook/engine/internal/command/outcome"
	"matchbook/engine/internal/command/resolve"
	"matchbook/engine/internal/compile/analyzer"
	"matchbook/engine/internal/compile/coerce"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/statement"
	"matchbook/engine/internal/compile/plan/tree"
	"matchbook/engine/internal/run/cast"
	"matchbook/engine/internal/session/query"
	"matchbook/engine/internal/session/variable"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

func noVariable(name statement.Name) error {
	return sqlerr.New("UNRESOLVED_VARIABLE", "`%s` is not the name of a variable.", name).
		WithHint("DECLARE a variable before you set it.").At(name.Span)
}

func declareVariable(scope *query.Scope, s *statement.DeclareVariable) (*outcome.Outcome, error) {
	names := make([]string, len(s.Variables))
	for i, name := range s.Variables {
		if err := checkDeclarable(scope, name, s.Replace); err != nil {
			return nil, err
		}
		names[i] = name.Last()
	}
	if name, ok := resolve.Repeated(scope, names); ok {
		return nil, sqlerr.New("DUPLICATE_VARIABLE_NAME_INSIDE_DECLARE", "`%s` is declared twice.", name)
	}
	v := variable.Variable{Type: s.Type}
	if s.Type != nil {
		v.Type = coerce.Unbounded(s.Type)
	}
	if s.Default != nil {
		value, err := initialValue(scope, s.Default.Expr, v.Type)
		if err != nil {
			return nil, err
		}
		v = variable.Variable{Type: value.T, Value: value.Value, Default: s.Default.Text}
	}
	for _, name := range names {
		scope.Variables.Declare(name, v)
	}
	return outcome.Confirm("Declared %s", strings.Join(names, ", "))
}

// initialValue computes a variable's default, in its declared type if it has one.
func initialValue(scope *query.Scope, written plan.Expr, declared *types.Type) (*plan.Literal, error) {
	if tree.Has[*plan.Subquery](written) {
		return nil, sqlerr.New("INVALID_DEFAULT_VALUE.SUBQUERY_EXPRESSION",
			"A variable's default cannot have a subquery.").
			WithHint("Declare the variable, then SET it.").At(written.Span())
	}
	if declared != nil {
		written = &plan.Cast{Origin: plan.Origin{At: written.Span()}, Child: written, To: declared}
	}
	return scope.Value(written)
}

func checkDeclarable(scope *query.Scope, name statement.Name, replace bool) error {
	local := !scope.Variables.IsSession()
	switch {
	case local && replace:
		return sqlerr.New("INVALID_VARIABLE_DECLARATION.REPLACE_LOCAL_VARIABLE",
			"A script's variable cannot be replaced.").At(name.Span)
	case local && len(name.Parts) > 1:
		return sqlerr.New("INVALID_VARIABLE_DECLARATION.QUALIFIED_LOCAL_VARIABLE",
			"A script's variable is declared by a plain name.").At(name.Span)
	case !scope.Variables.Accepts(name.Parts):
		return sqlerr.New("UNRESOLVED_VARIABLE",
			"A variable's name may be qualified only by session or system.session.").At(name.Span)
	case !replace && scope.Variables.Own(name.Last()) != nil:
		return sqlerr.New("VARIABLE_ALREADY_EXISTS", "The variable `%s` already exists.", name).
			WithHint("Write DECLARE OR REPLACE.").At(name.Span)
	default:
		return nil
	}
}

func dropVariable(scope *query.Scope, s *statement.DropVariable) (*outcome.Outcome, error) {
	session := scope.SessionVariables
	switch {
	case !scope.Variables.IsSession():
		return nil, sqlerr.New("UNSUPPORTED_FEATURE.SQL_SCRIPTING_DROP_TEMPORARY_VARIABLE",
			"A script cannot drop a variable.").At(s.Span())
	case !session.Accepts(s.Variable.Parts):
		return nil, noVariable(s.Variable)
	case session.Own(s.Variable.Last()) == nil && !s.IfExists:
		return nil, sqlerr.New("VARIABLE_NOT_FOUND", "There is no variable `%s`.", s.Variable).At(s.Variable.Span)
	}
	session.Drop(s.Variable.Last())
	return outcome.Confirm("Dropped the variable %s", s.Variable)
}

// findVariables returns the targets of an assignment.
func findVariables(scope *query.Scope, names []statement.Name) (variables []*variable.Variable, err error) {
	for _, name := range names {
		v := scope.Variables.Find(name.Parts)
		if v == nil {
			return nil, noVariable(name)
		}
		if slices.Contains(variables, v) {
			return nil, sqlerr.New("DUPLICATE_ASSIGNMENTS", "`%s` is assigned twice.", name).At(name.Span)
		}
		variables = append(variables, v)
	}
	return variables, nil
}

func setVariable(scope *query.Scope, s *statement.SetVariable) (*outcome.Outcome, error) {
	variables, err := findVariables(scope, s.Variables)
	if err != nil {
		return nil, err
	}
	defaults, err := defaultsOf(scope, variables)
	if err != nil {
		return nil, err
	}
	parsed := s.Query
	if parsed == nil {
		parsed = &plan.Project{List: s.Values, Child: &plan.OneRowRelation{}}
	}
	found := analyzer.FindDefaults(parsed, defaults)
	if s.Query == nil { // as in Spark, each value takes its variable's name, by which those after it find it
		named := make([]plan.Expr, len(s.Values))
		for i, value := range s.Values {
			named[i] = &plan.Alias{Child: value, Name: s.Variables[i].Last()}
		}
		parsed = parsed.WithExprs(named)
	}
	x := scope.NewExecution(parsed)
	x.Defaults = found
	return assignRow(scope, variables, x)
}

func defaultsOf(scope *query.Scope, variables []*variable.Variable) ([]plan.Expr, error) {
	defaults := make([]plan.Expr, len(variables))
	for i, v := range variables {
		written, err := scope.Parser().Expression(cmp.Or(v.Default, "NULL"))
		if err != nil {
			return nil, err
		}
		defaults[i] = analyzer.DefaultValue(written, v.Type)
	}
	return defaults, nil
}

// assignRow gives variables the one row of a query, or NULLs if it has none.
func assignRow(scope *query.Scope, variables []*variable.Variable, x *query.Execution) (*outcome.Outcome, error) {
	analyzed, err := x.Analyzed()
	if err != nil {
		return nil, err
	}
	if given := len(analyzed.Output()); given != len(variables) {
		return nil, sqlerr.New("ASSIGNMENT_ARITY_MISMATCH",
			"There are %d variables for %d values.", len(variables), given)
	}
	rows, err := x.Rows(2)
	switch {
	case err != nil:
		return nil, err
	case len(rows) > 1:
		return nil, sqlerr.New("ROW_SUBQUERY_TOO_MANY_ROWS",
			"The query gives more than the one row that variables can take.").At(x.Parsed.Span())
	case len(rows) == 0:
		rows = append(rows, make([]any, len(variables)))
	}
	return assign(scope, variables, rows[0], plan.Types(analyzed.Output()))
}

// assign changes all the variables or none. Values are cast by the ANSI rules whatever the session's mode.
func assign(
	scope *query.Scope, variables []*variable.Variable, values []any, given []*types.Type,
) (*outcome.Outcome, error) {
	env := scope.Env()
	env.Mode = plan.ANSI
	assigned := make([]string, len(variables))
	for i, v := range variables {
		name := v.Name[len(v.Name)-1]
		if !(coerce.Rules{ANSI: true}).Castable(given[i], v.Type) {
			return nil, sqlerr.New("DATATYPE_MISMATCH.CAST_WITHOUT_SUGGESTION",
				"`%s` is %s, and cannot take %s.", name, v.Type.SQL(), given[i].SQL())
		}
		value, err := cast.Value(values[i], given[i], v.Type, env)
		if err != nil {
			return nil, err
		}
		values[i] = value
		assigned[i] = name
	}
	for i, v := range variables {
		v.Value = values[i]
	}
	return outcome.Confirm("Set %s", strings.Join(assigned, ", "))
}
