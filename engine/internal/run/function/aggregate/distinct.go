package aggregate

import (
	"cmp"
	"context"
	"slices"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/grouping"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/types"
)

// valueSets keeps the different values of each group that are not NULL. Each pair of a group and a value is an entry.
type valueSets struct {
	entries *grouping.Table
	members membership

	nonNull       nullFilter
	unnester      unnester
	owners, coded vec.Vector
	run           vec.Batch
	found         []int32
}

func newValueSets(t *types.Type) *valueSets {
	return &valueSets{entries: grouping.NewTable([]*types.Type{types.Int, t})}
}

func (s *valueSets) Grow(n int)          { s.members.groups = max(s.members.groups, n) }
func (s *valueSets) Bytes() int64        { return s.entries.Bytes() + s.members.bytes() }
func (s *valueSets) values() *vec.Vector { return s.entries.Keys.Cols[1] }

// add returns the entry of each value that is not NULL.
func (s *valueSets) add(groups []int32, args []*vec.Vector) []int32 {
	groups, args = s.nonNull.only(groups, args[:1], args[:1])
	copy(vec.Values[int32](s.owners.ResetAs(types.Int, len(groups))), groups)
	pairs := vec.Batch{Cols: []*vec.Vector{&s.owners, s.coded.Coded(args[0])}}

	known := s.entries.Len()
	s.found = vec.Resize(s.found, len(groups))
	for from := 0; from < len(groups); from += vec.BatchSize {
		to := min(from+vec.BatchSize, len(groups))
		s.entries.Assign(s.run.Slice(&pairs, from, to).Cols, s.found[from:to])
	}
	s.members.add(vec.Values[int32](s.entries.Keys.Cols[0])[known:])
	return s.found
}

// export makes out a state: for each group an ARRAY of the entries that arrange leaves.
func (s *valueSets) export(groups []int32, out *vec.Batch, arrange func([]int32, int) []int32) {
	arrays := vec.New(types.Array(s.values().Type, true)).Reset(len(groups))
	arrays.Kids[0].Gather(s.values(), s.members.lists(groups, arrays, arrange))
	*out = vec.Batch{Cols: []*vec.Vector{arrays}, Len: len(groups)}
}

// setCollector is collect_set.
type setCollector struct{ *valueSets }

var collectingSets = &fn.Aggregate{New: func(c *plan.AggCall) fn.Accumulator {
	return setCollector{newValueSets(c.Call.Args[0].Type())}
}}

func (s setCollector) Update(groups []int32, args []*vec.Vector) error {
	s.add(groups, args)
	return nil
}

func (s setCollector) State(groups []int32, out *vec.Batch) { s.export(groups, out, nil) }

func (s setCollector) Merge(groups []int32, state []*vec.Vector) error {
	return s.Update(s.unnester.unnest(groups, state))
}

// Result sorts each set, so that it does not depend on which worker came first.
func (s setCollector) Result(ctx context.Context, groups []int32, out *vec.Vector) error {
	compare := vec.Comparer(s.values(), s.values())
	ascending := func(a, b int32) int {
		if ctx.Err() != nil {
			return 0
		}
		return compare(int(a), int(b))
	}
	entries := s.members.lists(groups, out, func(entries []int32, first int) []int32 {
		slices.SortFunc(entries[first:], ascending)
		return entries
	})
	out.Kids[0].Gather(s.values(), entries)
	return ctx.Err()
}

// modeFinder counts how often each entry occurs.
type modeFinder struct {
	*valueSets
	counts   []int64
	tieBreak int // 1 if the least of equally frequent values wins, and -1 if the greatest does
}

func findingMode() *fn.Aggregate {
	return &fn.Aggregate{New: func(c *plan.AggCall) fn.Accumulator {
		leastWins := len(c.Order) == 0 || c.Order[0].Descending
		return &modeFinder{valueSets: newValueSets(c.Type()), tieBreak: 2*vec.Bit(leastWins) - 1}
	}}
}

func (m *modeFinder) Bytes() int64 { return m.valueSets.Bytes() + int64(8*cap(m.counts)) }

func (m *modeFinder) Update(groups []int32, args []*vec.Vector) error {
	entries := m.add(groups, args)
	m.counts = grow(m.counts, m.entries.Len())
	for _, entry := range entries {
		m.counts[entry]++
	}
	return nil
}

// State has each value as often as it occurred.
func (m *modeFinder) State(groups []int32, out *vec.Batch) {
	m.export(groups, out, func(entries []int32, first int) []int32 {
		for _, entry := range entries[first:] {
			entries = vec.Reserve(entries, int(m.counts[entry]))
			for range m.counts[entry] - 1 {
				entries = append(entries, entry)
			}
		}
		return entries
	})
}

func (m *modeFinder) Merge(groups []int32, state []*vec.Vector) error {
	return m.Update(m.unnester.unnest(groups, state))
}

func (m *modeFinder) Result(_ context.Context, groups []int32, out *vec.Vector) error {
	compare := vec.Comparer(m.values(), m.values())
	better := func(a, b int32) int {
		if m.counts[a] != m.counts[b] {
			return cmp.Compare(m.counts[b], m.counts[a])
		}
		return m.tieBreak * compare(int(a), int(b))
	}

	m.members.index()
	var entries []int32
	winners := slices.Repeat([]int32{-1}, len(groups))
	for i, group := range groups {
		entries = m.members.appendRows(entries[:0], group)
		if len(entries) > 0 {
			winners[i] = slices.MinFunc(entries, better)
		}
	}
	out.GatherOrNull(m.values(), winners)
	return nil
}
