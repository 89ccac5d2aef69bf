package stream

import (
	"context"

	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/storage/table"
)

// Sink is the table of a streaming INSERT, which takes rows and a checkpoint together, or not at all.
type Sink struct {
	Table table.Checkpointed
	Query string // the name under which it keeps the checkpoint

	committed []byte
}

// checkpoint returns the last that was committed, or nil.
func (s *Sink) checkpoint(ctx context.Context) (_ []byte, err error) {
	s.committed, err = s.Table.Checkpoint(ctx, s.Query)
	return s.committed, err
}

// producer writes the rows of one trigger, and returns the checkpoint that follows them.
type producer func(write func(*vec.Batch) error) (checkpoint []byte, err error)

func (s *Sink) append(ctx context.Context, produce producer) error {
	batch, err := s.Table.BeginBatch(ctx, s.Query, s.committed)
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
	if err := batch.SetCheckpoint(checkpoint); err != nil {
		return err
	}
	if err := batch.Commit(); err != nil {
		return err
	}
	s.committed = checkpoint
	return nil
}
