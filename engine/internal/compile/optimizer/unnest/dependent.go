package unnest

import (
	"slices"

	"matchbook/engine/internal/compile/optimizer/build"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/tree"
	"matchbook/engine/internal/compile/rule"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/sqlerr"
)

// dependentJoin flattens any subquery, by computing it for all the distinct values of its arguments at once.
func dependentJoin(c *rule.Ctx, outer plan.Node, sub *plan.Subquery) flat {
	sub = withComparableParams(c, sub)
	var shared []plan.Node
	source := sourceOf(sub.Args, outer)
	if !isRepeatable(source) && !tree.Any(outer, hasOuterRef) {
		definition := &plan.CTERelationDef{ID: c.IDs.Next(), Child: plan.Renumber(outer, c.IDs.Next)}
		shared = []plan.Node{definition}
		outer = &plan.CTERelationRef{ID: definition.ID, Attrs: outer.Output()}
		source = outer
	}

	arguments := &plan.Project{Child: source}
	for i, arg := range sub.Args {
		arguments.List = append(arguments.List, c.IDs.Alias(arg, sub.Params[i].Name))
	}
	values := build.Distinct(arguments, arguments.Output())
	result := domain{c: c, params: sub.Params, values: values}.push(sub.Plan)
	return flat{
		outer: outer, rows: result.Node, shared: shared,
		on: build.Matching(plan.EqNullSafe, result.keys, sub.Args), values: plan.Exprs(sub.Plan.Output()),
	}
}

func hasOuterRef(n plan.Node) bool {
	return slices.ContainsFunc(n.Exprs(), tree.Has[*plan.OuterRef, plan.Expr])
}

// sourceOf looks below the joins that earlier subqueries have become, which would otherwise double with each one.
func sourceOf(args []plan.Expr, outer plan.Node) plan.Node {
	join, ok := outer.(*plan.Join)
	if ok && (join.Kind == plan.LeftOuter || join.Kind == plan.LeftSingle || join.Kind == plan.Existence) &&
		slice.All(args, join.Sides().InLeft) {
		return sourceOf(args, join.Left)
	}
	return outer
}

// withComparableParams passes what a subquery takes out of a MAP, in place of the MAP, which cannot be a key.
func withComparableParams(c *rule.Ctx, sub *plan.Subquery) *plan.Subquery {
	opaque := params(slice.Keep(sub.Params, func(a *plan.Attribute) bool { return !a.T.Orderable() }))
	if len(opaque) == 0 {
		return sub
	}

	bind := params(sub.Params).bind(sub.Args)
	hoisted := *sub
	hoist := func(e plan.Expr) (plan.Expr, bool) {
		if !opaque.inExpr(e) || !dependsOnOuterAlone(e) || !e.Type().Orderable() {
			return nil, false
		}
		param := c.IDs.Attribute(plan.SQL(e), e.Type(), e.Nullable())
		hoisted.Params = append(slices.Clip(hoisted.Params), param)
		hoisted.Args = append(slices.Clip(hoisted.Args), bind(e))
		return &plan.OuterRef{Attr: param}, true
	}
	hoisted.Plan = tree.Up(sub.Plan, func(n plan.Node) plan.Node {
		return plan.MapExprs(n, func(e plan.Expr) plan.Expr { return tree.Replace(e, hoist) })
	})

	if opaque.inPlan(hoisted.Plan) {
		const class = "UNSUPPORTED_SUBQUERY_EXPRESSION_CATEGORY.UNSUPPORTED_CORRELATED_REFERENCE_DATA_TYPE"
		err := sqlerr.New(class, "This subquery cannot depend on `%s`, because values of type %s cannot be compared.",
			opaque[0].Name, opaque[0].T.SQL())
		c.Fail(sqlerr.At(err, sub.At))
	}
	return DropUnusedParams(&hoisted)
}

func dependsOnOuterAlone(e plan.Expr) bool {
	if build.Is[*plan.Alias](e) || build.Is[*plan.SortOrder](e) || build.Is[*plan.Lambda](e) {
		return false
	}
	return plan.Foldable(tree.Up(e, func(e plan.Expr) plan.Expr {
		if build.Is[*plan.OuterRef](e) {
			return build.Null(e)
		}
		return e
	}))
}

// domain is the distinct values of a subquery's arguments.
type domain struct {
	c *rule.Ctx
	params
	values plan.Node
}

// keyed is an operator's rows for every value of the domain, with columns that say which.
type keyed struct {
	plan.Node
	keys  []*plan.Attribute
	order []*plan.SortOrder // of the rows for one value, where a limit above may need it
}

func (d domain) fresh() keyed {
	values := plan.Renumber(d.values, d.c.IDs.Next)
	return keyed{Node: values, keys: values.Output()}
}

// push moves the join with the domain down through n, to where nothing is correlated.
func (d domain) push(n plan.Node) keyed {
	if !d.inPlan(n) {
		values := d.fresh()
		if _, ok := n.(*plan.OneRowRelation); ok {
			return values
		}
		join := &plan.Join{Kind: plan.Inner, Left: n, Right: values.Node}
		return keyed{Node: join, keys: values.keys, order: orderOf(n)}
	}

	switch n := n.(type) {
	case *plan.Join:
		return d.pushIntoJoin(n)
	case *plan.Union:
		return d.pushIntoUnion(n)
	case *plan.WithCTE:
		if !slices.ContainsFunc(n.Defs, d.inPlan) {
			body := d.push(n.Child)
			body.Node = &plan.WithCTE{Origin: n.Origin, Defs: n.Defs, Child: body.Node}
			return body
		}
	case *plan.UnionLoop:
	default:
		input := d.push(n.Children()[0])
		return d.perKey(plan.MapExprs(build.Over(n, input.Node), d.bind(plan.Exprs(input.keys))), input)
	}
	d.c.Fail(sqlerr.New("UNSUPPORTED_SUBQUERY_EXPRESSION_CATEGORY.ACCESSING_OUTER_QUERY_COLUMN_IS_NOT_ALLOWED",
		"A recursive CTE cannot use a column of the query around it."))
	return keyed{Node: n, keys: d.fresh().keys}
}

// orderOf returns the order in which n gives its rows, as far as its own columns show it.
func orderOf(n plan.Node) []*plan.SortOrder {
	switch n := n.(type) {
	case *plan.Sort:
		return n.Order
	case *plan.Project, *plan.Filter, *plan.GlobalLimit, *plan.LocalLimit, *plan.Offset:
		if order := orderOf(n.Children()[0]); slice.All(plan.Exprs(order), plan.SetOf(n.Output()).Covers) {
			return order
		}
	}
	return nil
}

// perKey makes a unary operator, which already reads input, treat the rows of each key apart.
func (d domain) perKey(n plan.Node, input keyed) keyed {
	out := input
	keys := plan.Exprs(input.keys)
	out.Node = n
	switch n := n.(type) {
	case *plan.Project:
		out.Node = n.WithExprs(including(n.List, plan.References(append(keys, plan.Exprs(input.order)...)...)))
	case *plan.Sort:
		out.order = n.Order
	case *plan.LocalLimit, *plan.WindowGroupLimit: // each only saves work
		return input
	case *plan.GlobalLimit:
		out.Node = d.numbered(input, plan.Le, n.N)
	case *plan.Offset:
		out.Node = d.numbered(input, plan.Gt, n.N)
	case *plan.Aggregate:
		return d.aggregatePerKey(n, input.keys)
	case *plan.Window:
		out.Node = plan.RewriteExprs(n, func(e plan.Expr) plan.Expr {
			if call, ok := e.(*plan.WindowCall); ok {
				partition := slices.Concat(keys, call.Spec.Partition)
				return plan.Edit(call, func(call *plan.WindowCall) { call.Spec.Partition = partition })
			}
			return e
		})
	case *plan.Expand:
		projections := slice.Map(n.Projections, func(row []plan.Expr) []plan.Expr { return slices.Concat(row, keys) })
		attrs := slices.Concat(n.Attrs, input.keys)
		out.Node = &plan.Expand{Origin: n.Origin, Projections: projections, Attrs: attrs, Child: n.Child}
		out.order = nil
	}
	return out
}

func (d domain) numbered(input keyed, op plan.Op, bound plan.Expr) plan.Node {
	rows, number := build.RowNumber(d.c, input.Node, input.keys, input.order)
	return build.Filter(rows, &plan.Compare{Op: op, Left: number, Right: bound})
}

func (d domain) aggregatePerKey(n *plan.Aggregate, keys []*plan.Attribute) keyed {
	grouped := func(n *plan.Aggregate) plan.Node {
		groups := slices.Concat(n.Groups, plan.Exprs(keys))
		return &plan.Aggregate{Origin: n.Origin, Groups: groups, Outputs: including(n.Outputs, keys), Child: n.Child}
	}
	if len(n.Groups) > 0 {
		return keyed{Node: grouped(n), keys: keys}
	}

	// Without GROUP BY there is a row even for a key that has no input.
	all := d.fresh()
	calls, list := splitAggregate(d.c, n)
	values := afterOuterJoin(d.c, calls)
	for i, key := range keys {
		values[key.ID] = all.keys[i]
	}
	join := &plan.Join{Kind: plan.LeftOuter, Left: all.Node, Right: grouped(calls), Cond: sameKeys(all.keys, keys)}
	list = including(build.SubstituteAll(list, values), all.keys)
	return keyed{Node: &plan.Project{Origin: n.Origin, List: list, Child: join}, keys: all.keys}
}

func sameKeys(left, right []*plan.Attribute) plan.Expr {
	return plan.AllOf(build.Matching(plan.EqNullSafe, left, right)...)
}

func (d domain) pushIntoUnion(n *plan.Union) keyed {
	union := n.WithChildren(slice.Map(n.Inputs, func(input plan.Node) plan.Node {
		pushed := d.push(input)
		return build.Select(pushed.Node, slices.Concat(input.Output(), pushed.keys))
	}))
	return keyed{Node: union, keys: union.Output()[len(n.Output()):]}
}

func (d domain) pushIntoJoin(n *plan.Join) keyed {
	isInner := n.Kind == plan.Inner || n.Kind == plan.Cross
	// A side whose unmatched rows are kept needs them once for each key.
	intoRight := d.inPlan(n.Right) || n.Kind == plan.RightOuter || n.Kind == plan.FullOuter
	intoLeft := d.inPlan(n.Left) || !intoRight || !isInner && n.Kind != plan.RightOuter
	left, right := keyed{Node: n.Left}, keyed{Node: n.Right}
	if intoLeft {
		left = d.push(n.Left)
	}
	if intoRight {
		right = d.push(n.Right)
	}

	keys := left.keys
	if !intoLeft || n.Kind == plan.RightOuter {
		keys = right.keys
	}
	terms := slice.Map(plan.Conjuncts(n.Cond), d.bind(plan.Exprs(keys)))
	if intoLeft && intoRight {
		terms = append(terms, sameKeys(left.keys, right.keys))
	}
	join := plan.Edit(n, func(j *plan.Join) {
		j.Left = left.Node
		j.Right = right.Node
		j.Cond = plan.AllOf(terms...)
	})

	if n.Kind != plan.FullOuter {
		return keyed{Node: join, keys: keys}
	}
	either := make([]plan.Expr, len(keys))
	for i, key := range keys {
		present := &plan.Coalesce{Args: []plan.Expr{key.AsNullable(), right.keys[i].AsNullable()}}
		either[i] = d.c.IDs.Alias(present, key.Name)
	}
	extended, keys := build.Extend(join, either...)
	return keyed{Node: extended, keys: keys}
}
