package aggregate

import (
	"sync"

	"matchbook/engine/internal/data/vec"
)

// membership knows which rows belong to each group. Adding a row only notes its group, and the rows are
// sorted by group when they are asked for.
type membership struct {
	groups int
	owners []int32 // the group of each row

	mutex  sync.Mutex
	rows   []int32 // the first rows, by group
	starts []int32 // where each group begins among them
	// Windows and streams ask again after each few rows. Those wait here until there are enough to sort anew.
	late    map[int32][]int32
	indexed int
}

func (m *membership) add(groups []int32) {
	m.owners = append(vec.Reserve(m.owners, len(groups)), groups...)
}

func (m *membership) bytes() int64 { return int64(8*len(m.owners) + 4*m.groups) }

// index must come between add and appendRows. Several workers may call it at once.
func (m *membership) index() {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if len(m.owners) > 2*len(m.rows) {
		m.sort()
	}
	for ; m.indexed < len(m.owners); m.indexed++ {
		group := m.owners[m.indexed]
		m.late[group] = append(m.late[group], int32(m.indexed))
	}
}

func (m *membership) sort() {
	next := vec.Make[int32](m.groups+2, m.groups+2)
	for _, group := range m.owners {
		next[group+2]++
	}
	for i := 1; i < len(next); i++ {
		next[i] += next[i-1]
	}

	m.rows = vec.Resize(m.rows, len(m.owners))
	for row, group := range m.owners {
		m.rows[next[group+1]] = int32(row)
		next[group+1]++
	}
	m.starts = next[:m.groups+1]
	m.late = map[int32][]int32{}
	m.indexed = len(m.owners)
}

// appendRows appends those of a group, in the order of their arrival.
func (m *membership) appendRows(rows []int32, group int32) []int32 {
	if int(group)+1 < len(m.starts) {
		sorted := m.rows[m.starts[group]:m.starts[group+1]]
		rows = append(vec.Reserve(rows, len(sorted)), sorted...)
	}
	return append(rows, m.late[group]...)
}

// lists sets each row of arrays to the span of a group's rows, and returns those end to end.
// If arrange is set, it may reorder each group's rows and put more after them.
func (m *membership) lists(groups []int32, arrays *vec.Vector, arrange func(rows []int32, first int) []int32) []int32 {
	m.index()
	rows := []int32{}
	spans := vec.Values[vec.Span](arrays)
	for i, group := range groups {
		first := len(rows)
		rows = m.appendRows(rows, group)
		if arrange != nil {
			rows = arrange(rows, first)
		}
		spans[i] = vec.Span{Off: uint32(first), Len: uint32(len(rows) - first)}
	}
	return rows
}

// unnester turns states that are arrays back into rows.
type unnester struct {
	owners, elements []int32
	rows             vec.Batch
}

// unnest returns the group of each element of the arrays, which are all as long as the first, and the elements.
func (u *unnester) unnest(groups []int32, arrays []*vec.Vector) ([]int32, []*vec.Vector) {
	total := 0
	spans := vec.Values[vec.Span](arrays[0])
	for _, span := range spans {
		total += int(span.Len)
	}

	u.owners, u.elements = vec.Resize(u.owners, total), vec.Resize(u.elements, total)
	n := 0
	for i, span := range spans {
		for offset := range span.Len {
			u.owners[n], u.elements[n] = groups[i], int32(span.Off+offset)
			n++
		}
	}

	var kids vec.Batch
	for _, array := range arrays {
		kids.Cols = append(kids.Cols, array.Kids[0])
	}
	return u.owners, u.rows.Gather(&kids, u.elements).Cols
}
