package collection

import (
	"slices"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/sqlerr"
)

var sorting = fn.PerCall(func(c *plan.Call) fn.Impl {
	if len(c.Args) == 2 {
		return stateful((*lambdaSort).sort).Strict().Total().Failing()
	}
	return fromFirst(func(p pool) picker {
		elements := p.elements()
		compare := vec.Comparer(elements, elements)
		nullsLast := func(a, b int32) int {
			if elements.IsNull(int(a)) || elements.IsNull(int(b)) {
				return compare(int(b), int(a))
			}
			return compare(int(a), int(b))
		}
		return func(_ int, members []int32) ([]int32, error) {
			slices.SortStableFunc(members, nullsLast)
			return members, nil
		}
	})
})

// lambdaSort is a merge sort of all the arrays of a batch at once. One call of the lambda moves every merge on a step.
type lambdaSort struct {
	listBuilder
	merged []int32
	merges []merge

	rows, earlier, later []int32
	operands             [2]vec.Vector
}

// merge is two sorted runs of members, [left, middle) and [right, end), and where their next one goes.
type merge struct {
	row                          int32
	left, middle, right, end, to uint32
}

func (s *lambdaSort) sort(in fn.Input, out *vec.Vector) error {
	out.AddNulls(in.Args[0])
	arrays := vec.Values[vec.Span](in.Args[0])
	err := s.build(&in, out, func(members []int32, row int) ([]int32, error) {
		return appendMembers(members, arrays[row]), nil
	})
	if err != nil {
		return err
	}

	for width := uint32(1); s.planMerges(vec.Values[vec.Span](out), width); width *= 2 {
		s.merged = append(s.merged[:0], s.members...)
		for len(s.merges) > 0 {
			if err := s.step(in); err != nil {
				return err
			}
		}
		s.members, s.merged = s.merged, s.members
	}
	out.Kids[0].Gather(in.Args[0].Kids[0], s.members)
	return nil
}

// planMerges pairs the runs of the given width, and reports whether there are any pairs.
func (s *lambdaSort) planMerges(lists []vec.Span, width uint32) bool {
	s.merges = s.merges[:0]
	for row, list := range lists {
		end := list.Off + list.Len
		for left := list.Off; left+width < end; left += 2 * width {
			middle := left + width
			s.merges = append(s.merges, merge{int32(row), left, middle, middle, min(middle+width, end), left})
		}
	}
	return len(s.merges) > 0
}

// step asks, as Spark's sort does, whether the later of two members goes first.
func (s *lambdaSort) step(in fn.Input) error {
	s.rows, s.earlier, s.later = s.rows[:0], s.earlier[:0], s.later[:0]
	for _, m := range s.merges {
		s.rows = append(s.rows, m.row)
		s.earlier = append(s.earlier, s.members[m.left])
		s.later = append(s.later, s.members[m.right])
	}
	elements := in.Args[0].Kids[0]
	later, earlier := s.operands[0].Gather(elements, s.later), s.operands[1].Gather(elements, s.earlier)
	orders, err := in.Lambdas[1](s.rows, later, earlier)
	if err != nil {
		return err
	}
	if slices.Contains(orders.Nulls, true) {
		return sqlerr.New("COMPARATOR_RETURNS_NULL",
			"The lambda gave NULL, where it must give a negative number, zero or a positive one.")
	}

	unfinished := s.merges[:0]
	for i, order := range vec.Values[int32](orders) {
		m := s.merges[i]
		if s.advance(&m, order < 0) {
			unfinished = append(unfinished, m)
		}
	}
	s.merges = unfinished
	return nil
}

// advance takes the next member from one run, and reports whether both still have some.
func (s *lambdaSort) advance(m *merge, fromRight bool) bool {
	next := &m.left
	if fromRight {
		next = &m.right
	}
	s.merged[m.to] = s.members[*next]
	*next++
	m.to++
	if m.left < m.middle && m.right < m.end {
		return true
	}
	copy(s.merged[m.to:], s.members[m.left:m.middle]) // what is left of the right run is in its place
	return false
}
