package delta

import (
	"context"
	"time"

	"golang.org/x/sync/errgroup"

	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/internal/storage/store"
	"matchbook/engine/internal/storage/table/delta/datafile"
	"matchbook/engine/internal/storage/table/delta/txlog"
	"matchbook/engine/internal/storage/table/fanout"
	"matchbook/engine/sqlerr"
)

// transaction is a commit with new files. They wait in a stage, so that a statement that dies leaves none behind,
// and enter the table's folder just before the log names them.
type transaction struct {
	commit
	ctx       context.Context
	table     *Table
	began     time.Time
	sequences []*source.Sequence

	stage store.Draft
	data  *datafile.Writer
	rows  *fanout.Writer // of data
}

// begin starts a commit on a table that has passed checkWritable.
func (t *Table) begin(ctx context.Context, c commit) (*transaction, error) {
	stage, err := store.BeginDraft(ctx, t.store, t.def.Location)
	if err != nil {
		return nil, store.Unwritable(t.def.Location, err)
	}
	c.definition = t.pending
	c.metrics = map[string]int64{}
	tx := &transaction{commit: c, ctx: ctx, table: t, began: time.Now(), stage: stage}
	tx.data = datafile.NewWriter(ctx, datafile.Config{
		Host:        t.host,
		Definition:  t.definition(),
		Stage:       stage,
		RowsPerFile: t.options.rowsPerFile,
		TargetSize:  t.definition().Settings.TargetFileSize,
	})
	tx.rows = tx.data.NewFanout()
	return tx, nil
}

// Write takes new rows.
func (tx *transaction) Write(b *vec.Batch) error {
	if err := datafile.CheckNotNull(tx.table.definition().Fields(), b); err != nil {
		return err
	}
	return tx.unwritable(tx.rows.Write(b))
}

// Flush closes the data files, and adds them to the commit.
func (tx *transaction) Flush() error {
	if err := tx.rows.Flush(); err != nil {
		return tx.unwritable(err)
	}
	for _, file := range tx.data.Written() {
		file.DataChange = !tx.rearranges
		tx.actions = append(tx.actions, txlog.Action{Add: file})
	}
	return nil
}

// remove adds the removal of a file to the commit.
func (tx *transaction) remove(file *txlog.Add) {
	tx.actions = append(tx.actions, txlog.Action{Remove: file.Removal(time.Now().UnixMilli(), !tx.rearranges)})
}

// Commit adds no version if nothing has changed.
func (tx *transaction) Commit() error {
	tx.recordHighWaterMarks()
	if len(tx.actions) == 0 && tx.definition == nil || tx.table.hasApplied() {
		return nil
	}
	if err := tx.table.checkAppendOnly(&tx.commit); err != nil {
		return err
	}
	// A conflict that is known by now need not leave files for VACUUM to find.
	if _, err := tx.table.catchUp(tx.ctx, &tx.commit, tx.table.log.Latest()); err != nil {
		return err
	}
	if err := tx.stage.MakeFolder(txlog.FolderName); err != nil { // by which IsHalfCreated knows the files for ours
		return tx.unwritable(err)
	}
	if err := tx.stage.Publish(tx.ctx); err != nil {
		return tx.unwritable(err)
	}
	return tx.table.commitFiles(tx.ctx, &tx.commit)
}

func (tx *transaction) recordHighWaterMarks() {
	marks := map[string]int64{}
	for _, sequence := range tx.sequences {
		if last, isUsed := sequence.Last(); isUsed && tx.data.Rows() > 0 {
			marks[sequence.Column] = last
		}
	}
	if len(marks) > 0 {
		tx.definition = tx.table.definition().WithHighWaterMarks(marks)
	}
}

func (tx *transaction) Close() {
	tx.rows.Release()
	tx.data.Release()
	store.Discard(tx.ctx, tx.stage)
}

func (tx *transaction) unwritable(err error) error {
	return store.Unwritable(tx.table.def.Location, err)
}

// fileTotals counts the files that a commit adds, or those that it removes.
type fileTotals struct{ files, bytes int64 }

func (c *commit) totals() (added, removed fileTotals) {
	for _, action := range c.actions {
		if action.Add != nil {
			added.files++
			added.bytes += action.Add.Size
		}
		if action.Remove != nil {
			removed.files++
			removed.bytes += action.Remove.Size
		}
	}
	return added, removed
}

// commitFiles is commit for files that are already in place. It keeps VACUUM out from when it has seen them until
// the log names them.
func (t *Table) commitFiles(ctx context.Context, c *commit) error {
	release, err := store.LockShared(ctx, t.store, t.def.Location)
	if err != nil {
		return store.Unwritable(t.def.Location, err)
	}
	defer release()
	var checks errgroup.Group
	checks.SetLimit(store.RemoteCalls)
	for _, action := range c.actions {
		checks.Go(func() error { return t.checkPresent(ctx, action) })
	}
	if err := checks.Wait(); err != nil {
		return err
	}
	return t.commit(ctx, c)
}

// checkPresent reports an error if a file that an action brings into the table is gone.
func (t *Table) checkPresent(ctx context.Context, action txlog.Action) error {
	var paths []string
	if file := action.Change; file != nil {
		paths = append(paths, txlog.Resolve(t.def.Location, file.Path))
	}
	if file := action.Add; file != nil {
		paths = append(paths, txlog.Resolve(t.def.Location, file.Path))
	}
	if file := action.Add; file != nil && file.DeletionVector != nil {
		path, err := t.vectorPath(file.DeletionVector)
		if err != nil {
			return err
		}
		paths = append(paths, path)
	}
	for _, path := range paths {
		s, err := t.host.Stores.Of(path)
		if err != nil {
			return err
		}
		if path != "" && store.IsAbsent(ctx, s, path) {
			return sqlerr.New("FAILED_READ_FILE.FILE_NOT_EXIST",
				"%s would need the file %s, which is gone, so nothing was committed.", t.name(), path).
				WithHint("VACUUM deletes the files of old versions.")
		}
	}
	return ctx.Err()
}
