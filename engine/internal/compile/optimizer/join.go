package optimizer

import (
	"slices"

	"matchbook/engine/internal/compile/optimizer/build"
	"matchbook/engine/internal/compile/optimizer/simplify"
	"matchbook/engine/internal/compile/optimizer/unnest"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/tree"
	"matchbook/engine/internal/compile/rule"
	"matchbook/engine/internal/data/slice"
)

var eliminateOuterJoin = rule.Down("EliminateOuterJoin",
	"Narrows an outer join whose padded rows a filter above would drop anyway.",
	func(_ *rule.Ctx, f *plan.Filter) plan.Node {
		join, ok := f.Child.(*plan.Join)
		if !ok || join.Kind != plan.LeftOuter && !padsLeft(join.Kind) {
			return f
		}

		keepsLeft := join.Kind != plan.RightOuter && !rejectsNulls(f.Cond, plan.SetOf(join.Right.Output()))
		keepsRight := join.Kind != plan.LeftOuter && !rejectsNulls(f.Cond, plan.SetOf(join.Left.Output()))
		kind := plan.Inner
		switch {
		case keepsLeft && keepsRight:
			kind = plan.FullOuter
		case keepsLeft:
			kind = plan.LeftOuter
		case keepsRight:
			kind = plan.RightOuter
		}
		if kind == join.Kind {
			return f
		}
		return build.Over(f, plan.Edit(join, func(j *plan.Join) { j.Kind = kind }))
	})

// rejectsNulls reports whether condition cannot be true when all the given columns are NULL.
func rejectsNulls(condition plan.Expr, columns plan.Set) bool {
	switch e := condition.(type) {
	case *plan.And:
		return rejectsNulls(e.Left, columns) || rejectsNulls(e.Right, columns)
	case *plan.Or:
		return rejectsNulls(e.Left, columns) && rejectsNulls(e.Right, columns)
	case *plan.IsNull:
		return e.Negated && turnsNull(e.Child, columns)
	default:
		return turnsNull(e, columns)
	}
}

func turnsNull(e plan.Expr, columns plan.Set) bool {
	switch e := e.(type) {
	case *plan.Attribute:
		return columns[e.ID]
	case *plan.In:
		return len(e.List) > 0 && turnsNull(e.Value, columns)
	default:
		isNull := func(operand plan.Expr) bool { return turnsNull(operand, columns) }
		return simplify.Strict(e) && slices.ContainsFunc(e.Children(), isNull)
	}
}

var reorderJoin = rule.Rule{
	Name:  "ReorderJoin",
	Doc:   "Joins next a table that has a condition with those already joined, which avoids cartesian products.",
	Apply: reorderChains,
}

// reorderChains looks at each run of inner joins once, from its top.
func reorderChains(c *rule.Ctx, n plan.Node) plan.Node {
	c.Poll()
	reorder := func(n plan.Node) plan.Node { return reorderChains(c, n) }
	if !isReorderable(n) {
		return tree.MapChildren(n, reorder)
	}

	var chain innerChain
	top := chain.collect(n, reorder)
	if len(chain.inputs) < 3 {
		return top
	}
	order, conditions := chain.connectedOrder()
	if slices.IsSorted(order) {
		return top
	}

	joined := chain.inputs[0]
	for _, next := range order[1:] {
		joined = &plan.Join{
			Origin: plan.Origin{At: n.Span()},
			Kind:   plan.Inner,
			Left:   joined,
			Right:  chain.inputs[next],
			Cond:   plan.AllOf(conditions[next]...),
		}
	}
	return build.Select(joined, top.Output())
}

func isReorderable(n plan.Node) bool {
	join, ok := n.(*plan.Join)
	return ok && isInner(join.Kind) && !isHinted(join) && plan.Deterministic(join.Cond) && !unnest.NeedsJoin(join.Cond)
}

// innerChain is the inputs and the conditions of a left-deep run of inner joins.
type innerChain struct {
	inputs []plan.Node
	terms  []plan.Expr
}

// collect adds the run that ends in n, and returns n with rewrite applied to each input.
func (chain *innerChain) collect(n plan.Node, rewrite func(plan.Node) plan.Node) plan.Node {
	if !isReorderable(belowSelections(n)) {
		chain.inputs = append(chain.inputs, rewrite(n))
		return chain.inputs[0]
	}
	join, ok := n.(*plan.Join)
	if !ok {
		return build.Over(n, chain.collect(n.Children()[0], rewrite))
	}

	left := chain.collect(join.Left, rewrite)
	right := rewrite(join.Right)
	chain.inputs = append(chain.inputs, right)
	chain.terms = append(chain.terms, plan.Conjuncts(join.Cond)...)
	if left == join.Left && right == join.Right {
		return join
	}
	return join.WithChildren([]plan.Node{left, right})
}

// belowSelections skips the projections that only choose columns.
func belowSelections(n plan.Node) plan.Node {
	if p, ok := n.(*plan.Project); ok && slice.All(p.List, build.Is[*plan.Attribute]) {
		return belowSelections(p.Child)
	}
	return n
}

// connectedOrder returns the positions of the inputs in the order in which to join them: next comes the first that
// a term connects with those before. It also returns, for each input, the terms that can be tested once it is joined.
func (chain *innerChain) connectedOrder() (order []int, conditions [][]plan.Expr) {
	missing, readers := chain.termsAndInputs()
	isJoined := make([]bool, len(chain.inputs))
	isConnected := make([]bool, len(chain.inputs))
	lastInput := make([]int, len(chain.terms))
	for range chain.inputs {
		next := slices.Index(isConnected, true)
		if next < 0 {
			next = slices.Index(isJoined, false)
		}
		order = append(order, next)
		isJoined[next], isConnected[next] = true, false
		for _, term := range readers[next] {
			lastInput[term] = next
			missing[term] = slices.DeleteFunc(missing[term], func(input int) bool { return input == next })
			if len(missing[term]) == 1 {
				isConnected[missing[term][0]] = true
			}
		}
	}

	conditions = make([][]plan.Expr, len(chain.inputs))
	for term, input := range lastInput {
		if input == 0 { // the first input has no join of its own
			input = order[1]
		}
		conditions[input] = append(conditions[input], chain.terms[term])
	}
	return order, conditions
}

// termsAndInputs returns the inputs that each term reads, and the terms that read each input.
func (chain *innerChain) termsAndInputs() (inputs, terms [][]int) {
	owners := map[plan.ID]int{}
	for i, input := range chain.inputs {
		for _, a := range input.Output() {
			owners[a.ID] = i
		}
	}
	inputs, terms = make([][]int, len(chain.terms)), make([][]int, len(chain.inputs))
	for i, term := range chain.terms {
		for _, a := range plan.References(term) {
			if owner := owners[a.ID]; !slices.Contains(inputs[i], owner) {
				inputs[i] = append(inputs[i], owner)
				terms[owner] = append(terms[owner], i)
			}
		}
	}
	return inputs, terms
}
