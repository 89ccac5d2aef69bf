package folder

import (
	"context"
	"errors"

	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/storage/store"
	"matchbook/engine/internal/storage/table"
	"matchbook/engine/internal/storage/table/clones"
)

// transaction keeps new files in a stage until Commit moves them into the table's folder.
type transaction struct {
	ctx    context.Context
	host   table.Host
	store  store.Store
	path   string
	stage  store.Stage
	writer *writer

	isSave, marksSuccess, isPartitioned bool
	hasRows                             bool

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
	stage, err := t.stage(ctx)
	if err != nil {
		return nil, store.Unwritable(t.def.Location, err)
	}
	return &transaction{
		ctx:           ctx,
		host:          t.host,
		store:         t.store,
		path:          t.def.Location,
		stage:         stage,
		writer:        t.newWriter(ctx, stage, f),
		isPartitioned: t.def.Partitioned > 0,
	}, nil
}

func (tx *transaction) Write(b *vec.Batch) error {
	tx.hasRows = tx.hasRows || b.Len > 0
	return store.Unwritable(tx.path, tx.writer.Write(b))
}

func (tx *transaction) Flush() error {
	if tx.named != "" {
		tx.writer.Touched()[tx.named] = true
		if err := tx.stage.MakeFolder(tx.named); err != nil {
			return store.Unwritable(tx.path, err)
		}
	}
	err := tx.writer.Flush()
	if err == nil && tx.isSave {
		err = tx.completeSave()
	}
	return store.Unwritable(tx.path, err)
}

// errConverted keeps rows from a folder in which only those that a log names would count.
var errConverted = errors.New("it was converted to Delta meanwhile")

func (tx *transaction) Commit() error {
	err := tx.stage.Commit(tx.ctx, func() ([]string, error) {
		if store.HasFolder(tx.ctx, tx.store, store.Join(tx.path, "_delta_log")) {
			return nil, errConverted
		}
		if tx.replaced == nil {
			return nil, nil
		}
		names, err := tx.replaced()
		if err != nil {
			return nil, err
		}
		paths := slice.Map(names, func(name string) string { return store.Join(tx.path, name) })
		return names, clones.CheckUnneeded(tx.ctx, tx.host, tx.path, paths...)
	})
	if err == nil && tx.marksAfterCommit() {
		// The rows are in, so an error here would only have them written twice.
		_ = store.WriteFile(tx.ctx, tx.store, store.Join(tx.path, successMark), store.Replace, nil)
	}
	return store.Unwritable(tx.path, err)
}

func (tx *transaction) Close() {
	tx.writer.close()
	store.Discard(tx.ctx, tx.stage)
}
