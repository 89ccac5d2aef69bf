package exec

import (
	"slices"
	"sync/atomic"

	"matchbook/engine/internal/compile/physical"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/exec/joinindex"
)

// joinTable is rows of a join's build side in memory, ready to be probed.
type joinTable struct {
	rows   *vec.Batch
	index  *joinindex.Index
	ranges *rangeTable // nil unless the chains are searched
	// dictionaries has, for a text column, a view that is fit to be a Dict. What follows the
	// join then works once for each of the table's rows, and not once for each pair.
	dictionaries []*vec.Vector
	matched      []atomic.Bool // for each row; nil unless the join preserves this side
}

func newJoinTable(rows *vec.Batch, index *joinindex.Index, matched []atomic.Bool) *joinTable {
	t := &joinTable{rows: rows, index: index, matched: matched, dictionaries: make([]*vec.Vector, len(rows.Cols))}
	for i, column := range rows.Cols {
		if vec.IsText(column.Type) && rows.Len > 0 {
			t.dictionaries[i] = new(vec.Vector).Slice(column, 0, rows.Len)
			t.dictionaries[i].Nulls = nil
		}
	}
	return t
}

// matchFlags returns a table's matched for so many rows.
func (j *joiner) matchFlags(rows int) []atomic.Bool {
	if j.build.preserves == preserveNone {
		return nil
	}
	return make([]atomic.Bool, rows)
}

// tableJoin runs a hash join or a nested loop: it holds the build side, and streams the other past it.
func (j *joiner) tableJoin(d demand, out sink) error {
	x := j.x
	account := x.account()
	defer account.Close()

	build, collector := j.spillable(j.build, account)
	batches, err := collector.collect(build.unique, j.build.node, j.buildFilters(d))
	if err != nil {
		return err
	}
	if build.written {
		return j.joinSpilled(build, d, out)
	}

	rows, err := x.concatenate(build.layout, batches)
	if err != nil {
		return err
	}
	if j.needsNoProbe(rows.Len) {
		x.notes().add(noteProbeSkipped)
		return nil
	}
	rows = build.spread(rows)
	j.buildHasRows = rows.Len > 0
	j.buildHasNull = j.NullAware && hasNull(j.build.keysOf(rows)[0])

	table, err := j.buildTable(rows)
	if err != nil {
		return err
	}
	filters := append(j.probeFilters(d), j.keyFilters(rows)...)
	filters = filters[max(len(filters)-maxKeyFilters, 0):]
	err = x.compute(j.probe.exprs(), j.probe.node, filters, func(w *worker) consumer {
		return j.newProber(w, table, out(w)).push
	})
	if err != nil {
		return err
	}
	return j.emitPreserved(table, out)
}

func (j *joiner) buildTable(rows *vec.Batch) (*joinTable, error) {
	index, err := j.buildIndex(rows)
	if err != nil {
		return nil, err
	}
	table := newJoinTable(rows, index, j.matchFlags(rows.Len))
	table.ranges = j.sortChains(table)
	return table, nil
}

func (j *joiner) buildIndex(rows *vec.Batch) (*joinindex.Index, error) {
	if len(j.build.keys) == 0 {
		return joinindex.EveryRow(rows.Len), nil
	}
	parts := 1
	if j.algorithm == physical.ShuffledHash {
		parts = min(j.x.Workers, 1+rows.Len/j.x.BatchSize)
	}
	return joinindex.Hashed(j.build.keysOf(rows), j.NullSafe, parts, j.x.each)
}

// emitPreserved delivers the table's rows that the join gives by themselves, once every row has probed.
func (j *joiner) emitPreserved(table *joinTable, out sink) error {
	morsels := slices.Collect(slices.Chunk(j.preservedRows(table.matched), j.x.BatchSize))
	return j.x.run(len(morsels), out, func(*worker) morselReader {
		output := j.newAssembler(j.output)
		return func(morsel int, push consumer) error {
			return push(output.tableRows(table, morsels[morsel]))
		}
	})
}

func (j *joiner) preservedRows(matched []atomic.Bool) (rows []int32) {
	for row := range matched {
		if j.build.preserves.keeps(matched[row].Load()) {
			rows = append(rows, int32(row))
		}
	}
	return rows
}
