package folder

import (
	"bytes"
	"context"
	"errors"
	"io/fs"

	"matchbook/engine/internal/storage/store"
	"matchbook/engine/internal/storage/table"
	"matchbook/engine/sqlerr"
)

// checkpointName is that of a file among the table's, hidden from its readers.
func checkpointName(query string) string { return "_stream-" + query + ".json" }

// Checkpoint implements table.Checkpointed.
func (t *Table) Checkpoint(ctx context.Context, query string) ([]byte, error) {
	release, err := store.LockShared(ctx, t.store, t.def.Location)
	if err != nil {
		return nil, store.Unreadable(t.def.Location, err)
	}
	defer release()
	return t.readCheckpoint(ctx, query)
}

func (t *Table) readCheckpoint(ctx context.Context, query string) ([]byte, error) {
	content, err := store.ReadFile(ctx, t.store, store.Join(t.def.Location, checkpointName(query)))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, store.Unreadable(t.def.Location, err)
	}
	return content, nil
}

// BeginBatch keeps two kernels that run a query under one name from both appending the same rows.
func (t *Table) BeginBatch(ctx context.Context, query string, previous []byte) (table.Batch, error) {
	checkUnchanged := func() error {
		current, err := t.readCheckpoint(ctx, query)
		if err != nil || bytes.Equal(current, previous) {
			return err
		}
		return sqlerr.New("CONCURRENT_QUERY",
			"The query's checkpoint in %s was changed by something else.", t.def.Location).
			WithHint("The table was dropped or moved, or another kernel runs a query of this name.")
	}
	if _, err := t.fileSystem(); err != nil { // the rows and the checkpoint are two files
		return nil, err
	}
	if err := checkUnchanged(); err != nil {
		return nil, err
	}
	tx, err := t.begin(ctx)
	if err != nil {
		return nil, err
	}
	tx.replaced = func() ([]string, error) { return nil, checkUnchanged() }
	return batch{tx, checkpointName(query)}, nil
}

type batch struct {
	*transaction
	checkpointName string
}

func (b batch) SetCheckpoint(checkpoint []byte) error {
	file, err := b.stage.Create(b.checkpointName)
	if err != nil {
		return store.Unwritable(b.path, err)
	}
	_, err = file.Write(checkpoint)
	return store.Unwritable(b.path, errors.Join(err, file.Close()))
}
