package exec

import (
	"slices"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/data/vec"
)

// distinctFeed finds the different operands within each group, for the DISTINCT aggregates that share them.
type distinctFeed struct {
	*aggregation
	operands []plan.Expr // and then the filter, if there is one
	columns  []int       // of the input: the keys and the operands
	filter   int
	feeds    []feed // over its own keys
}

func (a *aggregation) addDistinct(feeds []*distinctFeed, f feed, inputs []plan.Expr) []*distinctFeed {
	operands := inputs[f.args[0]:]
	i := slices.IndexFunc(feeds, func(d *distinctFeed) bool {
		return (d.filter < 0) == (f.filter < 0) && slices.EqualFunc(d.operands, operands, plan.Equal)
	})
	if i < 0 {
		columns := append(span(0, len(a.keys)), f.args...)
		own := a.x.newAggregation(slice.Pick(plan.Types(inputs), columns), nil, a.x.account())
		i = len(feeds)
		feeds = append(feeds, &distinctFeed{
			aggregation: own,
			operands:    slices.Clone(operands),
			columns:     columns,
			filter:      f.filter,
		})
	}
	feeds[i].feeds = append(feeds[i].feeds, feed{call: f.call, args: span(len(a.keys), len(f.args)), filter: -1})
	return feeds
}

func (d *distinctFeed) open(w *worker) consumer {
	keep := selecting(d.columns, d.feeding(w, nil))
	var rows []int32
	return func(b *vec.Batch) error {
		if d.filter < 0 {
			return keep(b, vec.Identity(b.Len))
		}
		rows = whereTrue(b.Cols[d.filter], rows)
		return keep(b, rows)
	}
}

func (d *distinctFeed) drainInto(groups *aggregation) error {
	defer d.account.Close()
	return d.emit(func(w *worker) consumer { return groups.feeding(w, d.feeds) })
}
