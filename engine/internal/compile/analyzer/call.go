package analyzer

import (
	"slices"
	"strings"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/tree"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/run/function"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

func (s scope) site(at placed, name string, args []plan.Expr) *fn.Site {
	binder := function.Binder(s.c.Context, s.env)
	binder.Lambda = s.lambda
	return &fn.Site{Binder: binder, Origin: originOf(at), Name: name, Args: args}
}

// builtin binds a built-in function or operator to resolved arguments.
func (s scope) builtin(at placed, name string, args ...plan.Expr) plan.Expr {
	def, ok := function.Lookup(name)
	if !ok {
		check(at, sqlerr.NotImplemented("the function %s", name))
	}
	e, err := s.site(at, name, args).Bind(def)
	check(at, err)
	return e
}

func (s scope) call(e *plan.UnresolvedCall) plan.Expr {
	def, routine := s.findFunction(e)
	if routine != nil {
		checkModifiers(e, &fn.Def{})
		return s.scalarRoutine(e, routine)
	}
	checkModifiers(e, def)
	if def.Aggregate != nil && e.Over == nil && e.OverName == "" {
		s = s.insideAggregate()
	}
	site := s.site(e, strings.ToLower(e.Name[len(e.Name)-1]), s.argumentsOf(e, def))
	site.Nameless = e.Nameless
	site.Distinct = e.Distinct
	site.IgnoreNulls = e.Nulls == plan.IgnoreNulls
	site.Order = s.sortKeys(e.WithinGroup)
	bound, err := site.Bind(def)
	check(e, err)
	checkTypeSize(bound)
	if call, ok := bound.(*plan.AggCall); ok {
		return s.aggregateCall(e, call)
	}
	return bound
}

// findFunction returns the descriptor of what is called, or else the function that the user defined in SQL.
func (a analyzer) findFunction(e *plan.UnresolvedCall) (*fn.Def, *Routine) {
	if e.Given != nil {
		return e.Given.(*fn.Def), nil
	}
	name := e.Name
	last := strings.ToLower(name[len(name)-1])
	def, isBuiltin := function.Lookup(last)
	if e.Builtin && isBuiltin {
		return def, nil
	}
	routine, err := a.catalog.Routine(name)
	check(e, err)
	if routine != nil && routine.Given != nil {
		return routine.Given.(*fn.Def), nil
	}
	isBuiltin = isBuiltin && len(name) == 1 && !def.OnlyInFrom
	// A temporary function, whose name has one part, can take a built-in's place; a stored one cannot.
	if routine != nil && (!isBuiltin || len(routine.Name) == 1 || def.BeyondSpark) {
		return nil, routine
	}
	if !isBuiltin {
		check(e, unresolvedFunction(name))
	}
	return def, nil
}

func checkModifiers(e *plan.UnresolvedCall, def *fn.Def) {
	aggregate, windowed := def.Aggregate, e.Over != nil || e.OverName != ""
	refuse := func(written bool, syntax string) {
		if written {
			reject(e, "INVALID_SQL_SYNTAX.FUNCTION_WITH_UNSUPPORTED_SYNTAX",
				"`%s` does not take %s.", dotted(e.Name), syntax)
		}
	}
	refuse(e.Distinct && aggregate == nil, "DISTINCT")
	refuse(e.Filter != nil && aggregate == nil, "FILTER")
	refuse(len(e.WithinGroup) > 0 && (aggregate == nil || !aggregate.WithinGroup), "WITHIN GROUP")
	takesNulls := aggregate != nil && aggregate.NullTreatment || def.Window != nil && def.Window.NullTreatment
	refuse(e.Nulls == plan.IgnoreNulls && !takesNulls, "IGNORE NULLS")
	switch {
	case windowed && aggregate == nil && def.Window == nil:
		reject(e, "UNSUPPORTED_EXPR_FOR_WINDOW",
			"`%s` is neither an aggregate nor a window function, so it takes no OVER.", dotted(e.Name))
	case !windowed && aggregate == nil && def.Window != nil:
		reject(e, "WINDOW_FUNCTION_WITHOUT_OVER_CLAUSE", "`%s` needs an OVER clause.", dotted(e.Name))
	case windowed && e.Filter != nil:
		reject(e, "_LEGACY_ERROR_TEMP_1030", "A window function cannot take FILTER; put a CASE in its argument.")
	case windowed && e.Distinct:
		reject(e, "DISTINCT_WINDOW_FUNCTION_UNSUPPORTED", "A window function cannot take DISTINCT.")
	}
}

func (s scope) argumentsOf(e *plan.UnresolvedCall, def *fn.Def) []plan.Expr {
	if def.Open {
		return s.arguments(e.Args)
	}
	if def.Name == "struct" && !slices.ContainsFunc(e.Args, isStar) {
		return s.fieldValues(e.Args)
	}
	if len(e.Args) != 1 || def.Name != "count" {
		return s.arguments(e.Args)
	}
	switch star, ok := e.Args[0].(*plan.Star); {
	case !ok || e.Distinct && star.Target == nil || star.Except != nil:
	case star.Target == nil:
		return []plan.Expr{plan.Lit(int32(1), types.Int)}
	case len(s.qualifiedBy(star.Target)) > 0 && !e.Distinct:
		reject(e, "INVALID_USAGE_OF_STAR_WITH_TABLE_IDENTIFIER_IN_COUNT",
			"Write count(*) to count rows, or list the columns that must not be NULL.")
	}
	return s.arguments(e.Args)
}

// fieldValues keeps the names of a struct's fields where they are not columns, but parameters, variables and the like.
func (s scope) fieldValues(written []plan.Expr) []plan.Expr {
	values := s.arguments(written)
	for i, value := range values {
		switch value.(type) {
		case *plan.Attribute, *plan.GetField, *plan.LambdaVar:
		default:
			if isName(written[i]) {
				values[i] = &plan.Alias{Origin: originOf(written[i]), Child: value, Name: columnName(written[i], value)}
			}
		}
	}
	return values
}

// arguments expands stars, and leaves lambdas for the function to give their parameters types.
func (s scope) arguments(written []plan.Expr) []plan.Expr {
	args := make([]plan.Expr, 0, len(written))
	for _, arg := range written {
		switch arg := arg.(type) {
		case *plan.Star:
			args = append(args, slice.Map(s.star(arg), plan.Unalias)...)
		case *plan.UnresolvedLambda:
			args = append(args, arg)
		default:
			args = append(args, s.expr(arg))
		}
		if len(args) > 0 && isGenerator(args[len(args)-1]) {
			rejectNestedGenerator(arg)
		}
	}
	return args
}

func (s scope) sortKeys(keys []*plan.SortOrder) []*plan.SortOrder {
	if len(keys) == 0 {
		return nil
	}
	return plan.As[*plan.SortOrder](s.exprs(plan.Exprs(keys)))
}

// lambda numbers parameters by their place, below zero, so that lambdas that are written alike are Equal.
func (s scope) lambda(l *plan.UnresolvedLambda, params []*types.Type) *plan.Lambda {
	bound := &plan.Lambda{Origin: l.Origin}
	for i, name := range l.Params {
		if slices.ContainsFunc(l.Params[:i], func(earlier string) bool { return s.same(earlier, name) }) {
			reject(l, "INVALID_LAMBDA_FUNCTION_CALL.DUPLICATE_ARG_NAMES",
				"This lambda has two parameters named `%s`.", name)
		}
		s.lambdas++
		param := &plan.LambdaVar{Origin: l.Origin, ID: plan.ID(-s.lambdas), Name: name, T: params[i]}
		bound.Params = append(bound.Params, param)
	}
	s.variables = slices.Concat(s.variables, bound.Params)
	bound.Body = s.expr(l.Body)
	if sub, ok := tree.Find[*plan.Subquery](bound.Body); ok {
		reject(sub, "UNSUPPORTED_SUBQUERY_EXPRESSION_CATEGORY.HIGHER_ORDER_FUNCTION",
			"A lambda cannot hold a subquery.")
	}
	return bound
}

// aggregateCall adds FILTER and OVER to a call, and checks what is inside it.
func (s scope) aggregateCall(e *plan.UnresolvedCall, call *plan.AggCall) plan.Expr {
	if e.Filter != nil {
		filtered := *call
		filtered.Filter, call = s.aggregateFilter(e.Filter), &filtered
	}
	if e.Over != nil || e.OverName != "" {
		return s.windowCall(e, call)
	}
	for _, operand := range call.Children() {
		switch {
		case tree.Has[*plan.WindowCall](operand):
			reject(operand, "_LEGACY_ERROR_TEMP_1033",
				"An aggregate cannot hold a window function; compute that in a subquery.")
		case tree.Has[*plan.AggCall](operand):
			reject(operand, "NESTED_AGGREGATE_FUNCTION",
				"An aggregate cannot hold another; compute the inner one in a subquery.")
		case tree.Has[*lateralRef](operand):
			reject(operand, "UNSUPPORTED_FEATURE.LATERAL_COLUMN_ALIAS_IN_AGGREGATE_FUNC",
				"An aggregate cannot use an alias from the same SELECT list.")
		case !plan.Deterministic(operand):
			reject(operand, "AGGREGATE_FUNCTION_WITH_NONDETERMINISTIC_EXPRESSION",
				"An aggregate cannot hold a random expression; compute that in a subquery.")
		}
	}
	return s.outer.hoist(call)
}

func (s scope) aggregateFilter(written plan.Expr) plan.Expr {
	const class = "INVALID_AGGREGATE_FILTER."
	cond := s.expr(written)
	switch {
	case !plan.Deterministic(cond):
		reject(cond, class+"NON_DETERMINISTIC", "An aggregate's FILTER cannot be random.")
	case tree.Has[*plan.WindowCall](cond):
		reject(cond, class+"CONTAINS_WINDOW_FUNCTION", "An aggregate's FILTER cannot hold a window function.")
	case tree.Has[*plan.AggCall](cond):
		reject(cond, class+"CONTAINS_AGGREGATE", "An aggregate's FILTER cannot hold an aggregate.")
	}
	return s.condition(cond, class+"NOT_BOOLEAN")
}
