package analyzer

import (
	"slices"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/canonical"
	"matchbook/engine/internal/compile/plan/tree"
	"matchbook/engine/types"
)

// correlation collects what a subquery takes from the operator that holds it.
type correlation struct {
	scope  scope // that operator's
	params []*plan.Attribute
	args   []plan.Expr
}

// capture returns the reference by which the subquery reads e, an expression of the enclosing operator.
func (o *correlation) capture(e plan.Expr) plan.Expr {
	i := plan.Index(o.args, e)
	if i < 0 {
		param := &plan.Attribute{Name: plan.SQL(e), T: e.Type(), Null: e.Nullable()}
		if column, ok := e.(*plan.Attribute); ok {
			*param = *column
		}
		param.ID = o.scope.c.IDs.Next()
		i = len(o.args)
		o.params = append(o.params, param)
		o.args = append(o.args, e)
	}
	return &plan.OuterRef{Origin: originOf(e), Attr: o.params[i]}
}

// carry brings an expression from outside every enclosing subquery into this one.
func (o *correlation) carry(e plan.Expr) plan.Expr {
	if o == nil || plan.Foldable(e) {
		return e
	}
	return o.capture(o.scope.outer.carry(e))
}

// hoist hands an aggregate of nothing but the enclosing query's columns to that query.
func (o *correlation) hoist(call *plan.AggCall) plan.Expr {
	if o == nil || o.scope.routine != nil || !tree.Has[*plan.OuterRef](plan.Expr(call)) {
		return call
	}
	if len(plan.References(call)) > 0 {
		reject(call, "UNSUPPORTED_SUBQUERY_EXPRESSION_CATEGORY.AGGREGATE_FUNCTION_MIXED_OUTER_LOCAL_REFERENCES",
			"%s mixes columns of the subquery with columns of the query around it.", plan.AsWritten(call))
	}
	return o.capture(tree.Up[plan.Expr](call, func(e plan.Expr) plan.Expr {
		if ref, ok := e.(*plan.OuterRef); ok {
			return o.args[plan.IndexOf(o.params, ref.Attr.ID)]
		}
		return e
	}))
}

// outerColumn looks one query out, and no further, as Spark does.
func (s scope) outerColumn(n *plan.Name) plan.Expr {
	if s.outer == nil {
		return nil
	}
	column, fields := s.outer.scope.findColumn(n)
	if column == nil {
		return nil
	}
	return s.fields(n, s.outer.capture(column), fields)
}

// correlated resolves a subquery's plan, and finds its parameters.
func (s scope) correlated(written *plan.Subquery) *plan.Subquery {
	inner := s.analyzer
	inner.outer = &correlation{scope: s.insideAggregate()}
	sub := &plan.Subquery{
		Origin: written.Origin,
		Kind:   written.Kind,
		Plan:   inner.relation(written.Plan).node,
		ID:     s.c.IDs.Next(),
	}
	if len(inner.outer.params) == 0 {
		return sub
	}
	used := plan.Set{}
	plan.WalkWithSubqueries(sub.Plan, func(n plan.Node) {
		for _, e := range n.Exprs() {
			tree.Walk(e, func(e plan.Expr) bool {
				if ref, ok := e.(*plan.OuterRef); ok {
					used[ref.Attr.ID] = true
				}
				return true
			})
		}
	})
	for i, param := range inner.outer.params {
		if used[param.ID] {
			sub.Params, sub.Args = append(sub.Params, param), append(sub.Args, inner.outer.args[i])
		}
	}
	checkCorrelation(sub)
	return sub
}

func (s scope) subquery(written *plan.Subquery) plan.Expr {
	sub := s.correlated(written)
	switch columns := sub.Plan.Output(); {
	case sub.Kind == plan.Scalar && len(columns) != 1:
		reject(sub, "INVALID_SUBQUERY_EXPRESSION.SCALAR_SUBQUERY_RETURN_MORE_THAN_ONE_OUTPUT_COLUMN",
			"A subquery that stands for a value must have one column, and this one has %d.", len(columns))
	case sub.Kind == plan.InQuery:
		s.membership(sub, s.arguments(written.Values))
	}
	return sub
}

// membership brings the two sides of IN to common types.
func (s scope) membership(sub *plan.Subquery, values []plan.Expr) {
	columns := sub.Plan.Output()
	if len(values) > 1 && len(columns) == 1 && columns[0].T.Kind == types.StructKind {
		values = []plan.Expr{s.builtin(sub, "struct", values...)}
	}
	if len(values) != len(columns) {
		reject(sub, "DATATYPE_MISMATCH.IN_SUBQUERY_LENGTH_MISMATCH",
			"IN has %d value(s) on its left, and a subquery of %d column(s).", len(values), len(columns))
	}
	common := plan.Types(columns)
	sub.Values = slices.Clone(values)
	for i, value := range values {
		common[i] = s.rules().Wider(value.Type(), common[i])
		if common[i] == nil {
			reject(sub, "DATATYPE_MISMATCH.IN_SUBQUERY_DATA_TYPE_MISMATCH",
				"IN cannot compare %s with %s.", value.Type().SQL(), columns[i].T.SQL())
		}
		sub.Values[i] = orderable(s.coerced(value, common[i]))
	}
	sub.Plan = s.conformed(sub.Plan, common)
}

// withSelectedSubqueries makes each subquery of e the very one that the SELECT list has first, if that is the same.
func (s scope) withSelectedSubqueries(e plan.Expr) plan.Expr {
	if !tree.Has[*plan.Subquery](e) {
		return e
	}
	selected := plan.Subqueries(&plan.Project{List: s.selected})
	return tree.Up(e, func(e plan.Expr) plan.Expr {
		if sub, ok := e.(*plan.Subquery); ok {
			same := func(other *plan.Subquery) bool { return canonical.SameSubquery(sub, other) }
			if i := slices.IndexFunc(selected, same); i >= 0 {
				return selected[i]
			}
		}
		return e
	})
}
