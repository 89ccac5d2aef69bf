package stream

import (
	"context"
	"time"

	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/internal/storage/store"
	"matchbook/engine/internal/storage/table"
)

// Sink is the table that a streaming query writes. Each batch stores its checkpoint under a new number, and
// then commits that number with its rows. So after a crash, the rows and the checkpoint both count, or neither does.
type Sink struct {
	table   table.Checkpointed
	query   string
	folder  checkpointFolder
	last    int64 // the number of the batch
	written int64 // rows
}

// NewSink returns the sink of the query that has a name.
func NewSink(t table.Checkpointed, query string, stores store.Router) (*Sink, error) {
	path := table.CheckpointFolder(t, query)
	files, err := stores.Of(path)
	return &Sink{table: t, query: query, folder: checkpointFolder{files, path}}, err
}

// lastCheckpoint returns the last that was committed, or nil.
func (s *Sink) lastCheckpoint(ctx context.Context) (_ []byte, err error) {
	s.last, err = s.table.LastBatch(ctx, s.query)
	if err != nil {
		return nil, err
	}
	if s.last == 0 {
		if content, err := s.folder.readEarlierFormat(ctx); content != nil || err != nil {
			return content, err
		}
		if err := s.remind(ctx); s.last == 0 || err != nil {
			return nil, err
		}
	}
	return s.folder.read(ctx, s.last)
}

// remind commits the last batch's number again, for a table that has forgotten it, as Kafka does after some days.
// A checkpoint is deleted only once the next is committed. So a lone one was committed, or is the first,
// which has no rows.
func (s *Sink) remind(ctx context.Context) error {
	files, err := s.folder.list(ctx)
	if err != nil {
		return err
	}
	var batches []int64
	for name, batch := range files {
		if name == checkpointName(batch) {
			batches = append(batches, batch)
		}
	}
	switch len(batches) {
	case 0:
		return nil
	case 1:
		return s.commitAs(ctx, batches[0], noRows, func() error { return nil })
	default:
		return mismatch("but no longer says whether its last batch was committed")
	}
}

// producer writes the rows of one batch.
type producer func(write func(*vec.Batch) error) error

func noRows(func(*vec.Batch) error) error { return nil }

// commit stores some rows, and the checkpoint that save returns after them.
func (s *Sink) commit(ctx context.Context, produce producer, save func(*checkpointWriter) (*checkpoint, error)) error {
	// By the clock, so that the files of a batch that failed, here or in another kernel, are not in the way.
	number := max(s.last+1, time.Now().UnixMicro())
	w := &checkpointWriter{checkpointFolder: s.folder, ctx: ctx, batch: number, needed: map[string]bool{}}
	err := s.commitAs(ctx, number, produce, func() error {
		c, err := save(w)
		if err != nil {
			return err
		}
		return w.finish(c)
	})
	if err != nil {
		return err
	}
	w.deleteEarlier()
	return nil
}

func (s *Sink) commitAs(ctx context.Context, number int64, produce producer, prepare func() error) error {
	tx, err := s.table.BeginBatch(ctx, table.Batch{Query: s.query, Previous: s.last, Number: number})
	if err != nil {
		return err
	}
	defer tx.Close()

	var rows int64
	err = produce(func(b *vec.Batch) error {
		rows += int64(b.Len)
		return tx.Write(b)
	})
	if err != nil {
		return err
	}
	for _, next := range []func() error{tx.Flush, prepare, tx.Commit} {
		if err := next(); err != nil {
			return err
		}
	}

	if editor, ok := tx.(source.Editor); ok {
		counts := editor.Counts()
		rows = counts.Updated() + counts.Deleted() + counts[source.InsertRow]
	}
	s.last = number
	s.written += rows
	return nil
}
