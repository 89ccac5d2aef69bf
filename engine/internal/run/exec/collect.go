package exec

import (
	"cmp"
	"slices"
	"sync"
	"sync/atomic"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/mem"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/types"
)

// collector keeps the rows of an operator's input, in their order, for as long as they fit.
type collector struct {
	x       *execution
	account *mem.Account
	perRow  int64 // the bytes that the operator will need beside each row
	// evict puts rows on disk. Several workers may call it at once.
	evict func([]*vec.Batch) error

	types   []*types.Type
	buffers []buffer // by worker
	evicted atomic.Bool

	mutex     sync.Mutex
	pipelines []*pipeline
}

// buffer is what one worker holds.
type buffer struct {
	chunks []chunk
	bytes  int64
}

// chunk is rows that one worker received from one morsel.
type chunk struct {
	pipeline, morsel int
	rows             *vec.Batch
}

// collect returns the values of exprs over all of n's rows, or none if they have been evicted.
func (c *collector) collect(exprs []plan.Expr, n plan.Node, filters []keyFilter) ([]*vec.Batch, error) {
	c.types = plan.Types(exprs)
	c.buffers = make([]buffer, c.x.Workers)
	if err := c.x.compute(exprs, n, filters, c.open); err != nil {
		return nil, err
	}
	if c.evicted.Load() {
		return nil, c.x.each(len(c.buffers), func(i int) error { return c.flush(&c.buffers[i]) })
	}

	var chunks []chunk
	for _, buf := range c.buffers {
		chunks = append(chunks, buf.chunks...)
	}
	c.buffers = nil
	slices.SortStableFunc(chunks, func(a, b chunk) int { return cmp.Or(a.pipeline-b.pipeline, a.morsel-b.morsel) })
	return rowsOf(chunks), nil
}

func rowsOf(chunks []chunk) []*vec.Batch {
	batches := make([]*vec.Batch, len(chunks))
	for i, chunk := range chunks {
		batches[i] = chunk.rows
	}
	return batches
}

func (c *collector) open(w *worker) consumer {
	buf := &c.buffers[w.id]
	pipeline := c.serial(w.pipeline)
	return func(b *vec.Batch) error {
		if !buf.hasRoomFor(pipeline, w.morsel) {
			buf.chunks = append(buf.chunks, chunk{pipeline, w.morsel, vec.NewBatch(c.types)})
		}
		rows := buf.chunks[len(buf.chunks)-1].rows
		growth := int64(b.Len)*c.perRow - rows.Bytes()
		rows.Append(b, nil)
		growth += rows.Bytes()
		buf.bytes += growth

		c.account.Charge(growth)
		if c.x.mustSpill(c.account, buf.bytes) {
			c.evicted.Store(true)
			return c.flush(buf)
		}
		return nil
	}
}

// hasRoomFor reports whether rows of a morsel can go into the last chunk.
func (buf *buffer) hasRoomFor(pipeline, morsel int) bool {
	if len(buf.chunks) == 0 {
		return false
	}
	last := buf.chunks[len(buf.chunks)-1]
	isSmall := last.rows.Len < vec.BatchSize/2 && last.rows.Bytes() < vec.BatchBytes/2 // growing would copy it
	return last.pipeline == pipeline && last.morsel == morsel && isSmall
}

// mustSpill reports whether a worker should give up its part of what an account holds. One that
// has little leaves that to the others, or it would write tiny pieces.
func (x *execution) mustSpill(account *mem.Account, part int64) bool {
	return !account.Fits(0) && part*2*int64(x.Workers) >= account.Held()
}

// serial numbers the pipelines that feed the collector, one after another.
func (c *collector) serial(p *pipeline) int {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if len(c.pipelines) == 0 || c.pipelines[len(c.pipelines)-1] != p {
		c.pipelines = append(c.pipelines, p)
	}
	return len(c.pipelines)
}

func (c *collector) flush(buf *buffer) error {
	batches := rowsOf(buf.chunks)
	defer c.account.Charge(-buf.bytes)
	*buf = buffer{}
	if len(batches) == 0 {
		return nil
	}
	return c.evict(batches)
}

// concatenate uses batches up, a column at a time, so that little is held twice.
func (x *execution) concatenate(l layout, batches []*vec.Batch) (*vec.Batch, error) {
	whole := vec.NewBatch(plan.Types(l.unique))
	for _, b := range batches {
		whole.Len += b.Len
	}
	return whole, x.each(len(whole.Cols), func(c int) error { return x.concatenateColumn(whole, batches, c) })
}

func (x *execution) concatenateColumn(whole *vec.Batch, batches []*vec.Batch, c int) error {
	if len(batches) == 1 {
		whole.Cols[c] = batches[0].Cols[c]
		return nil
	}

	expectAll(whole.Cols[c], slice.Map(batches, func(b *vec.Batch) *vec.Vector { return b.Cols[c] }))
	for _, b := range batches {
		if err := x.ctx.Err(); err != nil {
			return err
		}
		whole.Cols[c].Append(b.Cols[c], nil)
		b.Cols[c] = nil
	}
	return nil
}

// expectAll makes room in whole for parts, at every depth. Growing by doubling would hold their members three times.
func expectAll(whole *vec.Vector, parts []*vec.Vector) {
	rows, heap := 0, 0
	for _, part := range parts {
		rows += part.Len()
		heap += len(part.Heap)
	}
	whole.Expect(rows, heap)
	for k, kid := range whole.Kids {
		expectAll(kid, slice.Map(parts, func(part *vec.Vector) *vec.Vector { return part.Kids[k] }))
	}
}

// emitRows delivers rows of a batch in the given order.
func (x *execution) emitRows(all *vec.Batch, order []int32, out sink) error {
	morsels := slices.Collect(slices.Chunk(order, x.BatchSize*batchesPerMorsel))
	return x.run(len(morsels), out, func(*worker) morselReader {
		var b vec.Batch
		return func(morsel int, push consumer) error {
			for rows := range slices.Chunk(morsels[morsel], x.BatchSize) {
				if err := push(b.Gather(all, rows)); err != nil {
					return err
				}
			}
			return nil
		}
	})
}
