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
	lower []plan.Expr
	added []plan.Expr // the aliases made here
}

// column returns the lower operator's column for e, adding one if there is none.
func (x *extraction) column(e plan.Expr) plan.Expr {
	if column, ok := e.(*plan.Attribute); ok {
		if plan.IndexOf(plan.ToAttributes(x.lower), column.ID) < 0 {
			x.lower = append(x.lower, e)
		}
		return e
	}
	if i := plan.Index(x.added, e); i >= 0 && plan.Deterministic(e) {
		return plan.ToAttribute(x.added[i])
	}
	alias := x.ids.Alias(e, fmt.Sprint("_w", len(x.added)))
	x.lower, x.added = append(x.lower, alias), append(x.added, alias)
	return alias.Attribute()
}

// split divides a list between a lower operator and those above it. The lower one computes the items
// that need nothing above, and of the others their columns, aggregates and grouping keys, and
// the operands of their window functions.
func (a analyzer) split(list, keys []plan.Expr) (lower, upper []plan.Expr) {
	x := &extraction{ids: a.c.IDs}
	upper = slices.Clone(list)
	for i, item := range list {
		if !needsUpper(item) {
			x.lower, upper[i] = append(x.lower, item), plan.ToAttribute(item)
		}
	}
	for i, item := range list {
		if needsUpper(item) {
			a.poll()
			upper[i] = tree.MapChildren(item, func(e plan.Expr) plan.Expr { return x.extract(e, keys) })
		}
	}
	return x.lower, upper
}

func needsUpper(e plan.Expr) bool {
	return tree.Has[*plan.WindowCall](e) || tree.Has[*lateralRef](e) || tree.Has[*generation](e)
}

func (x *extraction) extract(e plan.Expr, keys []plan.Expr) plan.Expr {
	switch e := e.(type) {
	case *plan.Attribute, *plan.AggCall:
		return x.column(e)
	case *plan.WindowCall:
		ordering := slices.Concat(e.Spec.Partition, plan.Exprs(e.Spec.Order))
		return tree.MapChildren[plan.Expr](e, func(operand plan.Expr) plan.Expr {
			if plan.Foldable(operand) && !slices.Contains(ordering, operand) {
				return operand // an argument or a bound that may have to stay constant
			}
			return x.operand(operand, keys)
		})
	}
	if plan.Index(keys, e) >= 0 {
		return x.column(e)
	}
	return tree.MapChildren(e, func(e plan.Expr) plan.Expr { return x.extract(e, keys) })
}

func (x *extraction) operand(e plan.Expr, keys []plan.Expr) plan.Expr {
	if _, isOrder := e.(*plan.SortOrder); isOrder {
		return tree.MapChildren(e, func(e plan.Expr) plan.Expr { return x.operand(e, keys) })
	}
	if plan.Foldable(e) || needsUpper(e) {
		return x.extract(e, keys)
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
	count := 0
	add := func(alias *plan.Alias) plan.Expr {
		a.poll()
		spec := alias.Child.(*plan.WindowCall).Spec
		// A call that uses another's result must come after it.
		i := slices.IndexFunc(windows, func(w *plan.Window) bool { return sameOrdering(w.Spec(), spec) })
		if i < 0 || !plan.SetOf(child.Output()).Covers(alias) {
			i = len(windows)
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

func sameOrdering(x, y plan.WindowSpec) bool {
	return slices.EqualFunc(x.Partition, y.Partition, plan.Equal) &&
		slices.EqualFunc(plan.Exprs(x.Order), plan.Exprs(y.Order), plan.Equal)
}
