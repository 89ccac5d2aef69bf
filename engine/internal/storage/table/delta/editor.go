package delta

import (
	"slices"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/internal/storage/table/delta/datafile"
	"matchbook/engine/internal/storage/table/fanout"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// editor is the transaction of UPDATE, DELETE and MERGE. It writes new rows as they come, and only marks the old ones.
// So it holds a few bits for each row that it changes, however wide that is.
type editor struct {
	*transaction
	allowsRepeats bool
	counts        source.EditCounts
	marks         map[int]*marks // by the number of a file

	changeFiles *datafile.Writer // nil unless the table has a change feed
	changes     *fanout.Writer

	written, inserted, updated []int32 // rows of the current batch
	view                       vec.Batch
}

// marks are rows of one file, by their indexes.
type marks struct{ matched, deleted, updated roaring64.Bitmap }

var _ source.Editor = (*editor)(nil)

func newEditor(tx *transaction, allowsRepeats bool) *editor {
	e := &editor{transaction: tx, allowsRepeats: allowsRepeats, marks: map[int]*marks{}}
	if tx.table.definition().Settings.ChangeDataFeed {
		config := tx.data.Config
		config.ChangeType = &feedColumns[0]
		e.changeFiles = datafile.NewWriter(tx.ctx, config)
		e.changes = e.changeFiles.NewFanout()
	}
	return e
}

func (e *editor) Counts() source.EditCounts { return e.counts }

func (e *editor) Write(b *vec.Batch) error {
	if err := e.classify(b); err != nil {
		return err
	}
	if len(e.written) == 0 {
		return nil
	}
	rows := &vec.Batch{Cols: b.Cols[source.EditColumns:], Len: b.Len}
	if err := e.transaction.Write(e.pick(rows, e.written)); err != nil {
		return err
	}
	if err := e.recordChange(inserted, e.pick(rows, e.inserted)); err != nil {
		return err
	}
	return e.recordChange(afterUpdate, e.pick(rows, e.updated))
}

// classify marks the old rows that a batch edits, and lists those of its own that are to be written.
func (e *editor) classify(b *vec.Batch) error {
	e.written, e.inserted, e.updated = e.written[:0], e.inserted[:0], e.updated[:0]
	addresses := vec.Values[int64](b.Cols[1])
	for row, edit := range vec.Values[source.Edit](b.Cols[0])[:b.Len] {
		if edit == source.InsertRow {
			e.counts[edit]++
			e.written = append(e.written, int32(row))
			e.inserted = append(e.inserted, int32(row))
			continue
		}
		file, index := source.SplitAddress(addresses[row])
		m := e.marksOf(file)
		isFirst := m.matched.CheckedAdd(uint64(index))
		switch {
		case !isFirst && e.allowsRepeats:
			continue
		case !isFirst:
			return errSeveralMatches
		case edit == source.UpdateRow || edit == source.UpdateUnmatchedRow:
			m.updated.Add(uint64(index))
			e.written = append(e.written, int32(row))
			e.updated = append(e.updated, int32(row))
		case edit != source.KeepRow:
			m.deleted.Add(uint64(index))
		}
		e.counts[edit]++
	}
	return nil
}

var errSeveralMatches = sqlerr.New("DELTA_MULTIPLE_SOURCE_ROW_MATCHING_TARGET_ROW_IN_MERGE",
	"Several rows of the source match one row of the target, so it is not clear which should change it.").
	WithHint("Keep one row for each key in the source, as QUALIFY row_number() OVER (PARTITION BY ...) = 1 does.")

func (e *editor) marksOf(file int) *marks {
	m := e.marks[file]
	if m == nil {
		m = new(marks)
		e.marks[file] = m
	}
	return m
}

// pick returns some rows of a batch, which are valid until the next call.
func (e *editor) pick(b *vec.Batch, rows []int32) *vec.Batch {
	switch len(rows) {
	case 0:
		return new(vec.Batch)
	case b.Len:
		return b
	default:
		return e.view.Gather(b, rows)
	}
}

// recordChange adds rows to the change feed, if the table has one.
func (e *editor) recordChange(kind string, rows *vec.Batch) error {
	if e.changes == nil || rows.Len == 0 {
		return nil
	}
	kinds := vec.New(types.String).Fill(kind, rows.Len)
	labelled := &vec.Batch{Cols: append(slices.Clip(rows.Cols), kinds), Len: rows.Len}
	return e.unwritable(e.changes.Write(labelled))
}

func (e *editor) Close() {
	if e.changes != nil {
		e.changes.Release()
		e.changeFiles.Release()
	}
	e.transaction.Close()
}
