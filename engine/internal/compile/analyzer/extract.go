package analyzer

import (
	"fmt"
	"slices"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/tree"
)

// extraction collects the columns that a lower operator must compute for the expressions above it.
type extraction struct {
	ids   *plan.IDs
	keys  *plan.ExprList // of the groups, if the lower operator aggregates
	lower []plan.Expr
	given plan.Set      // the columns of lower
	added plan.ExprList // the aliases made here
}

func (x *extraction) give(named plan.Expr) *plan.Attribute {
	column := plan.ToAttribute(named)
	x.lower = append(x.lower, named)
	x.given[column.ID] = true
	return column
}

// column returns the lower operator's column for e, adding one if there is none.
func (x *extraction) column(e plan.Expr) plan.Expr {
	if column, ok := e.(*plan.Attribute); ok {
		if !x.given[column.ID] {
			x.give(column)
		}
		return e
	}
	if i := x.added.Index(e); i >= 0 && plan.Deterministic(e) {
		return plan.ToAttribute(x.added.Exprs()[i])
	}
	alias := x.ids.Alias(e, fmt.Sprint("_w", len(x.added.Exprs())))
	x.added.Append(alias)
	return x.give(alias)
}

// split divides a list between a lower operator and those above it. The lower one computes the items
// that need nothing above, and of the others their columns, aggregates and grouping keys, and
// the operands of their window functions.
func (a analyzer) split(list, keys []plan.Expr) (lower, upper []plan.Expr) {
	x := &extraction{ids: a.c.IDs, keys: plan.ListOf(keys), given: plan.Set{}}
	upper = slices.Clone(list)
	for i, item := range list {
		if !needsUpper(item) {
			upper[i] = x.give(item)
		}
	}
	for i, item := range list {
		if needsUpper(item) {
			a.poll()
			upper[i] = tree.MapChildren(item, x.extract)
		}
	}
	return x.lower, upper
}

func needsUpper(e plan.Expr) bool {
	return tree.Has[*plan.WindowCall](e) || tree.Has[*lateralRef](e) || tree.Has[*generation](e)
}

func (x *extraction) extract(e plan.Expr) plan.Expr {
	switch e := e.(type) {
	case *plan.Attribute, *plan.AggCall:
		return x.column(e)
	case *plan.WindowCall:
		ordering := slices.Concat(e.Spec.Partition, plan.Exprs(e.Spec.Order))
		return tree.MapChildren[plan.Expr](e, func(operand plan.Expr) plan.Expr {
			if plan.Foldable(operand) && !slices.Contains(ordering, operand) {
				return operand // an argument or a bound that may have to stay constant
			}
			return x.operand(operand)
		})
	}
	if x.keys.Contains(e) {
		return x.column(e)
	}
	return tree.MapChildren(e, x.extract)
}

func (x *extraction) operand(e plan.Expr) plan.Expr {
	if _, isOrder := e.(*plan.SortOrder); isOrder {
		return tree.MapChildren(e, x.operand)
	}
	if plan.Foldable(e) || needsUpper(e) {
		return x.extract(e)
	}
	return x.column(e)
}

// windowed projects a list, with a Window below for each partitioning and order that it uses.
func (a analyzer) windowed(at placed, list []plan.Expr, child plan.Node) plan.Node {
	if !anyHas[*plan.WindowCall](list) {
		return &plan.Project{Origin: originOf(at), List: list, Child: child}
	}
	lower, upper := a.split(list, nil)
	return a.aboveWindows(at, upper, &plan.Project{Origin: originOf(at), List: lower, Child: child})
}

// aboveWindows computes a list whose window functions find their operands in child.
func (a analyzer) aboveWindows(at placed, list []plan.Expr, child plan.Node) plan.Node {
	var computed []plan.Expr
	var windows []*plan.Window
	var orderings plan.ExprList // of each window
	operands := plan.SetOf(child.Output())
	count := 0
	add := func(alias *plan.Alias) plan.Expr {
		a.poll()
		ordering := orderingOf(alias.Child.(*plan.WindowCall).Spec)
		// A call that uses another's result must come after it.
		i := orderings.Index(ordering)
		if i < 0 || !operands.Covers(alias) {
			i = orderings.Append(ordering)
			windows = append(windows, &plan.Window{Origin: alias.Origin})
		}
		windows[i].Calls = append(windows[i].Calls, alias)
		return alias.Attribute()
	}
	inner := func(e plan.Expr) plan.Expr {
		return tree.Up(e, func(e plan.Expr) plan.Expr {
			if _, ok := e.(*plan.WindowCall); !ok {
				return e
			}
			count++
			return add(a.c.IDs.Alias(e, fmt.Sprint("_we", count-1)))
		})
	}
	for _, item := range list {
		alias, ok := item.(*plan.Alias)
		if !ok {
			continue
		}
		if call, whole := alias.Child.(*plan.WindowCall); whole {
			outermost := alias.WithChildren([]plan.Expr{tree.MapChildren[plan.Expr](call, inner)})
			computed = append(computed, add(outermost.(*plan.Alias)))
		} else {
			computed = append(computed, inner(alias))
		}
	}
	for _, w := range windows {
		w.Child, child = child, w
	}
	child = &plan.Project{Origin: originOf(at), List: append(plan.Exprs(child.Output()), computed...), Child: child}
	return &plan.Project{Origin: originOf(at), List: plan.Exprs(plan.ToAttributes(list)), Child: child}
}

// orderingOf returns an expression, never evaluated, that is Equal for windows with one partitioning and order.
func orderingOf(spec plan.WindowSpec) plan.Expr {
	return &plan.Coalesce{Args: slices.Concat(spec.Partition, plan.Exprs(spec.Order))}
}
