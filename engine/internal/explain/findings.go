package explain

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"matchbook/engine/internal/compile/physical"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/estimate"
	"matchbook/engine/internal/compile/plan/tree"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/run/exec"
	"matchbook/engine/internal/storage/source"
)

const (
	// noticeable is the fewest rows that are worth a remark.
	noticeable = 10_000
	// A join explodes, and a filter is selective, by a factor of manyTimes; an estimate is wrong by one of wrongTimes.
	manyTimes, wrongTimes = 10, 100
)

// inspector puts into words what a run shows to be worth changing.
type inspector struct {
	explainer
	estimator *estimate.Estimator
	said      []string
}

func (x explainer) findings(root plan.Node) []string {
	in := inspector{explainer: x, estimator: estimate.New(root)}
	plan.WalkWithSubqueries(root, func(n plan.Node) {
		metrics, _ := x.profile.Of(n)
		switch operator := physical.Operator(n).(type) {
		case *physical.Join:
			in.join(operator, in.rows(n))
		case *plan.Filter:
			in.filter(operator, metrics)
		}
		if metrics.SpilledBytes > 0 {
			in.say("%s wrote %s to disk. A higher matchbook.memory.limit would spare that.",
				in.describe(n), humanize.IBytes(uint64(metrics.SpilledBytes)))
		}
	})
	in.estimates(root, true)
	in.repetitions(root)
	return in.said
}

func (in *inspector) say(format string, args ...any) {
	if finding := fmt.Sprintf(format, args...); !slices.Contains(in.said, finding) {
		in.said = append(in.said, finding)
	}
}

// rows returns how many rows n gave. For an operator that ran as part of the one above, that is what its input gave.
func (in *inspector) rows(n plan.Node) int64 {
	if metrics, ran := in.profile.Of(n); ran {
		return metrics.Rows
	}
	if inputs := n.Children(); len(inputs) == 1 {
		return in.rows(inputs[0])
	}
	return 0
}

// describe quotes the start of an operator's line.
func (in *inspector) describe(n plan.Node) string {
	const limit = 70
	label := line(plan.Parts(n))
	in.redact(label)
	text := []rune(label.WithoutNumbers())
	if len(text) > limit {
		text = append(text[:limit], '…')
	}
	return "“" + string(text) + "”"
}

// shape returns the same text for plans that differ only in their numbers.
func shape(n plan.Node) string {
	inputs := slice.Map(slices.Concat(plan.InnerPlans(n), n.Children()), shape)
	return line(plan.Parts(n)).WithoutNumbers() + "(" + strings.Join(inputs, ", ") + ")"
}

func (in *inspector) join(n *physical.Join, rows int64) {
	left, right := in.rows(n.Left), in.rows(n.Right)
	switch triesEveryPair := len(n.Matching().Left) == 0; {
	case triesEveryPair && min(left, right) > 1 && float64(left)*float64(right) >= noticeable:
		in.say("%s is a cartesian product: it paired each of %s rows with each of %s. "+
			"An equality between the two sides would let it look rows up instead.",
			in.describe(n), humanize.Comma(left), humanize.Comma(right))
	case rows >= noticeable && rows >= manyTimes*max(left, right):
		in.say("%s explodes: %s and %s rows made %s. Its keys repeat on both sides, "+
			"so a condition may be missing, or one side could be grouped first.",
			in.describe(n), humanize.Comma(left), humanize.Comma(right), humanize.Comma(rows))
	}
}

func (in *inspector) filter(n *plan.Filter, metrics exec.Metrics) {
	rows := metrics.Rows
	seen := max(in.rows(n.Child), metrics.RowsRead)
	if reason := whyNotLower(n); reason != "" && seen >= noticeable && seen >= manyTimes*rows {
		in.say("%s kept %s of %s rows, and could not be pushed down: %s.",
			in.describe(n), humanize.Comma(rows), humanize.Comma(seen), reason)
	}
}

// whyNotLower is empty where there is nothing to change.
func whyNotLower(n *plan.Filter) string {
	if !plan.Deterministic(n.Cond) {
		return "it is random"
	}
	switch below := physical.Operator(n.Child).(type) {
	case *physical.Scan:
		skipsNothing := below.Format == "parquet" && slice.All(below.Pushed, onlyDropsNulls)
		if skipsNothing && slices.ContainsFunc(plan.Conjuncts(n.Cond), comparesComputedValue) {
			return "a scan can skip row groups only where a bare column is compared with a constant"
		}
	case *plan.Window:
		if !plan.SetOf(plan.ToAttributes(below.Calls)).Covers(n.Cond) {
			return "the window below would then see other rows, since it is not partitioned by the filter's columns"
		}
	case *plan.GlobalLimit, *physical.TakeOrdered:
		return "the limit below would then keep other rows"
	case *physical.Join:
		if below.Kind == plan.LeftOuter || below.Kind == plan.RightOuter || below.Kind == plan.FullOuter {
			return "it may keep the rows that the outer join below pads with NULL"
		}
	}
	return ""
}

func onlyDropsNulls(f physical.PushedFilter) bool { return f.Op == source.IsNotNull }

func comparesComputedValue(term plan.Expr) bool {
	comparison, ok := term.(*plan.Compare)
	if !ok || len(plan.References(term)) != 1 {
		return false
	}
	return len(comparison.Left.Children())+len(comparison.Right.Children()) > 0
}

// estimates reports the lowest operators whose estimate was far off, and whether there are any. Below
// a join or a limit fewer rows are no fault of the estimate: those drop rows early, or stop asking.
func (in *inspector) estimates(n plan.Node, complete bool) (found bool) {
	inputsComplete := complete
	switch physical.Operator(n).(type) {
	case *physical.Join, *plan.GlobalLimit:
		inputsComplete = false
	}
	for _, input := range n.Children() {
		found = in.estimates(input, inputsComplete) || found
	}
	metrics, ran := in.profile.Of(n)
	if found || !ran {
		return found
	}
	actual := float64(metrics.Rows)
	expected := in.estimator.Rows(n)
	isWrong := actual >= wrongTimes*expected || complete && expected >= wrongTimes*actual
	if !isWrong || max(actual, expected) < noticeable {
		return false
	}
	in.say("%s gave %s rows where the estimate was %s, so what was planned above it may not suit.",
		in.describe(n), humanize.Comma(metrics.Rows), humanize.Comma(int64(min(expected, 1<<62))))
	return true
}

// repetitions reports the largest joins and aggregates that the plan has twice.
func (in *inspector) repetitions(root plan.Node) {
	seen := map[string]bool{}
	var visit func(plan.Node) bool
	visit = func(n plan.Node) bool {
		switch physical.Operator(n).(type) {
		case *physical.Join, *physical.HashAggregate:
			text := shape(n)
			if seen[text] && tree.Any(n, func(n plan.Node) bool { return in.rows(n) >= noticeable }) {
				in.say("%s and all below it ran more than once. Name that part with %%cache, and it will run once.",
					in.describe(n))
				return false
			}
			seen[text] = true
		}
		for _, sub := range plan.Subqueries(n) {
			tree.Walk(sub.Plan, visit)
		}
		return true
	}
	tree.Walk(root, visit)
}
