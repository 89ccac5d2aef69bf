package physical

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/estimate"
)

// Algorithm is how a Join finds the rows that match.
type Algorithm string

// The algorithms, under the names of Spark's operators.
const (
	BroadcastHash Algorithm = "BroadcastHashJoin"       // one worker builds one table
	ShuffledHash  Algorithm = "ShuffledHashJoin"        // the table is built in parts, by all workers
	SortMerge     Algorithm = "SortMergeJoin"           // both sides are sorted and read in step
	NestedLoop    Algorithm = "BroadcastNestedLoopJoin" // every pair is tried
	Cartesian     Algorithm = "CartesianProduct"
)

// Join holds one side's rows and streams the other's past them or, as a SortMerge, reads two sorted sides in step.
type Join struct {
	plan.Join
	Choice
	// Rejected are the other ways to run the join that were weighed.
	Rejected []Choice
}

// Choice is one way to run a join.
type Choice struct {
	Algorithm Algorithm
	BuildLeft bool
	Cost      float64 // in units of the work of probing a table with one row
}

func (c Choice) String() string {
	if c.BuildLeft {
		return string(c.Algorithm) + " BuildLeft"
	}
	return string(c.Algorithm) + " BuildRight"
}

func (n *Join) WithChildren(c []plan.Node) plan.Node {
	return &Join{*n.Join.WithChildren(c).(*plan.Join), n.Choice, n.Rejected}
}

func (n *Join) WithExprs(e []plan.Expr) plan.Node {
	return &Join{*n.Join.WithExprs(e).(*plan.Join), n.Choice, n.Rejected}
}

func (n *Join) Spell(s plan.Style) string {
	m := n.Matching()
	name := string(n.Algorithm)
	kind := string(n.Kind)
	side := "BuildRight"
	if n.Kind == plan.Existence {
		kind += "(" + s.Write(n.Mark[0]) + ")"
	}
	if n.BuildLeft {
		side = "BuildLeft"
	}
	switch n.Algorithm {
	case Cartesian:
		return plan.Line(name, s.Write(n.Cond))
	case NestedLoop:
		return plan.Line(name, side, kind, s.Write(n.Cond))
	case SortMerge:
		return plan.Line(name, plan.List(s, m.Left), plan.List(s, m.Right), kind, s.Write(m.Rest))
	case ShuffledHash:
		return plan.Line(name, plan.List(s, m.Left), plan.List(s, m.Right), kind, side, s.Write(m.Rest))
	default:
		nullAware := strconv.FormatBool(m.NullAware)
		return plan.Line(name, plan.List(s, m.Left), plan.List(s, m.Right), kind, side, s.Write(m.Rest), nullAware)
	}
}

// Matching is a join's condition, as keys that must be equal and the rest.
type Matching struct {
	Left, Right []plan.Expr
	NullSafe    []bool // for each key, whether NULL matches NULL
	// NullAware means that there is one key, and that NULL on either side matches everything, as NOT IN needs.
	NullAware bool
	Rest      plan.Expr // may be nil
}

// Matching returns how n's algorithm uses its condition.
func (n *Join) Matching() Matching {
	if n.Algorithm == NestedLoop || n.Algorithm == Cartesian {
		return Matching{Rest: n.Cond}
	}
	return matching(&n.Join)
}

func matching(j *plan.Join) (m Matching) {
	sides := j.Sides()
	addKey := func(term plan.Expr) bool {
		l, r, ok := sides.Equality(term)
		if !ok || !plan.Deterministic(term) {
			return false
		}
		m.Left, m.Right = append(m.Left, l), append(m.Right, r)
		m.NullSafe = append(m.NullSafe, term.(*plan.Compare).Op == plan.EqNullSafe)
		return true
	}
	if equal := equalOrNull(j.Cond); equal != nil && (j.Kind == plan.LeftAnti || j.Kind == plan.Existence) {
		m.NullAware = addKey(equal)
	}
	if m.NullAware {
		return m
	}
	m.Rest = plan.AllOf(slices.DeleteFunc(plan.Conjuncts(j.Cond), addKey)...)
	return m
}

// equalOrNull returns a = b if cond is (a = b) OR isnull(a = b).
func equalOrNull(cond plan.Expr) plan.Expr {
	if or, ok := cond.(*plan.Or); ok {
		compare, isCompare := or.Left.(*plan.Compare)
		if isCompare && compare.Op == plan.Eq && plan.Equal(or.Right, &plan.IsNull{Child: compare}) {
			return compare
		}
	}
	return nil
}

// The cost of each step, relative to probing a hash table with one row.
const (
	insertCost     = 3.0  // for one worker to add a row to a table
	partitionCost  = 2.0  // for all workers to do so together
	partitionSetup = 50e3 // for them to meet
	copyCost       = 0.05 // for each byte of a row that is held
	compareCost    = 0.5
	// swapCost keeps the left side streaming, and so its order, where both are small. In a right join, it is the right.
	swapCost = 2e3
)

// chooseJoin weighs every way to run j that its hints and the broadcast threshold allow.
func (p planner) chooseJoin(j *plan.Join) (best Choice, rejected []Choice) {
	m := matching(j)
	var choices []Choice
	for _, buildLeft := range []bool{false, true} {
		if !buildLeft || j.Kind != plan.LeftSingle && !m.NullAware {
			choices = append(choices, p.joinChoices(j, m, buildLeft)...)
		}
	}
	allowed := slices.DeleteFunc(slices.Clone(choices), func(c Choice) bool { return !hinted(j, c) })
	if len(allowed) == 0 {
		allowed = slices.DeleteFunc(slices.Clone(choices), func(c Choice) bool { return !p.permits(j, m, c) })
	}
	best = slices.MinFunc(allowed, func(a, b Choice) int { return cmp.Compare(a.Cost, b.Cost) })
	return best, slices.DeleteFunc(choices, func(c Choice) bool { return c == best })
}

func (p planner) joinChoices(j *plan.Join, m Matching, buildLeft bool) []Choice {
	build, probe, fixed := j.Right, j.Left, 0.0
	if buildLeft {
		build, probe = j.Left, j.Right
	}
	if buildLeft != (j.Kind == plan.RightOuter) {
		fixed = swapCost
	}
	held, streamed := p.estimates.Rows(build), p.estimates.Rows(probe)
	fixed += held * copyCost * estimate.Width(build.Output())
	loop := NestedLoop
	hintsLoop := j.LeftHint == plan.NestedLoop || j.RightHint == plan.NestedLoop
	wantsCartesian := hintsLoop || p.options.BroadcastThreshold < 0
	if wantsCartesian && (j.Kind == plan.Inner || j.Kind == plan.Cross) {
		loop = Cartesian
	}
	choices := []Choice{{loop, buildLeft, fixed + held + held*streamed*compareCost}}
	if len(m.Left) == 0 {
		return choices
	}
	choices = append(choices,
		Choice{BroadcastHash, buildLeft, fixed + held*insertCost + streamed},
		Choice{ShuffledHash, buildLeft, fixed + partitionSetup + held*partitionCost + streamed})
	if !buildLeft && !m.NullAware {
		sorting := sortCost(held) + sortCost(streamed)
		choices = append(choices, Choice{SortMerge, false, fixed + sorting + partitionSetup})
	}
	return choices
}

func sortCost(rows float64) float64 { return rows * (insertCost + compareCost*math.Log2(rows+2)) }

func hinted(j *plan.Join, c Choice) bool {
	hint := j.RightHint
	if c.BuildLeft {
		hint = j.LeftHint
	}
	switch c.Algorithm {
	case BroadcastHash:
		return hint == plan.Broadcast
	case ShuffledHash:
		return hint == plan.ShuffleHash
	case SortMerge:
		return j.LeftHint == plan.Merge || j.RightHint == plan.Merge
	case Cartesian:
		return j.LeftHint == plan.NestedLoop || j.RightHint == plan.NestedLoop
	default:
		return hint == plan.Broadcast && len(matching(j).Left) == 0
	}
}

// permits rules out a broadcast past the threshold, and trying every pair where there are keys,
// since an estimate that is too low would cost dearly there.
func (p planner) permits(j *plan.Join, m Matching, c Choice) bool {
	build := j.Right
	if c.BuildLeft {
		build = j.Left
	}
	switch c.Algorithm {
	case BroadcastHash:
		return p.estimates.Bytes(build) <= float64(p.options.BroadcastThreshold)
	case NestedLoop, Cartesian:
		return len(m.Left) == 0
	default:
		return true
	}
}
