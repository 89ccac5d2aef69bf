package exec

import (
	"cmp"
	"math"
	"sort"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/eval"
	"matchbook/engine/internal/run/exec/joinindex"
	"matchbook/engine/internal/run/exec/radix"
)

// A join whose keys leave many candidates, or that has none, searches them by the inequalities of its condition.
// The search only rules pairs out. Those that it finds must still pass the whole condition.

// inequality is a term that compares a value of the build side with one of the probing side.
type inequality struct{ build, probe plan.Expr }

// bounds returns a term by which the build side's value is the lesser, and one by which it is the greater.
// Either may be nil. It prefers two that have an operand in common, as those of BETWEEN do.
func (j *joiner) bounds() (lower, upper *inequality) {
	lowers, uppers := j.inequalities()
	for _, lower := range lowers {
		for _, upper := range uppers {
			if plan.Equal(lower.build, upper.build) || plan.Equal(lower.probe, upper.probe) {
				return lower, upper
			}
		}
	}
	return append(lowers, nil)[0], append(uppers, nil)[0]
}

func (j *joiner) inequalities() (lowers, uppers []*inequality) {
	if j.Rest == nil || !plan.Deterministic(j.Rest) {
		return nil, nil
	}
	build, probe := plan.SetOf(j.build.columns), plan.SetOf(j.probe.columns)
	for _, term := range plan.Conjuncts(j.Rest) {
		compare, ok := term.(*plan.Compare)
		if !ok || !compare.Left.Type().Equal(compare.Right.Type()) {
			continue
		}
		found, op := &inequality{compare.Left, compare.Right}, compare.Op
		if !build.Covers(found.build) {
			found, op = &inequality{compare.Right, compare.Left}, op.Flip()
		}

		switch {
		case !build.Covers(found.build) || !probe.Covers(found.probe):
		case len(plan.References(found.build)) == 0 || len(plan.References(found.probe)) == 0:
		case op == plan.Lt || op == plan.Le:
			lowers = append(lowers, found)
		case op == plan.Gt || op == plan.Ge:
			uppers = append(uppers, found)
		}
	}
	return lowers, uppers
}

// rangeTable is the sorted chains of a joinTable.
type rangeTable struct {
	*joinindex.Ranges
	// These are for the lower and then the upper bound. One that the join lacks stands in for the other's order.
	probes  []plan.Expr
	scales  [2]scale
	isBound [2]bool
}

// rowsPerSearch relates the batch size to the length of chain from which searching beats trying each candidate.
const rowsPerSearch = 128

// sortChains returns nil if searching would not pay. It also does if a bound raises an error, as it may in a row
// that no pair would have reached.
func (j *joiner) sortChains(table *joinTable) *rangeTable {
	lower, upper := j.bounds()
	if lower == nil && upper == nil || table.index.ChainLength() <= max(1, j.x.BatchSize/rowsPerSearch) {
		return nil
	}
	t := &rangeTable{isBound: [2]bool{lower != nil, upper != nil}}
	lower, upper = cmp.Or(lower, upper), cmp.Or(upper, lower)
	t.probes = []plan.Expr{lower.probe, upper.probe}

	program := eval.CompileFlat(j.x.ctx, []plan.Expr{lower.build, upper.build}, j.build.layout())
	values, err := program.Eval(table.rows, nil)
	if err != nil {
		return nil
	}
	var words [2][]int64
	for side, v := range values.Cols {
		t.scales[side] = j.x.newScale(v)
		words[side] = t.scales[side].words(v, new([]int64))
	}
	isNull := func(row int) bool { return values.Cols[0].IsNull(row) || values.Cols[1].IsNull(row) }
	t.Ranges = joinindex.NewRanges(table.index, words[0], words[1], isNull)
	j.notes.add(noteSearchedByRange)
	return t
}

// scale gives values words that are ordered as they are, though different values may share one.
type scale struct {
	sorted *vec.Vector // the build side's values, for a type that does not fit a word
}

func (x *execution) newScale(v *vec.Vector) scale {
	if vec.IsWhole(v.Type) || v.Type.IsFloating() {
		return scale{}
	}
	order := radix.Sort(x.ctx, []*plan.SortOrder{plan.Ascending(nil)}, []*vec.Vector{v}, v.Len())
	return scale{new(vec.Vector).Gather(v, order)}
}

func (s scale) words(v *vec.Vector, buffer *[]int64) []int64 {
	if s.sorted == nil {
		return vec.Words(v, buffer)
	}
	*buffer = vec.Resize(*buffer, v.Len())
	compare := vec.Comparer(s.sorted, v)
	for row := range *buffer {
		(*buffer)[row] = int64(sort.Search(s.sorted.Len(), func(i int) bool { return compare(i, row) >= 0 }))
	}
	return *buffer
}

// rangeSearch is one worker's search of a rangeTable.
type rangeSearch struct {
	*rangeTable
	program *eval.Program
	words   [2][]int64 // of the current batch: the limits of the lows, and the floors of the highs
	buffers [2][]int64
}

func (j *joiner) newRangeSearch(t *rangeTable) *rangeSearch {
	if t == nil {
		return nil
	}
	return &rangeSearch{rangeTable: t, program: eval.CompileFlat(j.x.ctx, t.probes, j.probe.layout())}
}

// seek turns the first row of each probing row's chain into its cursor.
// If a bound raises an error, it rules out nothing.
func (s *rangeSearch) seek(b *vec.Batch, cursors []int32) {
	values, err := s.program.Eval(b, nil)
	for side, open := range [2]int64{math.MaxInt64, math.MinInt64} {
		if err != nil || !s.isBound[side] {
			s.buffers[side] = vec.Resize(s.buffers[side], b.Len)
			s.words[side] = s.buffers[side]
			for i := range b.Len {
				s.words[side][i] = open
			}
			continue
		}
		s.words[side] = s.scales[side].words(values.Cols[side], &s.buffers[side])
		for i, null := range values.Cols[side].Nulls {
			cursors[i] *= int32(vec.Bit(!null))
		}
	}
	s.Seek(cursors, s.words[0], s.words[1])
}

// step returns the table's row at a probing row's cursor, and the next cursor.
func (s *rangeSearch) step(row, cursor int32) (found, next int32) {
	return s.Step(cursor, s.words[1][row])
}
