package exec

import (
	"slices"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/grouping"
	"matchbook/engine/internal/data/mem"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// aggregation folds rows into a table of groups for each worker, and then merges the tables.
type aggregation struct {
	x       *execution
	account *mem.Account
	notes   *notes
	keys    []*types.Type
	calls   []*plan.AggCall
	tables  []*aggregateTable // by worker
	flushed *flushedGroups
}

func (x *execution) newAggregation(keys []*types.Type, calls []*plan.AggCall, account *mem.Account) *aggregation {
	return &aggregation{
		x:       x,
		account: account,
		notes:   x.notes(),
		keys:    keys,
		calls:   calls,
		tables:  make([]*aggregateTable, x.Workers),
		flushed: newFlushedGroups(account, x.Workers),
	}
}

// feed says where in a batch one aggregate finds its input. The keys are the batch's first columns.
type feed struct {
	call   int
	args   []int
	filter int // -1 for none
}

// aggregateTable is groups, and each aggregate's state for them.
type aggregateTable struct {
	*grouping.Table
	accumulators []fn.Accumulator
	groups       []int32
	charged      int64

	// These decide when the table is flushed, and what its successor does.
	rows            int // that it has taken
	watched         int // of those, since it grew large
	revisits        int // of those, that belonged to an old group
	passThroughLeft int // tables, from this one on, that group nothing
}

func (a *aggregation) newTable() *aggregateTable {
	t := &aggregateTable{Table: grouping.NewTable(a.keys)}
	for _, call := range a.calls {
		t.accumulators = append(t.accumulators, fn.Of(call.Call).Aggregate.New(call))
	}
	return t
}

// group returns the groups of n rows of keys, with room made for the new ones.
func (t *aggregateTable) group(keys []*vec.Vector, n int) []int32 {
	t.groups = vec.Resize(t.groups, n)
	t.Assign(keys, t.groups)
	for _, accumulator := range t.accumulators {
		accumulator.Grow(t.Len())
	}
	return t.groups
}

// charge brings the account up to the table's size.
func (t *aggregateTable) charge(account *mem.Account) {
	size := t.Bytes()
	for _, accumulator := range t.accumulators {
		size += accumulator.Bytes()
	}
	account.Charge(size - t.charged)
	t.charged = size
}

// feeding returns the consumer that adds batches to a worker's table.
func (a *aggregation) feeding(w *worker, feeds []feed) consumer {
	var flat flattener
	var args, filtered vec.Batch
	var rows, chosen []int32
	return func(b *vec.Batch) error {
		if a.tables[w.id] == nil {
			a.tables[w.id] = a.newTable()
		}
		t := a.tables[w.id]
		all := t.group(b.Cols[:len(a.keys)], b.Len)

		for _, f := range feeds {
			args.Cols = args.Cols[:0]
			for _, column := range f.args {
				args.Cols = append(args.Cols, b.Cols[column])
			}
			groups, operands := all, args.Cols
			if f.filter >= 0 {
				rows = whereTrue(b.Cols[f.filter], rows)
				chosen = compose(append(chosen[:0], all...), true, rows)
				groups, operands = chosen, filtered.Gather(&args, rows).Cols
			}
			if err := t.accumulators[f.call].Update(groups, flat.flatten(operands)); err != nil {
				return sqlerr.At(err, a.calls[f.call].At)
			}
		}

		t.charge(a.account)
		if t.outgrown(all) {
			a.tables[w.id] = a.successor(t)
			if err := a.flushTable(t, a.flushed, w.id, 0); err != nil {
				return err
			}
		}
		return a.spillIfShort(&a.tables[w.id], a.flushed, w.id, 0)
	}
}

// A table of flushAt groups is flushed into partitions, unless it still meets keys again that it
// saw long before. A larger one would miss the CPU's cache and save nothing.
const (
	flushAt           = 1 << 16
	rowsPerRevisit    = 8
	passThroughTables = 7 // that follow one in which keys did not repeat at all
)

// outgrown reports, given the groups of a batch, whether t should be flushed.
func (t *aggregateTable) outgrown(groups []int32) bool {
	t.rows += len(groups)
	if t.Len() >= flushAt/2 {
		old := int32(t.Len() - 2*len(groups))
		for _, group := range groups {
			t.revisits += vec.Bit(group < old)
		}
		t.watched += len(groups)
	}
	return t.Len() >= flushAt && t.revisits*rowsPerRevisit < t.watched
}

// successor returns the table that follows t once that has been flushed.
func (a *aggregation) successor(t *aggregateTable) *aggregateTable {
	next := a.newTable()
	next.passThroughLeft = t.passThroughLeft - 1
	if !t.PassThrough && t.rows < t.Len()+t.Len()/8 {
		a.notes.add(notePassThrough)
		next.passThroughLeft = passThroughTables
	}
	next.PassThrough = next.passThroughLeft > 0
	text := slice.Map(t.Keys.Cols, func(key *vec.Vector) int { return len(key.Heap) + len(key.Heap)/8 })
	next.expect(flushAt+vec.BatchSize, text)
	return next
}

// expect makes room in an empty table for a number of groups, and for so many bytes of text in each key.
func (t *aggregateTable) expect(groups int, text []int) {
	t.Expect(groups, text)
	for _, accumulator := range t.accumulators {
		accumulator.Grow(groups)
	}
}

// emit delivers a row for each group: its keys, and then its aggregates. Many groups are merged in
// radix partitions, each by one worker and small enough for the CPU's cache; few, into the first table.
func (a *aggregation) emit(out sink) error {
	tables := slices.DeleteFunc(slices.Clone(a.tables), func(t *aggregateTable) bool { return t == nil })
	if len(tables) == 0 {
		tables = append(tables, a.newTable())
		if len(a.keys) == 0 {
			tables[0].group(nil, 0)
		}
	}

	// The largest comes first, but small tables keep the order of their workers.
	weight := func(t *aggregateTable) int { return max(t.Len(), vec.BatchSize) }
	slices.SortStableFunc(tables, func(x, y *aggregateTable) int { return weight(y) - weight(x) })
	if a.flushed.used.Load() || a.isWorthDividing(tables) {
		return a.emitPartitions(out)
	}

	for _, other := range tables[1:] {
		if err := a.merge(tables[0], other); err != nil {
			return err
		}
	}

	size := a.x.BatchSize * batchesPerMorsel
	return a.x.run((tables[0].Len()+size-1)/size, out, func(*worker) morselReader {
		return func(morsel int, push consumer) error {
			return a.results(tables[0], morsel*size, min((morsel+1)*size, tables[0].Len()), push)
		}
	})
}

// isWorthDividing takes tables with the largest first. Dividing goes over all their groups twice,
// which two workers do no sooner than one merges them, unless they are far past the CPU's cache.
func (a *aggregation) isWorthDividing(tables []*aggregateTable) bool {
	if len(tables) == 1 {
		return false
	}
	most := flushAt
	if len(tables) == 2 && a.account.Fits(a.account.Held()) {
		most *= 4
	}
	return tables[1].Len()*(len(tables)-1) >= most
}

func (a *aggregation) merge(into, from *aggregateTable) error {
	keys := from.Views()
	states := make([]vec.Batch, len(a.calls))
	for rows := range slices.Chunk(vec.Identity(from.Len()), vec.BatchSize) {
		if err := a.x.ctx.Err(); err != nil {
			return err
		}
		groups := into.group(keys.Slice(int(rows[0]), int(rows[0])+len(rows)).Cols, len(rows))
		for i, accumulator := range into.accumulators {
			from.accumulators[i].State(rows, &states[i])
			if err := accumulator.Merge(groups, states[i].Cols); err != nil {
				return sqlerr.At(err, a.calls[i].At)
			}
		}
	}
	return nil
}

func (a *aggregation) results(t *aggregateTable, from, to int, push consumer) error {
	b := vec.NewBatch(a.resultTypes())
	keys := t.Views()
	var groups []int32
	for ; from < to; from += b.Len {
		b.Len = min(a.x.BatchSize, to-from)
		groups = groups[:0]
		for group := range b.Len {
			groups = append(groups, int32(from+group))
		}

		for i, key := range keys.Slice(from, from+b.Len).Cols {
			dropSignOfZero(key)
			b.Cols[i] = key
		}
		for i, accumulator := range t.accumulators {
			result := b.Cols[len(a.keys)+i].ResetAs(a.calls[i].Type(), b.Len)
			if err := accumulator.Result(a.x.ctx, groups, result); err != nil {
				return sqlerr.At(err, a.calls[i].At)
			}
		}
		if err := push(b); err != nil {
			return err
		}
	}
	return nil
}

// dropSignOfZero makes the key of the group of 0.0 and -0.0 the former, whichever came first.
func dropSignOfZero(key *vec.Vector) {
	switch key.Type.Kind {
	case types.DoubleKind:
		clearZeros(vec.Values[float64](key))
	case types.FloatKind:
		clearZeros(vec.Values[float32](key))
	}
}

func clearZeros[T float32 | float64](values []T) {
	for i, x := range values {
		if x == 0 {
			values[i] = 0
		}
	}
}
