package query

import (
	"context"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/storage/source"
)

// Staged is rows that are stored, and seen by nobody until they are committed. It must be closed.
type Staged struct {
	source.Transaction
	Rows int
}

// Stage runs a plan that writes, up to its commit.
func (x *Execution) Stage() (*Staged, error) {
	if _, err := x.Physical(); err != nil {
		return nil, err
	}
	analyzed, _ := x.Analyzed() // which came first
	return StageRows(x.scope.Context, analyzed.(*plan.Write).Sink, func(write func(*vec.Batch) error) error {
		return x.Each(func(b *vec.Batch) (bool, error) { return true, write(b) })
	})
}

// StageRows stages in a sink the rows that produce writes.
func StageRows(ctx context.Context, sink source.Sink, produce func(func(*vec.Batch) error) error) (*Staged, error) {
	transaction, err := sink.Begin(ctx)
	if err != nil {
		return nil, err
	}
	staged := &Staged{Transaction: transaction}
	if err := staged.fill(ctx, produce); err != nil {
		staged.Close()
		return nil, err
	}
	return staged, nil
}

func (s *Staged) fill(ctx context.Context, produce func(func(*vec.Batch) error) error) error {
	err := produce(func(b *vec.Batch) error {
		s.Rows += b.Len
		return s.Write(b)
	})
	if err != nil {
		return err
	}
	if err := s.Flush(); err != nil {
		return err
	}
	return ctx.Err()
}
