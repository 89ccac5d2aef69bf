package folder

import (
	"context"
	"time"

	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/storage/store"
)

// transaction keeps new files in a stage until Commit moves them into the table's folder.
type transaction struct {
	ctx    context.Context
	path   string
	stage  store.Stage
	writer *writer

	// named is the folder of the partition, if any, that the statement names. It exists even if it gets no rows.
	named string
	// replaced, if set, names the files and folders that go. It is called while the table's folder is locked.
	replaced func() ([]string, error)
}

func (t *Table) begin(ctx context.Context) (*transaction, error) {
	f, err := t.format(ctx)
	if err != nil {
		return nil, err
	}
	if err := t.checkWritable(ctx, f); err != nil {
		return nil, err
	}
	system, err := t.fileSystem()
	if err != nil {
		return nil, err
	}
	stage, err := system.Stage(ctx, t.def.Location)
	if err != nil {
		return nil, store.Unwritable(t.def.Location, err)
	}
	return &transaction{ctx: ctx, path: t.def.Location, stage: stage, writer: t.newWriter(ctx, stage, f)}, nil
}

func (t *Table) fileSystem() (store.FileSystem, error) {
	return store.FileSystemOf(t.store, t.def.Location, "changing a table of plain files")
}

func (tx *transaction) Write(b *vec.Batch) error {
	return store.Unwritable(tx.path, tx.writer.write(b))
}

func (tx *transaction) Flush() error {
	if tx.named != "" {
		tx.writer.touched[tx.named] = true
		if err := tx.stage.MakeFolder(tx.named); err != nil {
			return store.Unwritable(tx.path, err)
		}
	}
	return store.Unwritable(tx.path, tx.writer.flush())
}

func (tx *transaction) Commit() error {
	return store.Unwritable(tx.path, tx.stage.Commit(tx.ctx, tx.replaced))
}

// closeTimeout is how long an interrupted statement waits for its stage to be deleted.
// Thousands of partitions take seconds, and the rest of them go in the background.
const closeTimeout = 300 * time.Millisecond

func (tx *transaction) Close() {
	tx.writer.close()
	closed := make(chan struct{})
	go func() {
		tx.stage.Close()
		close(closed)
	}()
	select {
	case <-closed:
		return
	case <-tx.ctx.Done():
	}
	select {
	case <-closed:
	case <-time.After(closeTimeout):
	}
}
