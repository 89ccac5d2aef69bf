// Package state keeps what a streaming query remembers, in tables that may be far larger than memory.
//
// A table is a log-structured merge tree. Changes gather in memory, and are then sorted into a run, which never
// changes. A read merges the runs, and takes each row from the newest that has it. Runs of a like size are merged
// into one, so there are few. A checkpoint need only store those that are new.
package state

import (
	"context"
	"math"
	"slices"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/mem"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/exec/radix"
	"matchbook/engine/types"
)

// Never is the time of a row that does not expire.
const Never = math.MaxInt64

// Ids are even. A row under the odd number after its id is a tombstone, which says that it was deleted.
const (
	idStep    = 2
	tombstone = 1
)

// Table is rows that are found by their hashes, and expire with time. It serves one goroutine.
type Table struct {
	Summary
	columns []*types.Type // with its own
	pool    *mem.Pool
	account *mem.Account

	runs    []*Run // the oldest first
	settled int    // how many of them were there when Settle was last called
	pending Rows   // the changes that are not in a run yet
	credit  int64  // the rows that Tidy may read
	merger  merger
}

// Summary is all that there is to a table besides its runs.
type Summary struct {
	Rows      int64 `json:"rows"`
	LastID    int64 `json:"lastId"`
	Watermark int64 `json:"watermark"` // the rows with an earlier time are gone
}

// NewTable returns an empty table, which must be opened.
func NewTable(columns []*types.Type) *Table {
	t := &Table{Summary: Summary{Watermark: math.MinInt64}, columns: slices.Concat(columns, OwnColumns)}
	t.pending = t.newRows()
	t.merger.pool = t.newRows()
	return t
}

// Open gives the table its memory.
func (t *Table) Open(pool *mem.Pool) {
	t.pool = pool
	t.account = pool.Open()
}

// Close frees the table's memory and files.
func (t *Table) Close() {
	t.dropRuns(0)
	t.account.Close()
}

func (t *Table) newRows() Rows { return Rows{vec.NewBatch(t.columns)} }

// Columns returns the types of the values.
func (t *Table) Columns() []*types.Type { return t.columns[:len(t.columns)-len(OwnColumns)] }

// Bytes returns the size of the runs, in memory and on disk.
func (t *Table) Bytes() (size int64) {
	for _, r := range t.runs {
		size += r.size
	}
	return size
}

// ChunkBytes returns how many bytes of rows are best looked up, or put, at a time.
// A lookup of many rows reads most of the table, so a large table wants large chunks.
func (t *Table) ChunkBytes() int64 {
	const least, most = 2 << 20, 128 << 20
	return min(max(t.Bytes(), least), most, max(t.pool.Limit()/32, 64<<10))
}

// Put adds the rows that have no id, and gives the others their new values. None may have expired.
func (t *Table) Put(ctx context.Context, rows Rows) error {
	ids := t.addPending(rows)
	for i, id := range ids {
		if id == 0 {
			t.LastID += idStep
			t.Rows++
			ids[i] = t.LastID
		}
	}
	return t.flushIfFull(ctx)
}

// Delete removes rows that were read from the table.
func (t *Table) Delete(ctx context.Context, rows Rows) error {
	ids := t.addPending(rows)
	for i := range ids {
		ids[i] |= tombstone
	}
	t.Rows -= int64(rows.Len)
	return t.flushIfFull(ctx)
}

// addPending returns the ids of the copies that it makes.
func (t *Table) addPending(rows Rows) []int64 {
	first := t.pending.Len
	t.pending.Append(rows.Batch, nil)
	t.credit += int64(rows.Len)
	return t.pending.IDs()[first:]
}

func (t *Table) flushIfFull(ctx context.Context) error {
	if t.pending.Bytes() < 2*t.ChunkBytes() {
		return nil
	}
	return t.flush(ctx)
}

// flush makes a run of the pending changes.
func (t *Table) flush(ctx context.Context) error {
	rows := t.pending
	if rows.Len == 0 {
		return nil
	}
	order := ascending(ctx, rows.Len, rows.Cols[len(t.Columns()):][:2]...)
	if err := ctx.Err(); err != nil {
		return err
	}

	w := t.newRunWriter()
	defer w.abandon()
	if err := w.write(rows, order); err != nil {
		return err
	}
	r, err := w.finish()
	if err != nil {
		return err
	}
	t.pending.Clear()
	t.runs = append(t.runs, r)
	return t.compact(ctx, t.oldestToMerge(t.settled), math.MinInt64)
}

// ascending returns n rows in the order of some BIGINT columns.
func ascending(ctx context.Context, n int, columns ...*vec.Vector) []int32 {
	order := plan.Ascending(plan.Lit(nil, types.Long))
	return radix.Sort(ctx, slices.Repeat([]*plan.SortOrder{order}, len(columns)), columns, n)
}

// Settle ends a trigger. It lets go of expired rows, and merges the new runs with older ones.
func (t *Table) Settle(ctx context.Context) error {
	if err := t.flush(ctx); err != nil {
		return err
	}
	var stored int64
	t.runs = slices.DeleteFunc(t.runs, func(r *Run) bool {
		if r.latest < t.Watermark {
			r.close()
			return true
		}
		stored += r.rows
		return false
	})

	oldest := t.oldestToMerge(0)
	if isMostlyDead := stored > 3*t.Rows+vec.BatchSize; isMostlyDead {
		oldest = 0
	}
	err := t.compact(ctx, oldest, t.Watermark)
	t.settled = len(t.runs)
	return err
}

// oldestToMerge returns the first run, from some run on, that is no larger than all those after it.
// So each run that stays is larger than the rest, and a row is copied only as often as the rows after it double.
func (t *Table) oldestToMerge(from int) int {
	oldest := len(t.runs)
	var newer int64
	for i := len(t.runs) - 1; i >= from; i-- {
		if t.runs[i].rows <= newer {
			oldest = i
		}
		newer += t.runs[i].rows
	}
	return oldest
}

// compact merges the runs from the oldest given on, and leaves out the rows that a watermark has passed.
func (t *Table) compact(ctx context.Context, oldest int, watermark int64) error {
	if oldest >= len(t.runs) {
		return nil
	}
	w := t.newRunWriter()
	defer w.abandon()
	wanted := selection{from: watermark, to: Never, tombstones: oldest > 0}
	if err := t.merge(ctx, t.runs[oldest:], wanted, w.write); err != nil {
		return err
	}
	merged, err := w.finish()
	if err != nil {
		return err
	}
	t.dropRuns(oldest)
	if merged.rows > 0 {
		t.runs = append(t.runs, merged)
	}
	return nil
}

// dropRuns frees the runs from the oldest given on.
func (t *Table) dropRuns(oldest int) {
	for _, r := range t.runs[oldest:] {
		r.close()
	}
	t.runs = slices.Delete(t.runs, oldest, len(t.runs))
}
