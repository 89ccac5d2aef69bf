package analyzer

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/tree"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/sqlerr"
)

// rel is a resolved plan, and what the clauses above it may refer to apart from its columns.
type rel struct {
	node plan.Node
	// hidden are the columns that USING merged away, which a qualified name still reaches, and the tables' _metadata.
	hidden []*plan.Attribute
	// below are the inputs of the SELECT that made node, nearest first, which ORDER BY reaches.
	below [][]*plan.Attribute
	// grouping is set if that SELECT aggregates.
	grouping *grouping
	// closed means that ORDER BY can no longer reach the aggregates. In Spark it cannot past a
	// window function, or past a HAVING that computes something of its own.
	closed bool
}

func (r rel) columns() []*plan.Attribute { return r.node.Output() }

// withNode returns r with n, which keeps r's columns, in the place of its node.
func (r rel) withNode(n plan.Node) rel {
	r.node = n
	return r
}

// withHiddenFor returns r's node with the hidden columns that exprs refer to in its output.
func (r rel) withHiddenFor(exprs ...plan.Expr) plan.Node {
	if len(r.hidden) == 0 {
		return r.node
	}
	used := plan.SetOf(plan.References(exprs...))
	wanted := slice.Keep(r.hidden, func(c *plan.Attribute) bool { return used[c.ID] })
	return expose(r.node, plan.Exprs(wanted))
}

func (a analyzer) relation(n plan.Node) rel {
	a.countOperator(n)
	a.checkTrailingComma(n)
	switch n := n.(type) {
	case *resolvedInput:
		return n.rel
	case *plan.DataFrame:
		return a.dataFrame(n)
	case *plan.UnresolvedWrite:
		return a.write(n)
	case *plan.UnresolvedWith:
		return a.with(n)
	case *plan.WithWindowDefinition:
		windows := maps.Clone(n.Windows)
		for name, spec := range a.windows {
			if windows[name] == nil {
				windows[name] = spec
			}
		}
		a.windows = windows
		return a.relation(n.Child)
	case *plan.PipeOperator:
		a = a.enterPipe(n)
	case *plan.UnresolvedHaving:
		aggregate := n.Child.(*plan.Aggregate)
		input := a.relation(aggregate.Child)
		began := a.startStep()
		resolved := a.aggregate(aggregate, n.Cond, input)
		a.recordStep(began, n, resolved, input)
		return resolved
	case *plan.UnresolvedJoin:
		if n.Lateral {
			return a.lateralJoin(n)
		}
	}
	inputs := slice.Map(n.Children(), a.relation)
	a.poll()
	began := a.startStep()
	resolved := a.operator(n, inputs)
	a.recordStep(began, n, resolved, inputs...)
	return resolved
}

func (a analyzer) operator(n plan.Node, inputs []rel) rel {
	switch n := n.(type) {
	case *plan.UnresolvedRelation:
		return a.table(n)
	case *plan.UnresolvedInlineTable:
		return rel{node: a.inlineTable(n)}
	case *plan.UnresolvedTableFunction:
		return a.tableFunction(n)
	case *plan.UnresolvedRowChange:
		return a.rowChange(n, inputs)
	case *plan.Macro:
		return a.macro(n, inputs)
	case *plan.Join:
		return a.join(n, inputs[0], inputs[1])
	case *plan.UnresolvedJoin:
		return a.usingJoin(n, inputs[0], inputs[1])
	case *plan.Union, *plan.Intersect, *plan.Except:
		return rel{node: a.setOperation(n, slice.Map(inputs, func(r rel) plan.Node { return r.node }))}
	}
	if len(inputs) == 0 { // rows that came with the plan, which may stand in it twice
		return rel{node: plan.Renumber(n, a.c.IDs.Next)}
	}
	return a.clause(n, inputs[0])
}

func (a analyzer) clause(n plan.Node, input rel) rel {
	switch n := n.(type) {
	case *plan.Project:
		return a.selection(n, input)
	case *plan.Aggregate:
		return a.aggregate(n, nil, input)
	case *plan.Filter:
		return a.where(n, input)
	case *plan.UnresolvedQualify:
		return a.qualify(n, input)
	case *plan.Sort, *plan.RepartitionByExpression:
		return a.arrange(n, input)
	case *plan.GlobalLimit, *plan.LocalLimit, *plan.Offset:
		count := a.over(input).rowCount(n.Exprs()[0])
		return input.withNode(n.WithExprs([]plan.Expr{count}).WithChildren([]plan.Node{input.node}))
	case *plan.StreamKeyword:
		return input
	case *plan.EventTimeWatermark:
		return a.watermark(n, input)
	case *plan.LimitAll:
		return input.withNode(unlimited(input.node))
	case *plan.Distinct:
		checkComparableRows(n, input.columns())
		return rel{node: &plan.Distinct{Origin: n.Origin, Child: input.node}}
	case *plan.SubqueryAlias:
		return a.alias(n, input)
	case *plan.Sample:
		return input.withNode(sample(*n, input.node))
	case *plan.UnresolvedHint:
		return input.withNode(a.hint(n, input.node))
	case *plan.LateralView:
		return a.lateralView(n, input)
	case *plan.Pivot:
		return rel{node: a.pivot(n, input)}
	case *plan.Unpivot:
		return rel{node: a.unpivot(n, input)}
	case *plan.PipeOperator:
		checkPipeAggregates(n, input.node)
		return rel{node: input.node, hidden: input.hidden}
	default:
		panic(failure{sqlerr.Internal(fmt.Sprintf("%T is not part of a query", n))})
	}
}

func (a analyzer) where(n *plan.Filter, input rel) rel {
	if isFrame(n.Child) {
		return a.frameFilter(n, input)
	}
	cond := a.over(input).expr(n.Cond)
	checkRowCondition(cond)
	cond = a.condition(scalarOnly(cond, "WHERE"), "DATATYPE_MISMATCH.FILTER_NOT_BOOLEAN")
	filter := &plan.Filter{Origin: n.Origin, Cond: cond, Child: input.withHiddenFor(cond)}
	return input.withNode(keepOnly(filter, input.columns()))
}

func checkRowCondition(cond plan.Expr) {
	if call, ok := tree.Find[*plan.AggCall](cond); ok {
		err := sqlerr.New("INVALID_WHERE_CONDITION",
			"WHERE looks at one row at a time, so it cannot use %s.", plan.AsWritten(call))
		check(call, err.WithHint("Move the condition to HAVING."))
	}
}

func sample(n plan.Sample, child plan.Node) plan.Node {
	n.Child = child
	if !n.Seeded {
		n.Seed = rand.Int64N(1000)
	}
	return &n
}

// renamed gives child's columns new names, if there are any.
func (a analyzer) renamed(at placed, child plan.Node, names []string) plan.Node {
	if len(names) == 0 {
		return child
	}
	columns := child.Output()
	if len(names) != len(columns) {
		class := "ASSIGNMENT_ARITY_MISMATCH"
		if alias, ok := at.(*plan.SubqueryAlias); ok && isTableFunction(alias.Child) {
			class = "NUM_TABLE_VALUE_ALIASES_MISMATCH"
		}
		reject(at, class, "There are %d name(s) for %d column(s).", len(names), len(columns))
	}
	list := make([]plan.Expr, len(names))
	for i, column := range columns {
		list[i] = a.c.IDs.Alias(column, names[i])
	}
	return &plan.Project{Origin: originOf(at), List: list, Child: child}
}

// providing returns n with every column that exprs refer to in its output.
func providing(n plan.Node, exprs ...plan.Expr) plan.Node {
	return expose(n, plan.Exprs(plan.References(exprs...)))
}

// expose returns n with the wanted columns in its output. Each is a column from further down,
// or an Alias for the nearest Aggregate to compute.
func expose(n plan.Node, wanted []plan.Expr) plan.Node {
	if len(wanted) == 0 {
		return n
	}
	present := plan.SetOf(n.Output())
	missing := slice.Keep(wanted, func(e plan.Expr) bool { return !present[plan.ToAttribute(e).ID] })
	if len(missing) == 0 {
		return n
	}
	switch n := n.(type) {
	case *plan.Project:
		list := slices.Concat(n.List, plan.Exprs(plan.ToAttributes(missing)))
		return &plan.Project{Origin: n.Origin, List: list, Child: expose(n.Child, missing)}
	case *plan.Aggregate:
		return &plan.Aggregate{
			Origin:  n.Origin,
			Groups:  n.Groups,
			Outputs: slices.Concat(n.Outputs, missing),
			Child:   providing(n.Child, missing...),
		}
	case *plan.Join:
		exposeOwn := func(side plan.Node) plan.Node { return expose(side, foundIn(side, missing)) }
		return tree.MapChildren[plan.Node](n, exposeOwn)
	default:
		return tree.MapChildren(n, func(child plan.Node) plan.Node { return expose(child, missing) })
	}
}

// foundIn returns those of columns that some operator of n gives.
func foundIn(n plan.Node, columns []plan.Expr) []plan.Expr {
	return slice.Keep(columns, func(column plan.Expr) bool {
		id := plan.ToAttribute(column).ID
		return tree.Any(n, func(n plan.Node) bool { return plan.IndexOf(n.Output(), id) >= 0 })
	})
}

// keepOnly drops what was exposed in n beyond the given columns.
func keepOnly(n plan.Node, columns []*plan.Attribute) plan.Node {
	if len(n.Output()) == len(columns) {
		return n
	}
	return &plan.Project{Origin: originOf(n), List: plan.Exprs(columns), Child: n}
}
