package folder

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"

	"matchbook/engine/internal/storage/source"
	"matchbook/engine/internal/storage/store"
	"matchbook/engine/internal/storage/table"
)

// batchRecord is the file by which a plain folder knows a query's last batch. Up to format 2, it was the checkpoint.
type batchRecord struct {
	Version int   `json:"version"`
	Batch   int64 `json:"batch"`
}

const batchRecordVersion = 3

func batchRecordName(query string) string { return table.CheckpointPrefix + query + ".json" }

// LastBatch implements table.Checkpointed.
func (t *Table) LastBatch(ctx context.Context, query string) (int64, error) {
	release, err := store.LockShared(ctx, t.store, t.def.Location)
	if err != nil {
		return 0, store.Unreadable(t.def.Location, err)
	}
	defer release()
	return t.readLastBatch(ctx, query)
}

func (t *Table) readLastBatch(ctx context.Context, query string) (int64, error) {
	path := store.Join(t.def.Location, batchRecordName(query))
	content, err := store.ReadFile(ctx, t.store, path)
	if errors.Is(err, fs.ErrNotExist) {
		return 0, nil
	}
	if err != nil {
		return 0, store.Unreadable(path, err)
	}
	var record batchRecord
	_ = json.Unmarshal(content, &record) // without a number, the query reads the file itself, and says what is wrong
	return record.Batch, nil
}

// BeginBatch implements table.Checkpointed.
func (t *Table) BeginBatch(ctx context.Context, b table.Batch) (source.Transaction, error) {
	checkUnchanged := func() error {
		last, err := t.readLastBatch(ctx, b.Query)
		if err != nil || last == b.Previous {
			return err
		}
		return table.ConcurrentQuery(t)
	}
	if _, err := t.fileSystem(); err != nil { // the rows and the number are two files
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
	return batch{tx, b}, nil
}

type batch struct {
	*transaction
	table.Batch
}

// Flush stages the batch's number after its rows.
func (b batch) Flush() error {
	if err := b.transaction.Flush(); err != nil {
		return err
	}
	file, err := b.stage.Create(batchRecordName(b.Query))
	if err != nil {
		return store.Unwritable(b.path, err)
	}
	err = json.NewEncoder(file).Encode(batchRecord{Version: batchRecordVersion, Batch: b.Number})
	return store.Unwritable(b.path, errors.Join(err, file.Close()))
}
