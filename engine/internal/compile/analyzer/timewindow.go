package analyzer

import (
	"slices"
	"strings"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/tree"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/types"
)

// timeWindows computes the call of window or session_window in a SELECT's outputs and groups, if
// there is one, as a further column of its input. It returns the two lists with that column in the call's place.
func (a analyzer) timeWindows(outputs, groups []plan.Expr, input rel) (_, _ []plan.Expr, _ rel) {
	call := soleTimeWindow(slices.Concat(outputs, groups))
	if call == nil {
		return outputs, groups, input
	}
	s := a.over(input)
	name := strings.ToLower(call.Name[0])
	w := &widening{scope: s, at: call, node: input.node}
	var window *plan.Attribute
	if args := s.exprs(call.Args); name == "window" {
		window = w.fixedWindow(args)
	} else {
		window = w.session(args, sessionKeys(s, outputs, groups))
	}
	replace := func(e plan.Expr) plan.Expr {
		return tree.Replace(e, func(e plan.Expr) (plan.Expr, bool) { return window, isTimeWindow(e) })
	}
	var listed []plan.Expr
	for _, output := range outputs {
		if star, ok := output.(*plan.Star); ok {
			listed = append(listed, s.star(star)...)
		} else {
			listed = append(listed, replace(output))
		}
	}
	columns := slice.Keep(input.columns(), func(c *plan.Attribute) bool { return !a.same(c.Name, name) })
	widened := rel{node: keepOnly(w.node, append(columns, window)), hidden: input.hidden}
	return listed, slice.Map(groups, replace), widened
}

func isTimeWindow(e plan.Expr) bool {
	call, ok := e.(*plan.UnresolvedCall)
	names := []string{"window", "session_window"}
	return ok && call.Given == nil && slices.Contains(names, strings.ToLower(dotted(call.Name)))
}

func soleTimeWindow(exprs []plan.Expr) (sole *plan.UnresolvedCall) {
	for _, e := range exprs {
		tree.Walk(e, func(e plan.Expr) bool {
			if !isTimeWindow(e) {
				return true
			}
			if sole != nil && !strings.EqualFold(plan.SQL(sole), plan.SQL(e)) {
				reject(e, "_LEGACY_ERROR_TEMP_1039", "A SELECT can have only one window of time.")
			}
			sole = e.(*plan.UnresolvedCall)
			return false
		})
	}
	return sole
}

// sessionKeys returns the other keys of GROUP BY, each combination of which has sessions of its own.
// It is nil unless the groups are sessions.
func sessionKeys(s scope, outputs, groups []plan.Expr) []plan.Expr {
	keys, grouped := []plan.Expr{}, false
	for _, key := range groups {
		if ordinal, ok := key.(*plan.Ordinal); ok {
			key = plan.Unalias(nth(ordinal, outputs, "GROUP_BY_POS_OUT_OF_RANGE"))
		}
		if isTimeWindow(key) {
			grouped = true
		} else {
			keys = append(keys, s.expr(key))
		}
	}
	if !grouped {
		return nil
	}
	return keys
}

// widening adds columns to a node one at a time.
type widening struct {
	scope
	at   placed
	node plan.Node
}

func (w *widening) add(name string, e plan.Expr) *plan.Attribute {
	alias := w.c.IDs.Alias(e, name)
	w.node = w.project(w.at, append(plan.Exprs(w.node.Output()), alias), w.node)
	return alias.Attribute()
}

func (w *widening) keep(condition plan.Expr) {
	w.node = &plan.Filter{Origin: originOf(w.at), Cond: condition, Child: w.node}
}

func (w *widening) apply(name string, args ...plan.Expr) plan.Expr {
	return w.builtin(w.at, name, args...)
}

func (w *widening) fixedWindow(args []plan.Expr) *plan.Attribute {
	windows := w.apply("time windows", args...)
	w.keep(w.apply("isnotnull", args[0]))
	if windows.Type().Kind != types.ArrayKind {
		return w.add("window", windows)
	}
	g := w.generation(w.apply("explode", windows), []string{"window"})
	w.node = g.over(w.node)
	return g.columns[0]
}

// session gives each row the span from its time to a gap later, and merges the spans that touch.
func (w *widening) session(args, keys []plan.Expr) *plan.Attribute {
	span := w.add("span", w.apply("session span", args...))
	start := w.add("start", w.apply("[]", span, fn.Text("start")))
	end := w.add("end", w.apply("[]", span, fn.Text("end")))
	w.keep(w.apply("<", start, end))
	if keys != nil {
		keys = slice.Map(keys, func(key plan.Expr) plan.Expr { return w.add("key", key) })
		inOrder := plan.WindowSpec{Partition: keys, Order: []*plan.SortOrder{plan.Ascending(start)}}
		earlier := inOrder
		earlier.Frame = &plan.Frame{Rows: true, Upper: plan.Bound{Kind: plan.Preceding, Offset: fn.Int(1)}}
		reached := w.latest(end, earlier)
		start = w.latest(w.add("opening", w.apply("if", w.apply("<=", start, reached), fn.Null(), start)), inOrder)
		end = w.latest(end, plan.WindowSpec{Partition: append(slices.Clip(keys), start)})
	}
	return w.add("session_window", w.apply("named_struct", fn.Text("start"), start, fn.Text("end"), end))
}

func (w *widening) latest(times *plan.Attribute, over plan.WindowSpec) *plan.Attribute {
	call := plan.Builtin(originOf(w.at), "max", times)
	call.Over = &over
	return w.add("latest", w.expr(call))
}
