package exec

import (
	"slices"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/grouping"
	"matchbook/engine/internal/data/vec"
)

// maxLimitedPartitions is how many partitions a worker follows before it lets all rows through.
const maxLimitedPartitions = 1 << 15

// groupLimit drops the rows whose first order key is worse than that of Limit earlier rows of their partition.
func (x *execution) groupLimit(n *plan.WindowGroupLimit, d demand, out sink) error {
	order := n.Order[0]
	exprs := slices.Concat(plan.Exprs(d.columns), n.Partition, []plan.Expr{order.Child})
	notes := x.notes()
	return x.compute(exprs, n.Child, onPartitions(d.filters, n.Partition), func(w *worker) consumer {
		l := &groupLimiter{WindowGroupLimit: n, notes: notes, table: grouping.NewTable(plan.Types(n.Partition))}
		keep := selecting(span(0, len(d.columns)), out(w))
		return func(b *vec.Batch) error {
			last := len(b.Cols) - 1
			return keep(b, l.candidates(b.Cols[len(d.columns):last], b.Cols[last]))
		}
	})
}

// onPartitions returns the filters that drop whole partitions.
func onPartitions(filters []keyFilter, keys []plan.Expr) []keyFilter {
	return slices.DeleteFunc(slices.Clone(filters), func(f keyFilter) bool { return plan.Index(keys, f.column) < 0 })
}

type groupLimiter struct {
	*plan.WindowGroupLimit
	notes        *notes
	table        *grouping.Table
	best         [][]int64 // for each partition, the best keys so far in order
	groups, rows []int32
	words        []int64
}

func (l *groupLimiter) candidates(partition []*vec.Vector, key *vec.Vector) []int32 {
	if key.Wide || l.table.Len() > maxLimitedPartitions {
		l.notes.add(noteLimitLifted)
		return vec.Identity(key.Len())
	}

	l.groups = vec.Resize(l.groups, key.Len())
	l.rows = l.rows[:0]
	l.table.Assign(partition, l.groups)
	l.best = append(l.best, make([][]int64, l.table.Len()-len(l.best))...)

	flip := -int64(vec.Bit(l.Order[0].Descending))
	for row, word := range vec.Words(key, &l.words) {
		if key.IsNull(row) || l.admit(&l.best[l.groups[row]], word^flip) {
			l.rows = append(l.rows, int32(row))
		}
	}
	return l.rows
}

func (l *groupLimiter) admit(best *[]int64, word int64) bool {
	if len(*best) == l.Limit && word > (*best)[l.Limit-1] {
		return false
	}
	if at, repeated := slices.BinarySearch(*best, word); !repeated || l.Rank != "dense_rank" {
		*best = slices.Insert(*best, at, word)
		*best = (*best)[:min(len(*best), l.Limit)]
	}
	return true
}
