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
	shelves []shelf // by worker
	evicted atomic.Bool

	mutex     sync.Mutex
	pipelines []*pipeline
}

// shelf is what one worker holds.
type shelf struct {
	chunks []chunk
	bytes  int64
}

// chunk is rows that one worker received from one morsel.
type chunk struct {
	pipeline, morsel int
	rows             *vec.Batch
}

// maxChunkRows keeps chunks small enough to be morsels themselves.
const maxChunkRows = 1 << 16

// collect returns the values of exprs over all of n's rows, or none if they have been evicted.
func (c *collector) collect(exprs []plan.Expr, n plan.Node, filters []keyFilter) ([]*vec.Batch, error) {
	c.types, c.shelves = plan.Types(exprs), make([]shelf, c.x.Workers)
	if err := c.x.compute(exprs, n, filters, c.open); err != nil {
		return nil, err
	}
	if c.evicted.Load() {
		return nil, c.x.each(len(c.shelves), func(i int) error { return c.empty(&c.shelves[i]) })
	}
	var chunks []chunk
	for _, s := range c.shelves {
		chunks = append(chunks, s.chunks...)
	}
	c.shelves = nil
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
	s, pipeline := &c.shelves[w.id], c.serial(w.pipeline)
	return func(b *vec.Batch) error {
		last := len(s.chunks) - 1
		if last < 0 || s.chunks[last].pipeline != pipeline || s.chunks[last].morsel != w.morsel || s.chunks[last].rows.Len >= maxChunkRows {
			s.chunks, last = append(s.chunks, chunk{pipeline, w.morsel, vec.NewBatch(c.types)}), last+1
		}
		rows := s.chunks[last].rows
		growth := int64(b.Len)*c.perRow - rows.Bytes()
		rows.Append(b, nil)
		growth += rows.Bytes()
		s.bytes += growth
		if c.account.Charge(growth); c.x.mustSpill(c.account, s.bytes) {
			c.evicted.Store(true)
			return c.empty(s)
		}
		return nil
	}
}

// mustSpill reports whether a worker should give up its part of what an account holds. One that
// has little leaves that to the others, or it would write tiny pieces.
func (x *execution) mustSpill(account *mem.Account, part int64) bool {
	return !account.Fits(0) && part*2*int64(x.Workers) >= account.Held()
}

func (c *collector) serial(p *pipeline) int {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if len(c.pipelines) == 0 || c.pipelines[len(c.pipelines)-1] != p {
		c.pipelines = append(c.pipelines, p)
	}
	return len(c.pipelines)
}

func (c *collector) empty(s *shelf) error {
	batches, bytes := rowsOf(s.chunks), s.bytes
	defer c.account.Charge(-bytes)
	if *s = (shelf{}); len(batches) == 0 {
		return nil
	}
	return c.evict(batches)
}

// layout is expressions as the columns of a batch in which those that are alike are one.
type layout struct {
	unique    []plan.Expr
	positions []int // of each expression among the unique ones
}

func layoutOf(exprs []plan.Expr) (l layout) {
	places := map[string]int{}
	for _, e := range exprs {
		key := plan.Key(e)
		if _, seen := places[key]; !seen || !plan.Deterministic(e) {
			places[key], l.unique = len(l.unique), append(l.unique, e)
		}
		l.positions = append(l.positions, places[key])
	}
	return l
}

// types returns the type of each expression.
func (l layout) types() []*types.Type { return slice.Pick(plan.Types(l.unique), l.positions) }

// spread returns a column for each expression.
func (l layout) spread(b *vec.Batch) *vec.Batch {
	return &vec.Batch{Cols: slice.Pick(b.Cols, l.positions), Len: b.Len}
}

// concatenate uses batches up, a column at a time, so that little is held twice.
func (x *execution) concatenate(l layout, batches []*vec.Batch) (*vec.Batch, error) {
	if len(batches) == 1 {
		return batches[0], nil
	}
	whole := vec.NewBatch(plan.Types(l.unique))
	for _, b := range batches {
		whole.Len += b.Len
	}
	return whole, x.each(len(whole.Cols), func(c int) error { return x.concatenateColumn(whole, batches, c) })
}

func (x *execution) concatenateColumn(whole *vec.Batch, batches []*vec.Batch, c int) error {
	heap := 0
	for _, b := range batches {
		heap += len(b.Cols[c].Heap)
	}
	whole.Cols[c].Expect(whole.Len, heap)
	for _, b := range batches {
		if err := x.ctx.Err(); err != nil {
			return err
		}
		whole.Cols[c].Append(b.Cols[c], nil)
		b.Cols[c] = nil
	}
	return nil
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
