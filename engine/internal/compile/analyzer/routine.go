package analyzer

import (
	"fmt"
	"slices"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/sqlerr"
)

// invocation is a call of a function that is defined in SQL. Its body is resolved in the
// call's place, with the arguments standing for the parameters.
type invocation struct {
	routine *Routine
	args    []plan.Expr
}

func (s scope) parameter(n *plan.Name) plan.Expr {
	if s.routine == nil {
		return nil
	}
	routine := s.routine.routine
	for at := min(len(n.Parts), 2) - 1; at >= 0; at-- {
		i := slices.IndexFunc(routine.Params, func(p RoutineParam) bool { return s.same(p.Name, n.Parts[at]) })
		if i >= 0 && s.endsWith(routine.Name, n.Parts[:at]) {
			return s.fields(n, s.outer.carry(s.routine.args[i]), n.Parts[at+1:])
		}
	}
	return nil
}

// invoke returns the analyzer of a routine's body, and the arguments as the call shows them.
func (s scope) invoke(at placed, routine *Routine, written []plan.Expr) (analyzer, []plan.Expr) {
	body := s.inside(at, &routine.Definition)
	name := dotted(routine.Name)
	given := s.arguments(written)
	named := slices.IndexFunc(given, func(e plan.Expr) bool { _, ok := e.(*plan.NamedArg); return ok })
	if named < 0 {
		named = len(given)
	}
	paramNames := slice.Map(routine.Params, func(p RoutineParam) string { return p.Name })
	args, err := fn.Arrange(name, paramNames, given[:named], given[named:])
	check(at, err)
	call := &invocation{routine: routine}
	for i, param := range routine.Params {
		switch {
		case args[i] == nil && param.Default != nil:
			args[i] = body.over().expr(param.Default)
		case args[i] == nil && named == len(given):
			check(at, fn.WrongArgCount(name, fmt.Sprint(len(routine.Params)), len(given)))
		case args[i] == nil:
			reject(at, "REQUIRED_PARAMETER_NOT_FOUND", "`%s` needs a value for `%s`.", name, param.Name)
		case args[i].Type() == nil:
			s.expr(args[i])
		}
		call.args = append(call.args, s.cast(&plan.Cast{Origin: originOf(at), To: param.Type}, args[i]))
	}
	body.routine = call
	if named < len(given) {
		return body, args // in the parameters' order, with the defaults
	}
	return body, given
}

func (s scope) scalarRoutine(e *plan.UnresolvedCall, routine *Routine) plan.Expr {
	s.countOperator(e) // its text is parsed again, which costs as much
	if routine.IsTable {
		reject(e, "NOT_A_SCALAR_FUNCTION", "`%s` gives a table, so it belongs in a FROM clause.", dotted(routine.Name))
	}
	body, shown := s.invoke(e, routine, e.Args)
	written := routine.Expr
	if written == nil {
		written = &plan.Subquery{Origin: e.Origin, Kind: plan.Scalar, Plan: routine.Query}
	}
	result := body.over().expr(written)
	for _, arg := range body.routine.args {
		if !plan.Deterministic(arg) && occurrences(result, arg) > 1 {
			const feature = "a random argument for a parameter that its SQL function uses more than once"
			check(arg, sqlerr.NotImplemented(feature))
		}
	}
	if routine.Returns != nil {
		result = body.cast(&plan.Cast{Origin: e.Origin, To: routine.Returns}, result)
	}
	return spelledAs(e, result, shown, fn.Named(dotted(routine.Name)))
}

func occurrences(e, part plan.Expr) (count int) {
	if e == part {
		return 1
	}
	for _, child := range e.Children() {
		count += occurrences(child, part)
	}
	return count
}

func (a analyzer) tableRoutine(n *plan.UnresolvedTableFunction, routine *Routine) plan.Node {
	body, _ := a.over().invoke(n, routine, n.Args)
	query := body.relation(routine.Query).node
	if routine.Returns != nil {
		query = body.asDeclared(n, query, routine.Returns.Fields)
	}
	return &plan.SubqueryAlias{Origin: n.Origin, Name: routine.Name[len(routine.Name)-1:], Child: query}
}
