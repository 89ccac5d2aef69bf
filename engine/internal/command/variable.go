package command

import (
	"slices"
	"strings"

	"matchbook/engine/internal/compile/coerce"
	"matchbook/engine/internal/compile/parser"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/statement"
	"matchbook/engine/internal/compile/plan/tree"
	"matchbook/engine/internal/run/cast"
	"matchbook/engine/internal/storage/catalog"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

func noVariable(name statement.Name) error {
	return sqlerr.New("UNRESOLVED_VARIABLE", "`%s` is not the name of a variable.", name).WithHint("DECLARE a variable before you set it.").At(name.Span)
}

func (r Runner) declareVariable(s *statement.DeclareVariable) (*Outcome, error) {
	names := make([]string, len(s.Variables))
	for i, name := range s.Variables {
		if err := r.checkDeclarable(name, s.Replace); err != nil {
			return nil, err
		}
		names[i] = name.Last()
	}
	if name, ok := r.repeated(names); ok {
		return nil, sqlerr.New("DUPLICATE_VARIABLE_NAME_INSIDE_DECLARE", "`%s` is declared twice.", name)
	}
	v := catalog.Variable{Type: s.Type}
	if s.Type != nil {
		v.Type = coerce.Unbounded(s.Type)
	}
	if s.Default != nil {
		initial := s.Default.Expr
		if tree.Has[*plan.Subquery](initial) {
			return nil, sqlerr.New("INVALID_DEFAULT_VALUE.SUBQUERY_EXPRESSION", "A variable's default cannot have a subquery.").
				WithHint("Declare the variable, then SET it.").At(initial.Span())
		}
		if v.Type != nil {
			initial = &plan.Cast{Origin: plan.Origin{At: initial.Span()}, Child: initial, To: v.Type}
		}
		value, err := r.Value(initial)
		if err != nil {
			return nil, err
		}
		v.Type, v.Value, v.Default = value.T, value.Value, s.Default.Text
	}
	for _, name := range names {
		r.Variables.Declare(name, v)
	}
	return confirm("Declared %s", strings.Join(names, ", "))
}

func (r Runner) checkDeclarable(name statement.Name, replace bool) error {
	local := !r.Variables.IsSession()
	switch {
	case local && replace:
		return sqlerr.New("INVALID_VARIABLE_DECLARATION.REPLACE_LOCAL_VARIABLE", "A script's variable cannot be replaced.").At(name.Span)
	case local && len(name.Parts) > 1:
		return sqlerr.New("INVALID_VARIABLE_DECLARATION.QUALIFIED_LOCAL_VARIABLE", "A script's variable is declared by a plain name.").At(name.Span)
	case !r.Variables.Accepts(name.Parts):
		return sqlerr.New("UNRESOLVED_VARIABLE", "A variable's name may be qualified only by session or system.session.").At(name.Span)
	case !replace && r.Variables.Own(name.Last()) != nil:
		return sqlerr.New("VARIABLE_ALREADY_EXISTS", "The variable `%s` already exists.", name).WithHint("Write DECLARE OR REPLACE.").At(name.Span)
	default:
		return nil
	}
}

func (r Runner) dropVariable(s *statement.DropVariable) (*Outcome, error) {
	session := r.Catalog.Variables
	switch {
	case !r.Variables.IsSession():
		return nil, sqlerr.New("UNSUPPORTED_FEATURE.SQL_SCRIPTING_DROP_TEMPORARY_VARIABLE", "A script cannot drop a variable.").At(s.Span())
	case !session.Accepts(s.Variable.Parts):
		return nil, noVariable(s.Variable)
	case session.Own(s.Variable.Last()) == nil && !s.IfExists:
		return nil, sqlerr.New("VARIABLE_NOT_FOUND", "There is no variable `%s`.", s.Variable).At(s.Variable.Span)
	}
	session.Drop(s.Variable.Last())
	return confirm("Dropped the variable %s", s.Variable)
}

// variables returns the targets of an assignment.
func (r Runner) variables(names []statement.Name) (variables []*catalog.Variable, err error) {
	for _, name := range names {
		v := r.Variables.Find(name.Parts)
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

func (r Runner) setVariable(s *statement.SetVariable) (*Outcome, error) {
	variables, err := r.variables(s.Variables)
	if err != nil {
		return nil, err
	}
	parsed := s.Query
	if parsed == nil {
		parsed = &plan.Project{List: s.Values, Child: &plan.OneRowRelation{}}
	}
	defaults := make([]catalog.Column, len(variables))
	for i, v := range variables {
		defaults[i] = catalog.Column{Type: catalog.Type{Type: v.Type}, Default: v.Default}
	}
	if parsed, err = r.withDefaults(parsed, defaults); err != nil {
		return nil, err
	}
	switch values := parsed.Exprs(); len(s.Values) {
	case 0:
		return r.assignRow(variables, parsed)
	case 1:
		value, err := r.Value(values[0])
		if err != nil {
			return nil, err
		}
		return r.assign(variables, []any{value.Value}, []*types.Type{value.T})
	default:
		// As in Spark, each value takes its variable's name, by which those after it find it.
		named := make([]plan.Expr, len(values))
		for i, value := range values {
			named[i] = &plan.Alias{Child: value, Name: s.Variables[i].Last()}
		}
		return r.assignRow(variables, parsed.WithExprs(named))
	}
}

// assignRow gives variables the one row of a query, or NULLs if it has none.
func (r Runner) assignRow(variables []*catalog.Variable, parsed plan.Node) (*Outcome, error) {
	x := r.NewExecution(parsed)
	analyzed, err := x.Analyzed()
	if err != nil {
		return nil, err
	}
	if given := len(analyzed.Output()); given != len(variables) {
		return nil, sqlerr.New("ASSIGNMENT_ARITY_MISMATCH", "There are %d variables for %d values.", len(variables), given)
	}
	rows, err := x.Rows(2)
	switch {
	case err != nil:
		return nil, err
	case len(rows) > 1:
		return nil, sqlerr.New("ROW_SUBQUERY_TOO_MANY_ROWS", "The query gives more than the one row that variables can take.").At(parsed.Span())
	case len(rows) == 0:
		rows = append(rows, make([]any, len(variables)))
	}
	return r.assign(variables, rows[0], plan.Types(analyzed.Output()))
}

// assign changes all the variables or none. Values are cast by the ANSI rules whatever the session's mode.
func (r Runner) assign(variables []*catalog.Variable, values []any, given []*types.Type) (_ *Outcome, err error) {
	env := r.Env()
	env.Mode = plan.ANSI
	assigned := make([]string, len(variables))
	for i, v := range variables {
		name := v.Name[len(v.Name)-1]
		if !(coerce.Rules{ANSI: true}).Castable(given[i], v.Type) {
			return nil, sqlerr.New("DATATYPE_MISMATCH.CAST_WITHOUT_SUGGESTION", "`%s` is %s, and cannot take %s.", name, v.Type.SQL(), given[i].SQL())
		}
		if values[i], err = cast.Value(values[i], given[i], v.Type, env); err != nil {
			return nil, err
		}
		assigned[i] = name
	}
	for i, v := range variables {
		v.Value = values[i]
	}
	return confirm("Set %s", strings.Join(assigned, ", "))
}

// maxExecuteDepth stops a statement that executes its own text.
const maxExecuteDepth = 100

func (r Runner) executeImmediate(s *statement.ExecuteImmediate) (*Outcome, error) {
	into, err := r.variables(s.Into)
	if err != nil {
		return nil, err
	}
	sql, err := r.boundText(s)
	if err != nil {
		return nil, err
	}
	// The statement sees the session's variables, and not a script's.
	inner := Runner{Scope: r.Within(r.Catalog.Variables), Preview: r.Preview, depth: r.depth + 1}
	if inner.depth > maxExecuteDepth {
		return nil, sqlerr.New("RECURSION_LEVEL_LIMIT_EXCEEDED", "EXECUTE IMMEDIATE is nested more than %d deep.", maxExecuteDepth)
	}
	parsed, err := inner.Parser().Statement(sql)
	if err != nil {
		return nil, err
	}
	selection, isQuery := parsed.(*statement.Query)
	switch _, isScript := parsed.(*statement.Block); {
	case isScript:
		return nil, sqlerr.New("SQL_SCRIPT_IN_EXECUTE_IMMEDIATE", "EXECUTE IMMEDIATE takes one statement, not a script.").At(s.SQL.Span())
	case into == nil:
		return inner.Run(parsed)
	case !isQuery:
		return nil, sqlerr.New("INVALID_STATEMENT_FOR_EXECUTE_INTO", "INTO needs a query.").At(s.SQL.Span())
	default:
		return inner.assignRow(into, selection.Plan)
	}
}

// boundText returns the statement that an EXECUTE IMMEDIATE runs, with its arguments in place.
func (r Runner) boundText(s *statement.ExecuteImmediate) (string, error) {
	arguments := make([]parser.Argument, len(s.Using))
	for i, argument := range s.Using {
		if tree.Has[*plan.Subquery](argument.Value) {
			return "", sqlerr.New("UNSUPPORTED_EXPR_FOR_PARAMETER", "An argument cannot have a subquery.").At(argument.Value.Span())
		}
		value, err := r.Value(argument.Value)
		if err != nil {
			return "", err
		}
		arguments[i] = parser.Argument{Name: argument.Name, SQL: literal(value.Value, value.T, r.Env())}
	}
	sql, err := r.Value(s.SQL)
	switch {
	case err != nil:
		return "", err
	case sql.T.Kind != types.StringKind:
		return "", sqlerr.New("INVALID_EXPR_TYPE_FOR_QUERY_EXECUTE_IMMEDIATE", "The statement must be a string, not %s.", sql.T.SQL()).At(s.SQL.Span())
	case sql.Value == nil:
		return "", sqlerr.New("NULL_QUERY_STRING_EXECUTE_IMMEDIATE", "The statement is NULL.").At(s.SQL.Span())
	}
	expanded, err := r.Settings.Expand(sql.Value.(string))
	if err != nil {
		return "", err
	}
	return parser.Bind(expanded, arguments)
}
