package analyzer

import (
	"slices"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/sqlerr"
)

func (a analyzer) join(n *plan.Join, left, right rel) rel {
	cond := a.joinCondition(n.Cond, left, right)
	join := &plan.Join{
		Origin: n.Origin,
		Kind:   n.Kind,
		Left:   left.withHiddenFor(plan.Conjuncts(cond)...),
		Right:  right.withHiddenFor(plan.Conjuncts(cond)...),
		Cond:   cond,
	}
	r := rel{node: join, hidden: n.Kind.Output(left.hidden, right.hidden, nil)}
	if join.Left == left.node && join.Right == right.node {
		return r
	}
	return r.withNode(keepOnly(join, n.Kind.Output(left.columns(), right.columns(), nil)))
}

func (a analyzer) joinCondition(written plan.Expr, left, right rel) plan.Expr {
	if written == nil {
		return nil
	}
	cond := a.condition(a.over(left, right).scalar(written, "a join's condition"), "JOIN_CONDITION_IS_NOT_BOOLEAN_TYPE")
	if !plan.Deterministic(cond) {
		reject(cond, "INVALID_NON_DETERMINISTIC_EXPRESSIONS", "A join's condition cannot be random.")
	}
	return cond
}

// usingJoin resolves NATURAL and USING: each pair of keys becomes one column, and these come first.
func (a analyzer) usingJoin(n *plan.UnresolvedJoin, left, right rel) rel {
	names := n.Using
	if n.Natural {
		names = a.commonNames(left.columns(), right.columns())
	}
	var terms []plan.Expr
	leftKeys, rightKeys := a.usingKeys(n, names, left, "left"), a.usingKeys(n, names, right, "right")
	for i := range names {
		terms = append(terms, a.over().builtin(n, "=", leftKeys[i], rightKeys[i]))
	}
	join := &plan.Join{Origin: n.Origin, Kind: n.Kind, Left: left.node, Right: right.node, Cond: plan.AllOf(terms...)}
	keys := n.Kind.Output(leftKeys, rightKeys, nil)
	list := plan.Exprs(keys[:len(names)])
	hidden := keys[len(names):]
	switch n.Kind {
	case plan.RightOuter:
		list = plan.Exprs(hidden)
		hidden = keys[:len(names)]
	case plan.FullOuter:
		for i := range names {
			list[i] = a.c.IDs.Alias(a.over().builtin(n, "coalesce", keys[i], hidden[i]), keys[i].Name)
		}
		hidden = keys
	}
	merged := plan.SetOf(keys)
	for _, column := range join.Output() {
		if !merged[column.ID] {
			list = append(list, column)
		}
	}
	hidden = slices.Concat(hidden, withoutMetadata(n.Kind.Output(left.hidden, right.hidden, nil)))
	return rel{node: &plan.Project{Origin: n.Origin, List: list, Child: join}, hidden: hidden}
}

func (a analyzer) commonNames(left, right []*plan.Attribute) (names []string) {
	for _, column := range left {
		same := func(name string) bool { return a.same(name, column.Name) }
		if slices.ContainsFunc(columnNames(right), same) && !slices.ContainsFunc(names, same) {
			names = append(names, column.Name)
		}
	}
	return names
}

func columnNames(columns []*plan.Attribute) []string {
	return slice.Map(columns, func(c *plan.Attribute) string { return c.Name })
}

func (a analyzer) usingKeys(at placed, names []string, r rel, side string) []*plan.Attribute {
	columns := r.columns()
	return slice.Map(names, func(name string) *plan.Attribute {
		i := slices.IndexFunc(columns, func(c *plan.Attribute) bool { return a.same(c.Name, name) })
		if i < 0 {
			err := sqlerr.New("UNRESOLVED_USING_COLUMN_FOR_JOIN",
				"The %s side of the join has no column `%s`.", side, name)
			check(at, err.Suggesting(name, columnNames(columns)))
		}
		return columns[i]
	})
}

func (a analyzer) lateralJoin(n *plan.UnresolvedJoin) rel {
	left := a.relation(n.Left)
	began := a.startStep()
	right := a.over(left).correlated(&plan.Subquery{Origin: originOf(n.Right), Kind: plan.Lateral, Plan: n.Right})
	cond := a.lateralCondition(n.Cond, left, rel{node: right.Plan})
	join := &plan.LateralJoin{Origin: n.Origin, Kind: n.Kind, Right: right, Cond: cond}
	join.Left = left.withHiddenFor(join.Exprs()...)
	resolved := rel{node: keepOnly(join, n.Kind.Output(left.columns(), right.Plan.Output(), nil)), hidden: left.hidden}
	a.recordStep(began, n, resolved, left, rel{node: right.Plan})
	return resolved
}
