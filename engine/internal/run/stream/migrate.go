package stream

import (
	"bytes"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/arrowvec"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/stream/state"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/types"
)

// migration takes up the state of formats 1 and 2, which is a few Arrow streams for each stage.
type migration struct {
	*step
	saved [][]byte
}

func (q *Query) migrate(saved [][]byte) error {
	m := &migration{step: q.newStep(q.watermark), saved: saved}
	for _, s := range q.stages {
		if err := m.stage(s); err != nil {
			return err
		}
	}
	if len(m.saved) > 0 {
		return mismatch(otherState)
	}
	return nil
}

func (m *migration) stage(s stage) error {
	switch s := s.(type) {
	case *aggregate:
		return m.groups(s.groupStore)
	case *distinct:
		return m.rowSet(s.rowSet)
	case *symmetricJoin:
		return m.join(s)
	case *sessions:
		rows, err := m.nextKeyed(s.input, s.spans.times)
		if err != nil {
			return err
		}
		return s.add(m.step, rows)
	case *limit:
		return m.limit(s)
	default:
		return nil
	}
}

func (m *migration) groups(g *groupStore) error {
	groups, err := m.next(plan.Types(g.Keys))
	if err != nil {
		return err
	}
	hashes := state.Hash(groups)
	for call := range g.Calls {
		states, err := m.next(g.CallTypes(call))
		if err != nil {
			return err
		}
		groups.Cols = append(groups.Cols, states.Cols...)
	}
	if err := g.table.Put(m.ctx, state.NewRows(groups, hashes, g.eventTime.times(groups))); err != nil {
		return err
	}

	for _, seen := range g.seen {
		if seen == nil {
			continue
		}
		if err := m.rowSet(seen); err != nil {
			return err
		}
	}
	return nil
}

func (m *migration) rowSet(set *rowSet) error {
	rows, err := m.next(set.table.Columns())
	if err != nil {
		return err
	}
	_, err = set.admit(m.step, rows)
	return err
}

func (m *migration) join(j *symmetricJoin) error {
	sides := []*joinSide{&j.left, &j.right}
	tables := []*state.Table{j.left.table, j.right.table}
	for _, u := range j.unmatched {
		sides = append(sides, u.side)
		tables = append(tables, u.table)
	}
	for i, side := range sides {
		rows, err := m.nextKeyed(side.keyed, side.times)
		if err != nil {
			return err
		}
		if err := m.put(tables[i], rows); err != nil {
			return err
		}
	}
	return nil
}

func (m *migration) limit(l *limit) error {
	left, err := m.next([]*types.Type{types.Long})
	if err != nil {
		return err
	}
	l.left = int(left.Cols[0].Get(0).(int64))
	return nil
}

// nextKeyed returns the next batch as rows of a plan, with their hashes and times.
func (m *migration) nextKeyed(k keyed, times func(*vec.Batch) []int64) (*buffer, error) {
	saved, err := m.next(plan.Types(k.rows.Output()))
	if err != nil {
		return nil, err
	}
	slot, rows := newSlot("", k.rows.Output())
	slot.hold(source.NewMemory(slot.schema, []*vec.Batch{saved}))
	return k.over(rows).collect(m.step, timeColumn{}, times)
}

// next returns the next batch, which must have these columns.
func (m *migration) next(columns []*types.Type) (*vec.Batch, error) {
	if len(m.saved) == 0 {
		return nil, mismatch(otherState)
	}
	r, err := ipc.NewReader(bytes.NewReader(m.saved[0]))
	if err != nil {
		return nil, mismatch("which cannot be read: %v", err)
	}
	defer r.Release()
	m.saved = m.saved[1:]

	hasType := func(f arrow.Field, t *types.Type) bool { return arrow.TypeEqual(f.Type, arrowvec.Type(t)) }
	if !slices.EqualFunc(r.Schema().Fields(), columns, hasType) || !r.Next() {
		return nil, mismatch(otherState)
	}
	b := &vec.Batch{Len: int(r.RecordBatch().NumRows())}
	for i, t := range columns {
		b.Cols = append(b.Cols, arrowvec.Import(r.RecordBatch().Column(i), t).Clone())
	}
	return b, nil
}
