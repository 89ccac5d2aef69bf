package topic

import (
	"cmp"
	"context"
	"errors"
	"io/fs"

	"github.com/google/uuid"

	"matchbook/engine/internal/storage/kafka"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/internal/storage/store"
	"matchbook/engine/internal/storage/table"
	"matchbook/engine/sqlerr"
)

// Each batch of a streaming query is one transaction, whose mark is the batch's number. All have the same id, so each
// begins by aborting what a crash has left open, and by fencing whoever left it.

// idPath returns the file with the id of a query's transactions.
// That is random, since another warehouse may have the same names and paths.
func (t *Table) idPath(query string) string { return table.CheckpointFolder(t, query) + ".id" }

// LastBatch implements table.Checkpointed.
func (t *Table) LastBatch(ctx context.Context, query string) (int64, error) {
	if !t.def.InCatalog {
		return 0, sqlerr.New("UNSUPPORTED_STREAMING_OPERATION",
			"%s is temporary, so it has no folder for the query's checkpoint.", t.def.Name).
			WithHint("Write CREATE TABLE ... USING kafka.")
	}
	if err := t.createID(ctx, query); err != nil {
		return 0, err
	}
	tx, err := t.newTransaction(ctx, query)
	if err != nil {
		return 0, err
	}
	defer tx.Close()
	if err := reachAndBegin(tx); err != nil {
		return 0, err
	}
	last, err := tx.LastMark()
	return last.Number, err
}

func (t *Table) createID(ctx context.Context, query string) error {
	files, err := t.host.Stores.Of(t.def.Location)
	if err != nil {
		return err
	}
	err = store.WriteFile(ctx, files, t.idPath(query), store.IfAbsent, []byte(uuid.NewString()))
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	return store.Unwritable(t.idPath(query), err)
}

func (t *Table) newTransaction(ctx context.Context, query string) (*kafka.Transaction, error) {
	files, err := t.host.Stores.Of(t.def.Location)
	if err != nil {
		return nil, err
	}
	id, err := store.ReadFile(ctx, files, t.idPath(query))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, table.ConcurrentQuery(t)
	}
	if err != nil {
		return nil, store.Unreadable(t.idPath(query), err)
	}
	return t.sink.producer.NewTransaction(ctx, query+"-"+string(id))
}

// BeginBatch implements table.Checkpointed.
func (t *Table) BeginBatch(ctx context.Context, b table.Batch) (source.Transaction, error) {
	tx, err := t.newTransaction(ctx, b.Query)
	if err != nil {
		return nil, err
	}
	next := &batch{transaction: transaction{Transaction: tx, sink: t.sink}, Batch: b, table: t}
	if err := next.begin(); err != nil {
		tx.Close()
		return nil, err
	}
	return next, nil
}

type batch struct {
	transaction
	table.Batch
	table *Table
	last  kafka.Mark
}

func (b *batch) begin() error {
	// A query that has been overtaken must not fence the one that took its place.
	if err := b.checkLast(); err != nil {
		return err
	}
	if err := b.Begin(); err != nil {
		return err
	}
	return b.checkLast()
}

func (b *batch) checkLast() (err error) {
	b.last, err = b.LastMark()
	if err != nil {
		return err
	}
	// There is no mark once it has expired. One that is earlier, before Begin, is about to be replaced by Previous.
	if b.last.Number > b.Previous {
		return table.ConcurrentQuery(b.table)
	}
	return nil
}

// Flush adds the batch's number to its records.
func (b *batch) Flush() error {
	if err := b.transaction.Flush(); err != nil {
		return err
	}
	topic := cmp.Or(b.sink.producer.Topic, b.last.Topic, b.lastTopic)
	if topic == "" { // the query has yet to write a record, so it can repeat none
		return nil
	}
	return b.SetMark(kafka.Mark{Topic: topic, Number: b.Number})
}
