package findings

import (
	"fmt"
	"math"
	"slices"

	"github.com/dustin/go-humanize/english"

	"matchbook/engine/internal/compile/physical"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/tree"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/explain/wording"
	"matchbook/engine/internal/run/exec"
	"matchbook/engine/internal/run/exec/heavy"
	"matchbook/engine/types"
)

// keyedInput is rows that a cluster would divide among its tasks by some keys.
type keyedInput struct {
	node plan.Node
	keys []plan.Expr
}

// NewProfile returns a profile that also watches the keys of a plan's joins, groupings and windows.
func NewProfile(root plan.Node) *exec.Profile {
	profile := new(exec.Profile)
	plan.WalkWithSubqueries(root, func(n plan.Node) {
		for _, input := range keyedInputs(physical.Operator(n)) {
			if input.canBeWatched() {
				profile.Watch(input.node, input.keys)
			}
		}
	})
	return profile
}

func (k keyedInput) canBeWatched() bool {
	return len(k.keys) > 0 && plan.Deterministic(k.keys...) && !slices.ContainsFunc(k.keys, tree.Has[*plan.Subquery])
}

func keyedInputs(operator plan.Node) []keyedInput {
	switch n := operator.(type) {
	case *physical.Join:
		m := n.Matching()
		return []keyedInput{joinInput(n.Left, m.Left), joinInput(n.Right, m.Right)}
	case *physical.HashAggregate:
		if !n.Partial && !n.Early {
			return []keyedInput{{inputOf(n), plan.Unique(n.Groups)}}
		}
	case *plan.Window:
		return []keyedInput{{n.Child.Children()[0], n.Spec().Partition}} // below its Sort
	}
	return nil
}

// inputOf returns what feeds the partial half of an aggregate.
func inputOf(final *physical.HashAggregate) plan.Node {
	partial := final.Child.Children()[0]
	return partial.Children()[0]
}

// joinInput finds a side's rows as Spark's join would get them, which is before any early aggregate has folded them.
func joinInput(side plan.Node, keys []plan.Expr) keyedInput {
	if _, isSort := physical.Operator(side).(*plan.Sort); isSort {
		side = side.Children()[0]
	}
	for below := side; len(below.Children()) == 1; below = below.Children()[0] {
		switch n := physical.Operator(below).(type) {
		case *physical.Exchange, *plan.Project:
			continue
		case *physical.HashAggregate:
			if n.Early && slice.All(keys, plan.SetOf(plan.References(n.Groups...)).Covers) {
				return keyedInput{inputOf(n), keys}
			}
		}
		break
	}
	return keyedInput{side, keys}
}

// spread returns how an input's rows were spread over its keys. A scan drops the rows that a join above would not
// match, such as those with -1 for "unknown". Spark would shuffle them, so the input is then run again to count them.
func (in *inspector) spread(input keyedInput) heavy.Spread {
	seen := in.profile.Watched(input.node)
	stored := in.keyFilteredRows(input)
	wasThinned := stored >= manyRows && float64(seen.Rows) < (1-minHeaviestShare)*stored
	mayHaveStoppedEarly := tree.Any(in.root, isA[*plan.GlobalLimit]) // and so have read only the start of a huge table
	if !wasThinned || mayHaveStoppedEarly || !input.canBeWatched() || tree.Any(input.node, isCostlyToRepeat) {
		return seen
	}

	profile := new(exec.Profile)
	profile.Watch(input.node, input.keys)
	most := int32(min(2*stored, math.MaxInt32)) // in case the rows that were dropped make a join explode
	keysAlone := &plan.Project{List: plan.Exprs(plan.References(input.keys...)), Child: input.node}
	bounded := &plan.GlobalLimit{N: plan.Lit(most, types.Int), Child: &physical.Exchange{Child: keysAlone}}
	if rows, err := in.execution.RunProfiled(bounded, profile); err != nil || rows == int64(most) {
		return seen
	}
	return profile.Watched(input.node)
}

// keyFilteredRows returns the size of the table that an input's keys come from, if joins have filtered its scan.
func (in *inspector) keyFilteredRows(input keyedInput) (rows float64) {
	tree.Walk(input.node, func(n plan.Node) bool {
		if !in.metrics(n).Scan.KeyFiltered {
			return true
		}
		if isA[*plan.Filter](n) { // which has the metrics of its scan
			n = n.Children()[0]
		}
		if isA[*physical.Scan](n) && slices.ContainsFunc(input.keys, plan.SetOf(n.Output()).Covers) {
			rows = in.estimator.Rows(n)
		}
		return false
	})
	return rows
}

func isCostlyToRepeat(n plan.Node) bool {
	switch n := physical.Operator(n).(type) {
	case *physical.Scan, *physical.LocalTableScan, *plan.Range, *plan.Project, *plan.Filter, *physical.Exchange:
		return false
	case *physical.Join:
		return len(n.Matching().Left) == 0
	default:
		return true
	}
}

// isA reports whether an operator is of a type, whatever its pipeline.
func isA[N plan.Node](n plan.Node) bool {
	_, ok := physical.Operator(n).(N)
	return ok
}

const (
	// Keys are skewed if the heaviest has this share of the rows. Those after it are named down to half of that.
	minHeaviestShare = 0.1
	// A heavy key has so many times the rows of the average other key.
	heavyTimes   = 5
	maxNamedKeys = 3
)

// heavyKeys returns the keys that have far more than their share of the rows.
func heavyKeys(spread heavy.Spread) (keys []heavy.Key) {
	least := minHeaviestShare
	others := max(math.Round(spread.Distinct)-1, 1)
	for _, key := range spread.Commonest[:min(len(spread.Commonest), maxNamedKeys)] {
		// Shares are a little under the truth, so they are rounded as they will be shown.
		if math.Round(100*key.Share) < 100*least || key.Share < heavyTimes*(1-key.Share)/others {
			break
		}
		keys = append(keys, key)
		least = minHeaviestShare / 2
	}
	return keys
}

// shares names heavy keys, as in "`user` is NULL for 40% and 7 for 12% of 500,000 rows".
func (in *inspector) shares(input keyedInput, spread heavy.Spread) string {
	named := slice.Map(heavyKeys(spread), func(key heavy.Key) string {
		values := make([]string, len(key.Values))
		for i, value := range key.Values {
			values[i] = in.write.Value(value, input.keys[i].Type())
		}
		return wording.Tuple(values) + " for " + percent(key.Share)
	})
	series := english.WordSeries(named, "and")
	return fmt.Sprintf("%s is %s of %s rows", in.keys(input.keys), series, number(spread.Rows))
}
