package delta

import (
	"maps"
	"slices"
	"time"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/internal/storage/table/delta/deletion"
	"matchbook/engine/internal/storage/table/delta/stats"
	"matchbook/engine/internal/storage/table/delta/txlog"
	"matchbook/engine/internal/storage/table/fanout"
	"matchbook/engine/internal/storage/table/fileset"
)

// editedFile is a data file that has lost rows.
type editedFile struct {
	*txlog.Add
	*marks
	gone *roaring64.Bitmap // now and earlier
	rows int64             // all that it holds
}

// Flush takes the marked rows out of their files, and completes the commit.
func (e *editor) Flush() error {
	edited, err := e.editedFiles()
	if err != nil {
		return err
	}
	if err := e.recordOldRows(edited); err != nil {
		return err
	}

	var surviving []editedFile
	for _, file := range edited {
		e.remove(file.Add)
		if int64(file.gone.GetCardinality()) < file.rows {
			surviving = append(surviving, file)
		}
	}
	if e.table.definition().Settings.DeletionVectors {
		err = e.writeVectors(surviving)
	} else {
		err = e.copySurvivors(surviving)
	}
	if err != nil {
		return e.unwritable(err)
	}
	if err := e.transaction.Flush(); err != nil {
		return err
	}
	e.measure()
	return nil
}

func (e *editor) editedFiles() (edited []editedFile, err error) {
	for _, number := range slices.Sorted(maps.Keys(e.marks)) {
		file := editedFile{Add: e.table.state.Files[number], marks: e.marks[number]}
		if file.deleted.IsEmpty() && file.updated.IsEmpty() {
			continue
		}
		file.gone, err = e.table.deletedRows(e.ctx, file.DeletionVector)
		if err != nil {
			return nil, err
		}
		file.gone.Or(&file.deleted)
		file.gone.Or(&file.updated)
		file.rows, err = e.countRows(file.Add)
		if err != nil {
			return nil, err
		}
		edited = append(edited, file)
	}
	return edited, nil
}

// countRows asks the footer, since a wrong count in the log would lose rows.
func (e *editor) countRows(add *txlog.Add) (int64, error) {
	file, err := e.table.locate(e.ctx, txlog.Resolve(e.table.def.Location, add.Path))
	if err != nil {
		return 0, err
	}
	part, err := e.data.Format.Open(file, nil)
	if err != nil {
		return 0, err
	}
	return int64(part.Stats().Rows), nil
}

// read passes the rows of a file that a mask leaves to emit.
func (e *editor) read(file *txlog.Add, mask fileset.Mask, emit func(*vec.Batch) error) error {
	part := filePart{Add: file, mask: func() (fileset.Mask, error) { return mask, nil }}
	set, err := e.table.setOf(e.ctx, e.table.definition(), []filePart{part})
	if err != nil {
		return err
	}
	return set.Each(e.table.host.Memory, emit)
}

// recordOldRows completes the change feed, if the table has one.
func (e *editor) recordOldRows(edited []editedFile) error {
	if e.changes == nil {
		return nil
	}
	for _, file := range edited {
		if err := e.recordMarked(deleted, file.Add, &file.deleted); err != nil {
			return err
		}
		if err := e.recordMarked(beforeUpdate, file.Add, &file.updated); err != nil {
			return err
		}
	}
	if err := e.changes.Flush(); err != nil {
		return e.unwritable(err)
	}
	for _, file := range e.changeFiles.Written() {
		change := &txlog.Change{Path: file.Path, PartitionValues: file.PartitionValues, Size: file.Size}
		e.actions = append(e.actions, txlog.Action{Change: change})
	}
	return nil
}

func (e *editor) recordMarked(kind string, file *txlog.Add, rows *roaring64.Bitmap) error {
	if rows.IsEmpty() {
		return nil
	}
	record := func(b *vec.Batch) error { return e.recordChange(kind, b) }
	return e.read(file, fileset.Mask{Rows: rows, Inverted: true}, record)
}

// writeVectors adds files again, each with a deletion vector for the rows that are gone.
func (e *editor) writeVectors(files []editedFile) (err error) {
	if len(files) == 0 {
		return nil
	}
	vectors := deletion.NewFile()
	for _, file := range files {
		add := *file.Add
		add.DataChange = true
		add.DeletionVector, err = vectors.Add(file.gone)
		if err != nil {
			return err
		}
		add.Stats, err = stats.Loosened(file.Stats, file.rows)
		if err != nil {
			return err
		}
		e.actions = append(e.actions, txlog.Action{Add: &add})
	}

	staged, err := e.stage.Create(vectors.Name())
	if err != nil {
		return err
	}
	if _, err := staged.Write(vectors.Bytes()); err != nil {
		return err
	}
	return staged.Close()
}

// largeFile is the size from which what is left of a file stays apart, so that its statistics stay as narrow.
// Smaller ones join the new rows, or each edit would leave more files than it found.
const largeFile = 1 << 20

// copySurvivors writes anew the rows of some files that stay.
func (e *editor) copySurvivors(files []editedFile) error {
	var tasks []func() error
	for _, file := range files {
		if file.Size >= largeFile {
			tasks = append(tasks, func() error { return e.copyApart(file) })
		} else if err := e.read(file.Add, fileset.Mask{Rows: file.gone}, e.rows.Write); err != nil {
			return err
		}
	}
	return fanout.Run(e.ctx, e.table.host.Workers, tasks)
}

func (e *editor) copyApart(file editedFile) error {
	to := e.data.NewFanout()
	defer to.Release()
	if err := e.read(file.Add, fileset.Mask{Rows: file.gone}, to.Write); err != nil {
		return err
	}
	return to.Flush()
}

// measure sets the metrics, under the names that Delta gives them for each statement.
func (e *editor) measure() {
	added, removed := e.totals()
	written := e.counts[source.InsertRow] + e.counts.Updated()
	var vectors, changeFiles int64
	for _, action := range e.actions {
		changeFiles += int64(vec.Bit(action.Change != nil))
		if action.Add != nil && action.Add.DeletionVector != nil {
			vectors++
			added.files--
			removed.files--
			added.bytes -= action.Add.Size
			removed.bytes -= action.Add.Size
		}
	}

	for _, metric := range []struct {
		name, inMerge string
		value         int64
	}{
		{"executionTimeMs", "executionTimeMs", time.Since(e.began).Milliseconds()},
		{"numAddedFiles", "numTargetFilesAdded", added.files},
		{"numAddedBytes", "numTargetBytesAdded", added.bytes},
		{"numRemovedFiles", "numTargetFilesRemoved", removed.files},
		{"numRemovedBytes", "numTargetBytesRemoved", removed.bytes},
		{"numAddedChangeFiles", "numTargetChangeFilesAdded", changeFiles},
		{"numDeletionVectorsAdded", "numTargetDeletionVectorsAdded", vectors},
		{"numCopiedRows", "numTargetRowsCopied", e.data.Rows() - written},
		{"numUpdatedRows", "numTargetRowsUpdated", e.counts.Updated()},
		{"numDeletedRows", "numTargetRowsDeleted", e.counts.Deleted()},
		{"numOutputRows", "numOutputRows", e.data.Rows()},
		{"", "numTargetRowsInserted", e.counts[source.InsertRow]},
		{"", "numTargetRowsMatchedUpdated", e.counts[source.UpdateRow]},
		{"", "numTargetRowsMatchedDeleted", e.counts[source.DeleteRow]},
		{"", "numTargetRowsNotMatchedBySourceUpdated", e.counts[source.UpdateUnmatchedRow]},
		{"", "numTargetRowsNotMatchedBySourceDeleted", e.counts[source.DeleteUnmatchedRow]},
	} {
		if e.operation == "MERGE" {
			e.metrics[metric.inMerge] = metric.value
		} else if metric.name != "" {
			e.metrics[metric.name] = metric.value
		}
	}
}
