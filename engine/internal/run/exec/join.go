package exec

import (
	"slices"

	"matchbook/engine/internal/compile/physical"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/exec/joinindex"
)

// preservation says which rows of one side a join gives by themselves, apart from the pairs that they are in.
type preservation uint8

const (
	preserveNone      preservation = iota
	preserveUnmatched              // outer and anti joins
	preserveMatched                // semi joins
	preserveAll                    // with a mark: a column that says whether the row matched
)

func (p preservation) keeps(matched bool) bool {
	return p == preserveAll || p != preserveNone && matched == (p == preserveMatched)
}

// needsMatch reports whether a row without a match leaves no trace.
func (p preservation) needsMatch() bool { return p == preserveNone || p == preserveMatched }

// joinSide is the side of a join that its table is built of, or the side that probes the table.
type joinSide struct {
	node      plan.Node
	keys      []plan.Expr
	preserves preservation
	columns   []*plan.Attribute // in its batches, before the keys
}

func (s joinSide) exprs() []plan.Expr                { return append(plan.Exprs(s.columns), s.keys...) }
func (s joinSide) layout() []*plan.Attribute         { return plan.ToAttributes(s.exprs()) }
func (s joinSide) keysOf(b *vec.Batch) []*vec.Vector { return b.Cols[len(s.columns):] }

// joiner is what the workers of a join share, whatever its algorithm.
type joiner struct {
	physical.Matching
	x            *execution
	notes        *notes
	counters     *counters
	algorithm    physical.Algorithm
	build, probe joinSide
	pairs        bool // whether pairs of rows are the result
	single       bool // whether a second match is an error
	output       []*plan.Attribute

	// NOT IN asks these of the whole build side, even when a table holds only a piece of it.
	buildHasRows, buildHasNull bool
}

func (x *execution) join(n *physical.Join, d demand, out sink) error {
	j := &joiner{
		Matching:  n.Matching(),
		x:         x,
		notes:     x.notes(),
		counters:  x.Profile.counting(),
		algorithm: n.Algorithm,
		single:    n.Kind == plan.LeftSingle,
		output:    d.columns,
	}
	j.assignSides(n)
	if n.Algorithm == physical.SortMerge {
		return j.mergeJoin(d, out)
	}
	return j.tableJoin(d, out)
}

func (j *joiner) assignSides(n *physical.Join) {
	used := columnsOf(j.output, plan.Conjuncts(j.Rest)...)
	left := joinSide{node: n.Left, keys: named(j.Left, 0), columns: among(used, n.Left.Output())}
	right := joinSide{node: n.Right, keys: named(j.Right, len(j.Left)), columns: among(used, n.Right.Output())}

	switch n.Kind {
	case plan.LeftSemi:
		left.preserves = preserveMatched
	case plan.LeftAnti:
		left.preserves = preserveUnmatched
	case plan.Existence:
		left.preserves = preserveAll
	default:
		j.pairs = true
		if n.Kind == plan.LeftOuter || n.Kind == plan.LeftSingle || n.Kind == plan.FullOuter {
			left.preserves = preserveUnmatched
		}
		if n.Kind == plan.RightOuter || n.Kind == plan.FullOuter {
			right.preserves = preserveUnmatched
		}
	}

	j.build, j.probe = right, left
	if n.BuildLeft {
		j.build, j.probe = left, right
	}
}

// needsNoProbe reports whether the join gives nothing when its build side has so many rows.
func (j *joiner) needsNoProbe(buildRows int) bool {
	return buildRows == 0 && j.probe.preserves.needsMatch()
}

// stopsAtFirstMatch reports whether a probing row's later matches would change nothing.
func (j *joiner) stopsAtFirstMatch() bool { return !j.pairs && j.build.preserves == preserveNone }

// probeFilters returns the filters from above that the probing side may apply.
func (j *joiner) probeFilters(d demand) []keyFilter {
	return applicable(d.filters, j.probe.node.Output())
}

// buildFilters returns the filters from above that the build side may apply.
func (j *joiner) buildFilters(d demand) []keyFilter {
	if j.single {
		return nil
	}
	filters := applicable(d.filters, j.build.node.Output())
	if !j.build.preserves.needsMatch() || j.NullAware {
		return filters
	}

	// Where only matches count, what holds for a key of the probing side holds for its partner.
	for i, key := range j.probe.keys {
		if column := sameWords(key); column != nil && vec.IsWhole(key.Type()) {
			filters = append(filters, through(d.filters, []*plan.Attribute{column}, j.build.keys[i:])...)
		}
	}
	return filters
}

// keyFilters publishes the keys of the whole build side to the scans below the probing side.
func (j *joiner) keyFilters(build *vec.Batch) (filters []keyFilter) {
	if !j.probe.preserves.needsMatch() {
		return nil
	}
	for i, key := range j.probe.keys {
		if column := sameWords(key); column != nil && vec.IsWhole(key.Type()) && !j.NullSafe[i] {
			values := j.build.keysOf(build)[i]
			keys := joinindex.NewKeySet(vec.Words(values, new([]int64)), values.Nulls)
			filters = append(filters, keyFilter{column, keys})
		}
	}
	return filters
}

func hasNull(v *vec.Vector) bool { return slices.Contains(v.Nulls, true) }
