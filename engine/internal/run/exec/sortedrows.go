package exec

import (
	"iter"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/mem"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/sqlerr"
)

// rowRange is the rows [from, to) of a sequence.
type rowRange struct{ from, to int }

func (r rowRange) len() int { return r.to - r.from }

// pieces yields r in parts of at most size rows.
func (r rowRange) pieces(size int) iter.Seq[rowRange] {
	return func(yield func(rowRange) bool) {
		for from := r.from; from < r.to; from += size {
			if !yield(rowRange{from, min(from+size, r.to)}) {
				return
			}
		}
	}
}

// sortedRows is the result of a Sort, for an operator that reads it from any position. The last columns are the keys.
type sortedRows struct {
	x         *execution
	account   *mem.Account
	count     int
	batchSize int // how many rows are read at once
	firstKey  int

	held   *vec.Batch // in any order; nil if the rows are on disk
	order  []int32    // of held
	stored *storedRows
}

// sortAndKeep runs the Sort n, and keeps the values of exprs over its rows. The last of exprs are those of order.
func (x *execution) sortAndKeep(
	n plan.Node, exprs []plan.Expr, order []*plan.SortOrder, filters []keyFilter,
) (*sortedRows, error) {
	counters, leave := x.Profile.enter(n)
	defer leave()
	s := &sortedRows{x: x, account: x.account(), batchSize: x.BatchSize, firstKey: len(exprs) - len(order)}
	isKept := false
	defer func() {
		if !isKept { // also after a panic
			s.close()
		}
	}()

	if err := s.fill(n.Children()[0], layoutOf(exprs), order, filters); err != nil {
		return nil, sqlerr.At(err, n.Span())
	}
	counters.addRows(s.count)
	isKept = true
	return s, nil
}

func (s *sortedRows) fill(input plan.Node, l layout, order []*plan.SortOrder, filters []keyFilter) error {
	held, runs, err := s.x.collectToSort(input, l, order, filters, s.account)
	if err != nil {
		return err
	}
	if held != nil {
		s.held = held
		s.count = held.Len
		s.order, err = s.x.order(order, held.Cols[s.firstKey:], held.Len)
		return err
	}
	s.batchSize = min(s.batchSize, runs.rowsIn(vec.BatchBytes))
	s.stored, err = runs.store(l, func(*vec.Batch) {})
	s.count = s.stored.count
	return err
}

func (s *sortedRows) close() { s.account.Close() }

// read returns some rows, in memory of their own.
func (s *sortedRows) read(r rowRange) (*vec.Batch, error) { return s.readColumns(0, r) }

// readKeys is read of the keys alone.
func (s *sortedRows) readKeys(r rowRange) (*vec.Batch, error) { return s.readColumns(s.firstKey, r) }

func (s *sortedRows) readColumns(first int, r rowRange) (*vec.Batch, error) {
	if s.held == nil {
		return s.stored.read(s.x.ctx, first, r)
	}
	columns := &vec.Batch{Cols: s.held.Cols[first:]}
	return new(vec.Batch).Gather(columns, s.order[r.from:r.to]), s.x.ctx.Err()
}
