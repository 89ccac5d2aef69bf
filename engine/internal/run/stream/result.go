package stream

import (
	"slices"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/sqlerr"
)

// The most that a live result keeps of the rows that are final.
const (
	maxResultRows  = 1_000_000
	maxResultBytes = 64 << 20
)

// memorySink keeps the latest rows of a live result. No checkpoint holds them.
type memorySink struct {
	input   plan.Node
	out     *Slot
	batches []*vec.Batch // that never change, since results share them
	rows    int
	bytes   int64
	dropped int64
}

func (p *Program) newMemorySink(n plan.Node) (*memorySink, plan.Node) {
	out, rows := newSlot("MemorySink", n.Output(), n)
	m := &memorySink{input: n, out: out}
	p.stages = append(p.stages, m)
	p.previewers = append(p.previewers, m)
	return m, rows
}

func (m *memorySink) advance(s *step) error {
	return s.run(m.input, func(b *vec.Batch) error {
		own := b.Empty()
		if last := len(m.batches) - 1; last >= 0 && m.batches[last].Len+b.Len <= vec.BatchSize {
			own.Append(m.batches[last], nil)
			m.release(last)
		}
		own.Append(b, nil)
		m.batches = append(m.batches, own)
		m.rows += own.Len
		m.bytes += own.Bytes()

		for len(m.batches) > 1 && (m.rows > maxResultRows || m.bytes > maxResultBytes) {
			m.dropped += int64(m.batches[0].Len)
			m.release(0)
		}
		return nil
	})
}

func (m *memorySink) release(i int) {
	m.rows -= m.batches[i].Len
	m.bytes -= m.batches[i].Bytes()
	m.batches = slices.Delete(m.batches, i, i+1)
}

func (m *memorySink) preview(*step) error {
	m.out.hold(source.NewMemory(m.out.schema, m.batches))
	return nil
}

// computeResult puts the live result, as it stands, in the query's progress.
func (q *Query) computeResult() error {
	defer q.freeBuffers()
	if err := q.preview(); err != nil {
		return err
	}
	q.progress.Dropped = 0
	for _, s := range q.stages {
		if m, ok := s.(*memorySink); ok {
			q.progress.Dropped += m.dropped
		}
	}

	q.progress.Appends = q.latest != nil
	if q.progress.Appends {
		q.progress.Rows = source.NewMemory(q.schema, q.latest.batches)
		return nil
	}
	var batches []*vec.Batch
	err := q.run(q.Root, func(b *vec.Batch) error {
		own := b.Empty()
		own.Append(b, nil)
		batches = append(batches, own)
		return q.account.Reserve(own.Bytes(), "The result of the streaming query")
	})
	if err != nil {
		return withSmallerResultHint(err)
	}
	q.progress.Rows = source.NewMemory(q.schema, batches)
	return nil
}

func withSmallerResultHint(err error) error {
	if e := sqlerr.From(err); e.Class == "UNABLE_TO_ACQUIRE_MEMORY" {
		return e.WithHint("Show fewer groups, with ORDER BY and LIMIT, or MERGE them into a Delta table.")
	}
	return err
}
