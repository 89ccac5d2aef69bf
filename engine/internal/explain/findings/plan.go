package findings

import (
	"fmt"
	"slices"
	"strings"

	"matchbook/engine/internal/compile/physical"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/tree"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/explain/wording"
)

// lateFilter reports a selective filter that could not be moved towards its scan.
func (in *inspector) lateFilter(n plan.Node, filter *plan.Filter) {
	kept, seen := in.metrics(n).Rows, in.rows(filter.Child)
	if seen < slowRows || seen < manyTimes*kept {
		return
	}
	var reason, advice string
	switch below := physical.Operator(filter.Child).(type) {
	case *plan.Window:
		if slices.ContainsFunc(plan.ToAttributes(below.Calls), func(a *plan.Attribute) bool {
			return plan.IndexOf(plan.References(filter.Cond), a.ID) >= 0
		}) {
			return
		}
		reason = "the window would then see other rows"
		advice = "If the window need not see them, filter in its own SELECT, or add the column to PARTITION BY."
	case *plan.GlobalLimit:
		reason = "the limit would then keep other rows"
		advice = "If that is what you mean, filter before the LIMIT."
	case *physical.Join:
		if below.Kind != plan.LeftOuter && below.Kind != plan.RightOuter && below.Kind != plan.FullOuter {
			return
		}
		reason = "it may keep the rows that the outer join pads with NULL"
		advice = "To find the rows without a match, use an ANTI JOIN. To limit what matches, move the condition to ON."
	default:
		return
	}
	in.report(Finding{
		Title: "Filter runs late",
		Evidence: fmt.Sprintf("%s kept %s of %s rows, and could not be pushed down: %s.",
			in.condition(plan.Conjuncts(filter.Cond)), number(kept), number(seen), reason),
		Advice:  advice,
		OnSpark: true,
		Node:    n,
	})
}

func (in *inspector) spill(n plan.Node) {
	if spilled := in.metrics(n).SpilledBytes; spilled > 0 {
		in.report(Finding{
			Title:    "Spill",
			Evidence: fmt.Sprintf("%s did not fit in memory, and wrote %s to disk.", in.describe(n), size(spilled)),
			Advice:   "Pass it fewer rows or columns, or raise matchbook.memory.limit.",
			Node:     n,
		})
	}
}

// wrongTimes is the factor by which an estimate must be off to be reported.
const wrongTimes = 100

// estimates reports the lowest inputs of joins whose estimate was far too low, and whether there are any.
// Fewer rows than expected are no fault there, as a join has its inputs drop rows early.
func (in *inspector) estimates(n plan.Node, feedsJoin bool) (found bool) {
	for _, input := range n.Children() {
		found = in.estimates(input, feedsJoin || isA[*physical.Join](n)) || found
	}
	if found || !feedsJoin {
		return found
	}
	rows, expected := in.metrics(n).Rows, in.estimator.Rows(n)
	if rows < slowRows || float64(rows) < wrongTimes*expected {
		return false
	}
	in.report(Finding{
		Title: "Wrong estimate",
		Evidence: fmt.Sprintf("%s gave %s rows where the estimate was %s, so the joins above it may be ill chosen.",
			in.describe(n), number(rows), number(int64(expected))),
		Advice: "Run ANALYZE TABLE with FOR ALL COLUMNS on its tables, or name this part with %cache, which counts it.",
		Node:   n,
	})
	return true
}

// repetitions reports the largest joins and aggregates that the plan has twice.
func (in *inspector) repetitions() {
	seen := map[string]bool{}
	isSlow := func(n plan.Node) bool { return max(in.rows(n), in.metrics(n).Scan.Rows) >= slowRows }
	var visit func(plan.Node) bool
	visit = func(n plan.Node) bool {
		if isA[*physical.Join](n) || isA[*physical.HashAggregate](n) {
			text := shape(n)
			if seen[text] && tree.Any(n, isSlow) {
				in.report(Finding{
					Title:    "Repeated work",
					Evidence: fmt.Sprintf("%s and all below it ran more than once.", in.describe(n)),
					Advice:   "Name that part with %cache, and it will run once.",
					Node:     n,
				})
				return false
			}
			seen[text] = true
		}
		for _, sub := range plan.Subqueries(n) {
			tree.Walk(sub.Plan, visit)
		}
		return true
	}
	tree.Walk(in.root, visit)
}

// shape returns the same text for plans that differ only in their numbers.
func shape(n plan.Node) string {
	inputs := slice.Map(slices.Concat(plan.InnerPlans(n), n.Children()), shape)
	return wording.WithoutNumbers(n) + "(" + strings.Join(inputs, ", ") + ")"
}
