package unnest

import (
	"slices"

	"matchbook/engine/internal/compile/optimizer/build"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/tree"
	"matchbook/engine/internal/compile/rule"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/types"
)

// flat is a subquery without correlation: for a row of outer, its rows are values over those of rows that satisfy on.
type flat struct {
	outer, rows plan.Node
	on, values  []plan.Expr
	// aggregated says that values are right even for an outer row with no match, and are
	// then the subquery's only row if having holds.
	aggregated bool
	having     []plan.Expr
	shared     []plan.Node // definitions of the CTEs that outer and rows both read
	hint       plan.Strategy
}

func flatten(c *rule.Ctx, outer plan.Node, sub *plan.Subquery) flat {
	f, ok := peeler{lifter{c, sub.Params}, sub.Kind == plan.Scalar}.peel(sub.Plan)
	if !ok {
		f = dependentJoin(c, outer, sub)
		f.hint = sub.Hint
		return f
	}

	bind := params(sub.Params).bind(sub.Args)
	f.outer = outer
	f.hint = sub.Hint
	f.on = slice.Map(f.on, bind)
	f.values = slice.Map(f.values, bind)
	f.having = slice.Map(f.having, bind)
	return f
}

// peeler takes apart a subquery whose correlation is all at its top.
type peeler struct {
	lifter
	mayAggregate bool
}

func (p peeler) peel(n plan.Node) (flat, bool) {
	if !p.inPlan(n) {
		return flat{rows: n, values: plan.Exprs(n.Output())}, true
	}
	if len(n.Children()) != 1 || !plan.Deterministic(n.Exprs()...) {
		return flat{}, false
	}
	child := n.Children()[0]
	f, ok := p.peel(child)
	if !ok {
		return f, false
	}

	n = plan.MapExprs(n, substituting(build.Pairing(child.Output(), f.values)))
	switch n := n.(type) {
	case *plan.Project:
		f.values = slice.Map(n.List, plan.Unalias)
	case *plan.Filter:
		if f.aggregated {
			f.having = append(f.having, n.Cond)
		} else {
			f.on = append(f.on, plan.Conjuncts(n.Cond)...)
		}
	case *plan.Aggregate:
		return p.peelAggregate(n, f)
	default:
		ok = false
	}
	return f, ok
}

func substituting(definitions map[plan.ID]plan.Expr) func(plan.Expr) plan.Expr {
	return func(e plan.Expr) plan.Expr { return plan.Substitute(e, definitions) }
}

func (p peeler) peelAggregate(n *plan.Aggregate, input flat) (flat, bool) {
	if !p.mayAggregate || input.aggregated || len(n.Groups) > 0 {
		return flat{}, false
	}
	calls, list := splitAggregate(p.c, n)
	calls.Child = input.rows
	grouped, on, ok := p.groupBy(calls, input.on)
	if !ok || p.inNode(calls) {
		return flat{}, false
	}
	values := build.SubstituteAll(slice.Map(list, plan.Unalias), afterOuterJoin(p.c, calls))
	return flat{rows: grouped, on: on, values: values, aggregated: true}, true
}

// join joins the outer rows with the subquery's, on further terms too.
func (f flat) join(kind plan.JoinType, terms []plan.Expr, mark ...*plan.Attribute) plan.Node {
	join := &plan.Join{
		Kind:      kind,
		Left:      f.outer,
		Right:     f.rows,
		Cond:      plan.AllOf(slices.Concat(terms, f.on)...),
		Mark:      mark,
		RightHint: f.hint,
	}
	if len(f.shared) > 0 {
		return &plan.WithCTE{Defs: f.shared, Child: join}
	}
	return join
}

// outerJoin joins so as to keep every outer row, and returns the subquery's columns: NULL where it has no row.
func (f flat) outerJoin(c *rule.Ctx, kind plan.JoinType, terms []plan.Expr) (plan.Node, []plan.Expr) {
	inner := f.rows.Output()
	padded := substituting(build.Pairing(inner, plan.AsNullable(inner)))
	isInnerColumn := func(e plan.Expr) bool { return build.Is[*plan.Attribute](e) && plan.SetOf(inner).Covers(e) }
	present := plan.AllOf(f.having...)
	if !f.aggregated && !slice.All(f.values, isInnerColumn) {
		var marker []*plan.Attribute
		f.rows, marker = build.Extend(f.rows, c.IDs.Alias(plan.Lit(true, types.Boolean), "alwaysTrue"))
		present = marker[0].AsNullable()
	}

	return f.join(kind, terms), slice.Map(f.values, func(value plan.Expr) plan.Expr {
		if present == nil {
			return padded(value)
		}
		return plan.If(present, padded(value), build.Null(value))
	})
}

// isRepeatable reports whether two runs of n, however each is optimized, give the same rows.
func isRepeatable(n plan.Node) bool {
	return !tree.Any(n, func(n plan.Node) bool {
		switch n.(type) {
		case *plan.GlobalLimit, *plan.Offset, *plan.Sample, *plan.Window, *plan.Aggregate:
			return true
		default:
			return !plan.Deterministic(n.Exprs()...)
		}
	})
}
