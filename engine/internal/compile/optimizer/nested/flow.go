package nested

import (
	"matchbook/engine/internal/compile/plan"
)

func (a analysis) wholes(exprs []plan.Expr) { a.all(exprs, whole) }

func (a analysis) all(exprs []plan.Expr, u *use) {
	for _, e := range exprs {
		a.expr(e, u)
	}
}

// expr records what e looks at, if its own value has the use u.
func (a analysis) expr(e plan.Expr, u *use) {
	switch e := e.(type) {
	case *plan.Attribute:
		a.of(e.ID).add(u)
	case *plan.LambdaVar:
		a.of(e.ID).add(u)
	case *plan.Alias:
		a.expr(e.Child, u)
	case *plan.Lambda:
		a.expr(e.Body, u)
	case *plan.GetField:
		a.expr(e.Child, u.within(e.Index))
	case *plan.IsNull:
		a.expr(e.Child, new(use))
	case *plan.Case, *plan.Coalesce: // a condition has no fields, so its use does not matter
		a.all(e.Children(), u)
	case *plan.Call:
		a.call(e, u)
	case *plan.AggCall:
		if e.Call.Traits.Name == "count" && !e.Distinct && e.Filter == nil {
			a.all(e.Children(), new(use))
		} else {
			a.wholes(e.Children())
		}
	case *plan.Subquery:
		a.wholes(e.Children())
		a.query(e.Plan)
	default:
		a.wholes(e.Children())
	}
}

// call follows the members of a collection through the functions that only move them, or hand them to a lambda.
func (a analysis) call(e *plan.Call, u *use) {
	switch e.Traits.Name {
	case "named_struct":
		for i := 1; i < len(e.Args); i += 2 {
			a.expr(e.Args[i], u.field(i/2))
		}
	case "array", "concat arrays", "map_concat":
		a.all(e.Args, u)
	case "getarrayitem", "getmapvalue", "get", "element_at", "try_element_at", "slice", "reverse array", "shuffle",
		"array_compact", "flatten", "map_values", "inline", "inline_outer":
		a.wholes(e.Args[1:])
		a.expr(e.Args[0], u)
	case "size", "array_size", "map_keys":
		a.expr(e.Args[0], new(use))
	case "explode", "explode_outer", "posexplode", "posexplode_outer", "map_entries":
		a.expr(e.Args[0], u.field(len(e.T.Elem.Fields)-1))
	case "filter", "map_filter":
		a.overMembers(e, whole)
		a.expr(e.Args[0], u)
	case "transform", "transform_values":
		a.overMembers(e, u)
	case "exists", "forall":
		a.overMembers(e, whole)
	case "aggregate":
		a.expr(e.Args[1], whole)
		a.wholes(e.Args[3:])
		a.expr(e.Args[0], a.parameter(e.Args[2].(*plan.Lambda), 1, whole))
	default:
		a.wholes(e.Args)
	}
}

// overMembers is for a call of a collection and a lambda, whose results have the given use.
func (a analysis) overMembers(e *plan.Call, results *use) {
	collection, lambda := e.Args[0], e.Args[1].(*plan.Lambda)
	member := 0
	if collection.Type().Key != nil {
		member = 1
	}
	a.expr(collection, a.parameter(lambda, member, results))
}

// parameter analyzes a lambda, and returns the use of one of its parameters.
// Other lambdas may have the same ids, so that use starts afresh.
func (a analysis) parameter(lambda *plan.Lambda, position int, results *use) *use {
	id, used := lambda.Params[position].ID, new(use)
	outer := a.uses[id]
	a.uses[id] = used
	a.expr(lambda, results)
	a.uses[id] = outer
	return used
}
