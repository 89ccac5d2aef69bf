package stream

import (
	"errors"
	"slices"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/grouping"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/exec"
	"matchbook/engine/internal/run/stream/state"
)

// groupStore keeps the groups of an aggregate, each as a row of its keys and the states of its calls.
// A time column among the keys lets them close.
type groupStore struct {
	*exec.Aggregates
	table     *state.Table
	seen      []*rowSet // for each DISTINCT call, the keys and operands that it has had; nil for any other
	eventTime timeColumn
}

func (p *Program) newGroupStore(keys []plan.Expr, calls []*plan.AggCall) *groupStore {
	g := &groupStore{Aggregates: exec.NewAggregates(keys, calls), eventTime: p.times.timeColumnIn(keys)}
	g.table = p.newTable(g.StateTypes(), keys)
	g.seen = make([]*rowSet, len(calls))
	for i, call := range calls {
		if call.Distinct {
			g.seen[i] = p.newRowSet(slice.Pick(g.Inputs, g.seenColumns(i)), g.eventTime)
			p.tables[len(p.tables)-1].isAuxiliary = true
		}
	}
	return g
}

// seenColumns returns the inputs by which a DISTINCT call tells rows apart.
func (g *groupStore) seenColumns(call int) (columns []int) {
	for key := range g.Keys {
		columns = append(columns, key)
	}
	return append(columns, g.Operands(call)...)
}

func (g *groupStore) keysOf(b *vec.Batch) *vec.Batch { return columnsOf(b, 0, len(g.Keys)) }

// touched is the groups that a chunk of rows belongs to, while they are in memory.
type touched struct {
	*grouping.Table
	states      *exec.States
	hashes, ids []int64
}

var errTooLarge = errors.New("the groups are too large to load at once")

// add folds a chunk of the inputs into the groups.
func (g *groupStore) add(s *step, chunk *vec.Batch) error {
	t := &touched{Table: grouping.NewTable(plan.Types(g.Keys)), states: g.NewStates()}
	groups := assign(t.Table, g.keysOf(chunk))
	inChunk := t.Len()
	err := g.load(s, t)
	if errors.Is(err, errTooLarge) {
		return g.addInHalves(s, chunk, groups, inChunk)
	}
	if err != nil {
		return err
	}

	for call := range g.Calls {
		rows, err := g.rowsFor(s, call, chunk)
		if err != nil {
			return err
		}
		if err := t.states.Update(call, chunk, groups, rows); err != nil {
			return err
		}
	}
	return g.save(s, t, inChunk)
}

// load gives the groups the states that they had.
func (g *groupStore) load(s *step, t *touched) error {
	t.hashes = state.Hash(t.Keys)
	t.ids = make([]int64, t.Len())
	t.states.Grow(t.Len())
	account := s.memory.Open()
	defer account.Close()

	return g.table.Find(s.ctx, t.hashes, func(stored state.Rows) error {
		groups := assign(t.Table, g.keysOf(stored.Batch))
		for row, id := range stored.IDs() {
			if group := int(groups[row]); group < len(t.ids) { // any other only shares a hash
				t.ids[group] = id
			}
		}
		t.states.Grow(t.Len())
		if err := t.states.Merge(groups, stored.Values()); err != nil {
			return err
		}

		size := t.states.Bytes()
		if len(t.ids) > 1 && size > max(s.memory.Limit()/4, 1<<20) {
			return errTooLarge
		}
		return account.Reserve(size-account.Held(), "One group of the streaming query")
	})
}

func (g *groupStore) addInHalves(s *step, chunk *vec.Batch, groups []int32, count int) error {
	isInFirst := func(row int32) bool { return int(groups[row]) < count/2 }
	first, second := slice.Split(vec.Identity(chunk.Len), isInFirst)
	if err := g.add(s, new(vec.Batch).Gather(chunk, first)); err != nil {
		return err
	}
	return g.add(s, new(vec.Batch).Gather(chunk, second))
}

// rowsFor returns the rows that pass a call's FILTER and, if it is DISTINCT, are new to it.
func (g *groupStore) rowsFor(s *step, call int, chunk *vec.Batch) ([]int32, error) {
	rows := g.Passing(call, chunk)
	if g.seen[call] == nil || len(rows) == 0 {
		return rows, nil
	}
	candidates := &vec.Batch{Cols: slice.Pick(chunk.Cols, g.seenColumns(call)), Len: chunk.Len}
	added, err := g.seen[call].admit(s, new(vec.Batch).Gather(candidates, rows))
	for i, candidate := range added {
		added[i] = rows[candidate]
	}
	return added, err
}

// save stores the first so many groups.
func (g *groupStore) save(s *step, t *touched, count int) error {
	var keys vec.Batch
	for groups := range slices.Chunk(vec.Identity(count), vec.BatchSize) {
		from := int(groups[0])
		values := t.states.Export(keys.Slice(t.Keys, from, from+len(groups)), groups)
		rows := state.NewRows(values, t.hashes[from:], g.eventTime.times(values))
		copy(rows.IDs(), t.ids[from:])
		if err := g.table.Put(s.ctx, rows); err != nil {
			return err
		}
	}
	return nil
}

// groupOfNoRows returns the one group of an aggregate without keys, before any row has come.
func (g *groupStore) groupOfNoRows() state.Rows {
	states := g.NewStates()
	states.Grow(1)
	return state.NewRows(states.Export(&vec.Batch{Len: 1}, vec.Identity(1)), nil, nil)
}

func (g *groupStore) tidySeen(s *step) error {
	for _, seen := range g.seen {
		if seen == nil {
			continue
		}
		if err := seen.table.Tidy(s.ctx, s.end); err != nil {
			return err
		}
	}
	return nil
}
