package findings

import (
	"fmt"
	"slices"
	"strings"

	"matchbook/engine/internal/compile/physical"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/estimate"
	"matchbook/engine/internal/compile/plan/tree"
	"matchbook/engine/internal/run/exec/heavy"
)

// manyKeys is the fewest among which a heavy one is worth a note even where it does no harm.
// A status or a country is expected to be uneven.
const manyKeys = 50

func isSkewed(spread heavy.Spread) bool { return spread.Rows >= manyRows && len(heavyKeys(spread)) > 0 }

func (in *inspector) joinSkew(n plan.Node, join *physical.Join) {
	m := join.Matching()
	if len(m.Left) == 0 || m.NullAware {
		return
	}
	inputs := keyedInputs(join)
	spreads := make([]heavy.Spread, len(inputs))
	for side, input := range inputs {
		// Joins are not run again for the sake of skew that would be harmless.
		if tree.Any(input.node, isA[*physical.Join]) && in.sparkBroadcasts(join, 1-side, 0) {
			spreads[side] = in.profile.Watched(input.node)
		} else {
			spreads[side] = in.spread(input)
		}
	}
	isBroadcast := in.sparkBroadcasts(join, 0, spreads[0].Rows) || in.sparkBroadcasts(join, 1, spreads[1].Rows)

	for side, spread := range spreads {
		if !isSkewed(spread) || isBroadcast && spread.Distinct < manyKeys {
			continue
		}
		f := Finding{
			Title:    "Skewed join key",
			Evidence: in.shares(inputs[side], spread) + " that reach the join. ",
			Advice:   joinSkewAdvice(heavyKeys(spread)[0], m.NullSafe),
			OnSpark:  true,
			Harmless: isBroadcast,
			Node:     n,
		}
		if isBroadcast {
			f.Evidence += "That does no harm while one side is broadcast, as no rows then move by key."
			f.Advice = "Once both sides outgrow spark.sql.autoBroadcastJoinThreshold, one task will get those rows. " +
				f.Advice
		} else {
			f.Evidence += "A cluster gives all the rows of a key to one task, and the others wait for it. " +
				"By default, adaptive execution splits such a task only past 256 MB."
		}
		in.report(f)
	}
}

func joinSkewAdvice(heaviest heavy.Key, nullSafe []bool) string {
	for i, value := range heaviest.Values {
		if value == nil && !nullSafe[i] {
			return "NULL matches nothing, so join only the other rows, and add these back with UNION ALL."
		}
	}
	return "Join the heavy values apart, with a BROADCAST hint on their few partners, " +
		"or salt the key: add a random number to it on this side, and repeat the other side for each number."
}

// sparkBroadcasts reports whether Spark would send a join's left (0) or right (1) side whole to every task.
// It may know of more rows there than the side gave.
func (in *inspector) sparkBroadcasts(join *physical.Join, side int, knownRows int64) bool {
	hints := []plan.Strategy{join.LeftHint, join.RightHint}
	wantsShuffle := slices.Contains(hints, plan.Merge) || slices.Contains(hints, plan.ShuffleHash)
	input := join.Children()[side]
	bytes := float64(max(knownRows, in.rows(input))) * estimate.Width(input.Output())
	isSmall := bytes <= float64(in.scope.Settings.BroadcastThreshold)
	return sparkCanBroadcast(join.Kind, side) && (hints[side] == plan.Broadcast || isSmall && !wantsShuffle)
}

// sparkCanBroadcast reports whether Spark's hash join can broadcast the left (0) or right (1) side.
// It cannot where that side's rows are given without a match, as no task knows whether another has matched them.
func sparkCanBroadcast(kind plan.JoinType, side int) bool {
	switch kind {
	case plan.Inner, plan.Cross:
		return true
	case plan.FullOuter:
		return false
	case plan.RightOuter:
		return side == 0
	default:
		return side == 1
	}
}

// keepValues are the aggregates whose partial results grow with their rows.
var keepValues = []string{"collect_list", "collect_set", "listagg", "median", "mode", "percentile", "percentile_cont",
	"percentile_disc"}

func (in *inspector) groupingSkew(n plan.Node, aggregate *physical.HashAggregate) {
	inputs := keyedInputs(aggregate)
	if len(inputs) == 0 {
		return
	}
	spread := in.spread(inputs[0])
	if !isSkewed(spread) {
		return
	}

	f := Finding{
		Title:    "Skewed grouping key",
		Evidence: in.shares(inputs[0], spread) + " that are grouped. ",
		OnSpark:  true,
		Node:     n,
		Exprs:    aggregate.Groups,
	}
	calls := plan.AggregateCalls(aggregate.Outputs)
	keeper := slices.IndexFunc(calls, func(c *plan.AggCall) bool {
		return slices.Contains(keepValues, c.Call.Traits.Name)
	})
	switch {
	case keeper >= 0:
		name := calls[keeper].Call.Traits.Name
		f.Evidence += fmt.Sprintf("%s keeps a group's values, so on a cluster one task must hold all of those.", name)
		f.Advice = "Filter the heavy values out or group them apart, or add a column to the key."
		if name == "median" || strings.HasPrefix(name, "percentile") {
			f.Advice = "Use percentile_approx, whose memory is bounded, or group the heavy values apart."
		}
	case spread.Distinct >= manyKeys && len(calls) > 0 && !tree.Any(inputs[0].node, isA[*plan.Expand]): // no subtotal
		f.Harmless = true
		f.Evidence += "That does no harm here, as each task folds its own rows before they move by key."
		f.Advice = "Group the heavy values apart before you use collect_list, median or a window over this key."
	default:
		return
	}
	in.report(f)
}

func (in *inspector) window(n plan.Node, window *plan.Window) {
	if in.keepsFirstRanks(window) {
		return
	}
	input := keyedInputs(window)[0]
	if len(plan.References(input.keys...)) == 0 && plan.Deterministic(input.keys...) {
		in.unpartitionedWindow(n, window)
		return
	}
	if spread := in.spread(input); isSkewed(spread) {
		in.report(Finding{
			Title: "Skewed window key",
			Evidence: in.shares(input, spread) + " that reach the window. " +
				"One task sorts and holds all the rows of a partition, and the others wait for it.",
			Advice: "Filter the heavy values out first, or add a column such as the day to PARTITION BY. " +
				"For a total of each key, GROUP BY and join the totals back.",
			OnSpark: true,
			Node:    n,
		})
	}
}

// keepsFirstRanks reports whether only a window's first ranks are wanted. Each task then drops the other rows itself.
func (in *inspector) keepsFirstRanks(window *plan.Window) (limited bool) {
	optimized, _ := in.execution.Optimized()
	plan.WalkWithSubqueries(optimized, func(n plan.Node) {
		logical, ok := n.(*plan.Window)
		if ok && plan.ToAttribute(logical.Calls[0]).ID == plan.ToAttribute(window.Calls[0]).ID {
			limited = isA[*plan.WindowGroupLimit](logical.Child)
		}
	})
	return limited
}

func (in *inspector) unpartitionedWindow(n plan.Node, window *plan.Window) {
	rows := in.rows(window.Child)
	if rows < manyRows {
		return
	}
	call := plan.Unalias(window.Calls[0]).(*plan.WindowCall)
	advice := "Add PARTITION BY if the rows can be taken by customer, day or the like, or filter and group them first."
	switch {
	case len(window.Spec().Order) == 0:
		advice = "Compute the total in a subquery, which all tasks share, and use its value in each row."
	case call.Fn.Call.Traits.Name == "row_number":
		advice += " If the numbers need only be unique, use monotonically_increasing_id()."
	}
	in.report(Finding{
		Title: "Window with no partition",
		Evidence: fmt.Sprintf("%s is not partitioned, so all %s rows go to one task, however large the cluster.",
			in.quoted(call.Fn), number(rows)),
		Advice:  advice,
		OnSpark: true,
		Node:    n,
	})
}
