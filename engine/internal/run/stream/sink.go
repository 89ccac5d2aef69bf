package stream

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/storage/store"
	"matchbook/engine/internal/storage/table"
)

// Sink is the table that a streaming query writes, which takes rows and a checkpoint together, or not at all.
type Sink struct {
	Table table.Checkpointed
	Query string      // the name under which it keeps the checkpoint
	Store store.Store // of the table's folder

	last int64
}

func (s *Sink) path(number int64) string {
	return store.Join(table.CheckpointFolder(s.Table, s.Query), fmt.Sprintf("%d.json", number))
}

// checkpoint returns the last that was committed, or nil.
func (s *Sink) checkpoint(ctx context.Context) (_ []byte, err error) {
	s.last, err = s.Table.LastBatch(ctx, s.Query)
	if err != nil {
		return nil, err
	}
	if s.last != 0 {
		return store.ReadFile(ctx, s.Store, s.path(s.last))
	}
	content, err := store.ReadFile(ctx, s.Store, table.CheckpointFolder(s.Table, s.Query)+".json")
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return content, err
}

// producer writes the rows of one trigger, and returns the checkpoint that follows them.
type producer func(write func(*vec.Batch) error) (checkpoint []byte, err error)

func (s *Sink) append(ctx context.Context, produce producer) error {
	number := max(s.last+1, time.Now().UnixMicro())
	batch, err := s.Table.BeginBatch(ctx, table.Batch{Query: s.Query, Previous: s.last, Number: number})
	if err != nil {
		return err
	}
	defer batch.Close()

	checkpoint, err := produce(batch.Write)
	if err != nil {
		return err
	}
	if err := batch.Flush(); err != nil {
		return err
	}
	if err := store.WriteFile(ctx, s.Store, s.path(number), store.IfAbsent, checkpoint); err != nil {
		return err
	}
	if err := batch.Commit(); err != nil {
		return err
	}
	previous := s.path(s.last)
	s.last = number
	_ = s.Store.Delete(ctx, previous) // the batch is committed, whatever becomes of that
	return nil
}
