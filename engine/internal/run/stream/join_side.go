package stream

import (
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/checked"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/stream/state"
)

// joinSide is one stream of a join, with the rows that it has had and that may still match.
type joinSide struct {
	input plan.Node
	keyed
	table *state.Table

	arrived, recalled *buffer // in this step: the new rows, and the earlier ones that the other's may match
	fresh, known      *Slot

	arrival   timeColumn // by which a row is late, if the other side counts on that
	expiry    timeColumn // by which a row can match no more, once the watermark is later by retention
	retention int64
}

// keepBy gives the side its table.
func (side *joinSide) keepBy(p *Program, keys []plan.Expr) {
	side.keyed = p.keyedBy(side.input, keys)
	side.table = p.newTable(plan.Types(side.input.Output()), keys)
}

func (side *joinSide) slots() (fresh, known plan.Node) {
	columns := side.input.Output()
	operator := "StreamingSymmetricHashJoin, a side's earlier rows"
	if side.expiry.kind != untimed {
		operator += ", freed by the watermark"
	}
	side.fresh, fresh = newSlot("StreamingSymmetricHashJoin, a side's new rows", columns, side.input)
	side.known, known = newSlot(operator, columns)
	return fresh, known
}

// times returns until when rows can match. One whose bounded time is NULL never could.
func (side *joinSide) times(b *vec.Batch) []int64 {
	times := side.expiry.times(b)
	if side.expiry.kind == untimed {
		return times
	}
	for row, at := range times {
		until, fits := checked.Add(at, side.retention)
		switch {
		case at == state.Never:
			times[row] = noTime
		case fits:
			times[row] = until
		default:
			times[row] = state.Never
		}
	}
	return times
}

func (side *joinSide) receive(s *step) (err error) {
	side.arrived, err = side.collect(s, side.arrival, side.times)
	return err
}

func (side *joinSide) recall(s *step, other *joinSide) (err error) {
	side.recalled, err = s.related(side.table, other.arrived)
	return err
}

// keep adds the new rows to the side's, and drops those that can match no more.
func (side *joinSide) keep(s *step) error {
	err := side.arrived.eachRows(func(rows state.Rows) error {
		_, err := putCurrent(s, side.table, rows)
		return err
	})
	if err != nil {
		return err
	}
	return side.table.Tidy(s.ctx, s.end)
}

// putCurrent stores the rows that outlast the step, and returns the others.
func putCurrent(s *step, table *state.Table, rows state.Rows) (expired []int32, _ error) {
	expired, current := splitAt(rows.Times(), s.end)
	if len(current) == 0 {
		return expired, nil
	}
	return expired, table.Put(s.ctx, state.Rows{Batch: new(vec.Batch).Gather(rows.Batch, current)})
}
