package optimizer

import (
	"slices"

	"matchbook/engine/internal/compile/optimizer/build"
	"matchbook/engine/internal/compile/optimizer/simplify"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/estimate"
	"matchbook/engine/internal/compile/plan/tree"
	"matchbook/engine/internal/compile/rule"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/run/function/aggregate"
)

// staging is an Aggregate whose calls can be computed in stages, through columns of states.
type staging struct {
	c      *rule.Ctx
	whole  *plan.Aggregate
	calls  []plan.Expr
	splits []aggregate.Split
}

func stagingOf(c *rule.Ctx, n *plan.Aggregate) (staging, bool) {
	s := staging{c: c, whole: n, calls: plan.Exprs(plan.AggregateCalls(n.Outputs))}
	for _, call := range plan.As[*plan.AggCall](s.calls) {
		split, ok := aggregate.SplitOf(call)
		if !ok {
			return s, false
		}
		s.splits = append(s.splits, split)
	}
	return s, plan.Deterministic(n.Exprs()...)
}

// group returns keys and then a column for each of the aggregates. With no key it still gives no row for no input.
func (s staging) group(input plan.Node, keys []*plan.Attribute, state func(i int) plan.Expr) *plan.Aggregate {
	n := &plan.Aggregate{Origin: s.whole.Origin, Groups: plan.Exprs(keys), Outputs: plan.Exprs(keys), Child: input}
	if len(keys) == 0 {
		n.Groups = []plan.Expr{build.Int(0)}
	}
	for i := range s.calls {
		n.Outputs = append(n.Outputs, s.c.IDs.Alias(state(i), "state"))
	}
	return n
}

// partial folds input by keys. Its calls are the staging's, in the columns of input.
func (s staging) partial(input plan.Node, keys []*plan.Attribute, calls []plan.Expr) *plan.Aggregate {
	return s.group(input, keys, func(i int) plan.Expr { return s.splits[i].Partial(calls[i].(*plan.AggCall)) })
}

// outputs returns the columns of the whole, with each call finished from its state.
func (s staging) outputs(state func(i int) plan.Expr) []plan.Expr {
	calls := plan.ListOf(s.calls)
	return slice.Map(s.whole.Outputs, func(output plan.Expr) plan.Expr {
		return tree.Replace(output, func(e plan.Expr) (plan.Expr, bool) {
			if !build.Is[*plan.AggCall](e) {
				return nil, false
			}
			i := calls.Index(e)
			return s.splits[i].Finish(state(i)), true
		})
	})
}

// groupsExactly reports whether grouping by a column loses nothing of its values.
func groupsExactly(a *plan.Attribute) bool { return a.T.Orderable() && simplify.Interchangeable(a.T) }

// An early aggregate must save this share of the work, and take in this many rows, since estimates of groups are rough.
const (
	earlySaving = 0.25
	earlyRows   = 50_000
)

var pushPartialAggregateThroughJoin = costBased("PushPartialAggregateThroughJoin",
	"Folds the rows of a large table by its join keys first, so that the joins and the final grouping see far fewer.",
	func(c *rule.Ctx, estimator *estimate.Estimator, root plan.Node) plan.Node {
		return tree.Up(root, func(n plan.Node) plan.Node {
			if whole, ok := n.(*plan.Aggregate); ok && len(whole.Groups) > 0 && readsJoin(whole.Child) {
				if s, ok := stagingOf(c, whole); ok && !plan.CanFail(s.calls...) {
					return s.cheapest(estimator)
				}
			}
			return n
		})
	})

func readsJoin(n plan.Node) bool {
	if p, ok := n.(*plan.Project); ok {
		return readsJoin(p.Child)
	}
	_, ok := n.(*plan.Join)
	return ok
}

// early is an operator whose rows stand for groups of the original's, with a state for each call.
type early struct {
	plan.Node
	states []*plan.Attribute
	saving float64 // of work, in it and below it
}

func (s staging) cheapest(estimator *estimate.Estimator) plan.Node {
	var best plan.Node = s.whole
	work := groupingWork(estimator, s.whole)
	bestSaving := earlySaving * work
	alternatives := placer{s, estimator}.below(s.whole.Child, plan.References(s.whole.Groups...), s.calls, false)
	for _, e := range alternatives {
		final := plan.Edit(s.whole, func(n *plan.Aggregate) {
			n.Child = e.Node
			n.Outputs = s.outputs(func(i int) plan.Expr { return s.splits[i].Merge(e.states[i]) })
		})
		if saving := e.saving + work - groupingWork(estimator, final); saving > bestSaving {
			best, bestSaving = final, saving
		}
	}
	return best
}

// groupingWork is in units of looking up one row in a join.
func groupingWork(estimator *estimate.Estimator, n *plan.Aggregate) float64 {
	const perKeyByte, perCall, perMiss, perGroup, cachedGroups = 1.0 / 12, 0.3, 1, 4, 20_000
	groups := estimator.Rows(n)
	keyBytes := estimate.Width(plan.References(n.Groups...))
	perRow := perKeyByte*keyBytes + perCall*float64(len(plan.AggregateCalls(n.Outputs)))
	if groups > cachedGroups {
		perRow += perMiss
	}
	return perRow*estimator.Rows(n.Child) + perGroup*groups
}

// placer finds the places where the calls could be folded early.
type placer struct {
	staging
	estimator *estimate.Estimator
}

// below returns the alternatives to n. Besides the states they give the kept columns, which the operators above read.
func (p placer) below(n plan.Node, kept []*plan.Attribute, calls []plan.Expr, isUnderJoin bool) (found []early) {
	if isUnderJoin && len(kept) > 0 && slice.All(kept, groupsExactly) && p.estimator.Rows(n) >= earlyRows {
		partial := p.partial(n, kept, calls)
		partial.Early = true
		found = append(found, early{partial, partial.Output()[len(kept):], -groupingWork(p.estimator, partial)})
	}
	if !plan.Deterministic(n.Exprs()...) {
		return found
	}

	switch n := n.(type) {
	case *plan.Project:
		list := neededOf(n.List, plan.SetOf(kept))
		calls = build.SubstituteAll(calls, build.Definitions(n.List))
		if !plan.CanFail(calls...) {
			for _, e := range p.below(n.Child, plan.References(list...), calls, false) {
				e.Node = &plan.Project{Origin: n.Origin, List: slices.Concat(list, plan.Exprs(e.states)), Child: e.Node}
				found = append(found, e)
			}
		}
	case *plan.Join:
		found = append(found, p.belowJoin(n, kept, calls)...)
	}
	return found
}

func (p placer) belowJoin(n *plan.Join, kept []*plan.Attribute, calls []plan.Expr) (found []early) {
	const perRow = 2 // to look it up, and to pass it on
	read := plan.References(append(plan.Exprs(kept), n.Exprs()...)...)
	for side, input := range n.Children() {
		own := plan.SetOf(input.Output())
		if !slice.All(calls, own.Covers) || !foldsBelow(n.Kind, side, calls, own) {
			continue
		}
		ownRead := slice.Keep(read, func(a *plan.Attribute) bool { return own[a.ID] })
		for _, e := range p.below(input, ownRead, calls, true) {
			inputs := n.Children()
			inputs[side] = e.Node
			e.saving += perRow * (p.estimator.Rows(input) - p.estimator.Rows(e.Node))
			e.Node = n.WithChildren(inputs)
			e.states = plan.AsNullable(e.states)
			found = append(found, e)
		}
	}
	return found
}

// foldsBelow allows the padded side of an outer join only if a padded row adds nothing to any call.
func foldsBelow(kind plan.JoinType, side int, calls []plan.Expr, columns plan.Set) bool {
	if kind == plan.LeftOuter && side == 1 {
		return slice.All(plan.As[*plan.AggCall](calls), func(call *plan.AggCall) bool {
			return slices.ContainsFunc(call.Call.Args, func(arg plan.Expr) bool { return turnsNull(arg, columns) })
		})
	}
	return isInner(kind) || side == 0 && !padsLeft(kind)
}
