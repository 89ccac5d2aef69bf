package stream

import (
	"slices"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/exec"
	"matchbook/engine/types"
)

// stage is an operator that remembers something from one trigger to the next.
type stage interface {
	// advance takes in the new rows of its input, and fills its slots with those that it gives.
	advance(s *step) error
	// state returns what a checkpoint must keep. The number and types of the batches never change.
	state() []*vec.Batch
	restore(state []*vec.Batch) error
	size() (rows int, bytes int64)
}

// step is one pass through the stages. Rows that are past at its start are late, and
// groups that are past at its end close, so what one stage closes is never late for the next.
type step struct {
	run         func(plan.Node, func(*vec.Batch) error) error
	checkMemory func(bytes int64) error // says whether so much more could be held
	start, end  int64                   // watermarks
	late        int64
}

// each passes on the rows of a plan that are not late by the time column.
func (s *step) each(n plan.Node, c timeColumn, emit func(*vec.Batch) error) error {
	var timely vec.Batch
	return s.run(n, func(b *vec.Batch) error {
		late, rows := c.split(b, s.start)
		s.late += int64(len(late))
		switch {
		case len(rows) == 0:
			return nil
		case len(late) == 0:
			return emit(b)
		default:
			return emit(timely.Gather(b, rows))
		}
	})
}

// collect returns the rows of a plan that are not late by the time column.
func (s *step) collect(n plan.Node, c timeColumn) (*vec.Batch, error) {
	rows := vec.NewBatch(plan.Types(n.Output()))
	return rows, s.gather(n, c, rows)
}

// gather adds to rows those of a plan that are not late by the time column.
func (s *step) gather(n plan.Node, c timeColumn, rows *vec.Batch) error {
	return s.each(n, c, func(b *vec.Batch) error {
		rows.Append(b, nil)
		return s.checkMemory(rows.Bytes())
	})
}

// copyOf returns the listed rows of b in a batch of their own.
func copyOf(b *vec.Batch, rows []int32) *vec.Batch {
	copied := vec.NewBatch(typesOf(b))
	if len(rows) > 0 {
		copied.Append(b, rows)
	}
	return copied
}

func typesOf(b *vec.Batch) []*types.Type {
	columns := make([]*types.Type, len(b.Cols))
	for i, column := range b.Cols {
		columns[i] = column.Type
	}
	return columns
}

// limit lets the first rows through.
type limit struct {
	input plan.Node
	out   *Slot
	left  int
}

func (p *Program) globalLimit(n *plan.GlobalLimit) plan.Node {
	out, rows := newSlot("StreamingGlobalLimit "+plan.Text(n.N), n.Output(), n.Child)
	p.stages = append(p.stages, &limit{input: n.Child, out: out, left: plan.Count(n.N)})
	return rows
}

func (l *limit) advance(s *step) error {
	rows := vec.NewBatch(plan.Types(l.input.Output()))
	err := s.run(l.input, func(b *vec.Batch) error {
		if l.left == 0 {
			return exec.ErrStop
		}
		taken := min(b.Len, l.left)
		rows.Append(new(vec.Batch).Slice(b, 0, taken), nil)
		l.left -= taken
		return nil
	})
	l.out.fill(rows)
	return err
}

func (l *limit) state() []*vec.Batch {
	return []*vec.Batch{vec.BatchOf([]*types.Type{types.Long}, [][]any{{int64(l.left)}})}
}

func (l *limit) restore(state []*vec.Batch) error {
	l.left = int(state[0].Cols[0].Get(0).(int64))
	return nil
}

func (*limit) size() (int, int64) { return 0, 0 }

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
	return m, rows
}

func (m *memorySink) advance(s *step) error {
	return s.run(m.input, func(b *vec.Batch) error {
		own := vec.NewBatch(typesOf(b))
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

func (*memorySink) state() []*vec.Batch        { return nil }
func (*memorySink) restore([]*vec.Batch) error { return nil }
func (*memorySink) size() (int, int64)         { return 0, 0 }
