package analyzer

import (
	"slices"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/tree"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/types"
)

// reaching returns the scope of a clause that sees a SELECT's columns and, behind them, its input.
func (a analyzer) reaching(r rel) scope {
	s := a.over(r)
	s.levels = append(s.levels, r.below...)
	s.fallsBack = true
	if g := r.grouping; g != nil && r.closed {
		isKey := func(c *plan.Attribute) bool { return g.keyIndex(c) >= 0 }
		s.levels = append(s.levels, slice.Keep(g.input.columns(), isKey))
	} else if g != nil {
		s.levels = append(s.levels, g.input.columns())
		s.hidden = g.input.hidden
	}
	return s
}

// arrange resolves ORDER BY, SORT BY and DISTRIBUTE BY.
func (a analyzer) arrange(n plan.Node, input rel) rel {
	s := a.reaching(input)
	keys := slice.Map(s.expandAll(n.Exprs()), func(written plan.Expr) plan.Expr {
		if order, ok := written.(*plan.SortOrder); ok {
			if ordinal, ok := order.Child.(*plan.Ordinal); ok {
				column := nth(ordinal, plan.Exprs(s.levels[0]), "ORDER_BY_POS_OUT_OF_RANGE")
				written = order.WithChildren([]plan.Expr{column})
			}
		}
		if isFrame(n.Children()[0]) {
			if key := s.selectedBeforeDistinct(written, input.node); key != nil {
				return key
			}
		}
		key := s.expr(written)
		if input.grouping != nil && !input.closed {
			return withoutWindows(key, "ORDER BY")
		}
		return scalarOnly(preferComputed(key, input.node), "ORDER BY")
	})
	keys, child := a.lift(input, keys...)
	return input.withNode(keepOnly(n.WithExprs(keys).WithChildren([]plan.Node{child}), input.columns()))
}

// expandAll turns ORDER BY ALL into a key for each column.
func (s scope) expandAll(keys []plan.Expr) []plan.Expr {
	order, ok := keys[0].(*plan.SortOrder)
	if !ok || len(keys) > 1 || !s.isAll([]plan.Expr{order.Child}) {
		return keys
	}
	orderBy := func(column *plan.Attribute) plan.Expr { return order.WithChildren([]plan.Expr{column}) }
	return slice.Map(s.levels[0], orderBy)
}

// preferComputed replaces a key that a Project already computes with its column.
func preferComputed(key plan.Expr, n plan.Node) plan.Expr {
	project, ok := n.(*plan.Project)
	if !ok || plan.SetOf(n.Output()).Covers(key) {
		return key
	}
	return tree.MapChildren(key, func(e plan.Expr) plan.Expr {
		if i := plan.Index(project.List, e); i >= 0 && plan.Deterministic(e) {
			return plan.ToAttribute(project.List[i])
		}
		return e
	})
}

// qualify filters on window functions. As in WHERE, an input column wins over an alias.
func (a analyzer) qualify(n *plan.UnresolvedQualify, input rel) rel {
	s := a.over(input)
	s.grouping = input.grouping
	if s.grouping == nil {
		s.levels = slices.Concat(input.below, s.levels)
	}
	cond := a.condition(s.expr(n.Cond), "DATATYPE_MISMATCH.FILTER_NOT_BOOLEAN")
	if call, ok := tree.Find[*plan.AggCall](cond); ok && input.grouping == nil {
		scalarOnly(call, "the QUALIFY of a query that does not aggregate")
	}
	conds, child := a.lift(input, cond)
	verdict := a.c.IDs.Alias(conds[0], "_qualifies")
	qualified := &plan.Filter{
		Origin: n.Origin,
		Cond:   verdict.Attribute(),
		Child:  a.windowed(n, append(plan.Exprs(child.Output()), verdict), child),
	}
	return input.withNode(keepOnly(qualified, input.columns()))
}

// rowCount resolves the number after LIMIT or OFFSET.
func (s scope) rowCount(written plan.Expr) plan.Expr {
	const class = "INVALID_LIMIT_LIKE_EXPRESSION."
	e := s.expr(written)
	if !plan.Foldable(e) {
		reject(e, class+"IS_UNFOLDABLE", "A number of rows must be a constant.")
	}
	if e.Type().Kind != types.IntKind {
		reject(e, class+"DATA_TYPE", "A number of rows must be an INT, not %s.", e.Type().SQL())
	}
	count, ok := s.constant(e).(int32)
	if !ok {
		reject(e, class+"IS_NULL", "A number of rows cannot be NULL.")
	}
	if count < 0 {
		reject(e, class+"IS_NEGATIVE", "A number of rows cannot be negative.")
	}
	return &plan.Literal{Origin: originOf(written), Value: count, T: types.Int}
}

// withFallback resolves a reference of ORDER BY. Where it makes no sense among the result's
// columns, because it is ambiguous there or names a field that is lacking, it means the input's.
func (s scope) withFallback(reference plan.Expr) plan.Expr {
	s.fallsBack = false
	var first error
	for ; len(s.levels) > 0; s.levels = s.levels[1:] {
		e, err := attempt(func() plan.Expr { return s.expr(reference) })
		if err == nil {
			return e
		}
		if first == nil {
			first = err
		}
	}
	panic(failure{first})
}
