package exec

import (
	"errors"
	"math"
	"slices"

	"matchbook/engine/internal/compile/physical"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/eval"
	"matchbook/engine/internal/run/function/random"
	"matchbook/engine/types"
)

// The operators in this file take a batch at a time and hold nothing.

// compute delivers the values of expressions over n's rows, in batches that are small enough to be copied.
func (x *execution) compute(exprs []plan.Expr, n plan.Node, filters []keyFilter, out sink) error {
	input := plan.References(exprs...)
	small := func(w *worker) consumer { return bounded(vec.BatchBytes, out(w)) }
	return x.produce(n, demand{input, filters}, x.computing(exprs, input, small))
}

// bounded passes batches on in slices of about the given size at most. A batch is a view, whose rows
// may all share one long string, and so can weigh far more than it holds.
func bounded(bytes int, next consumer) consumer {
	var part vec.Batch
	return func(b *vec.Batch) error {
		n := b.Fitting(0, b.Len, bytes)
		if n == b.Len {
			return next(b)
		}
		for from := 0; from < b.Len; from += n {
			n = b.Fitting(from, min(from+2*n, b.Len), bytes)
			if err := next(part.Slice(b, from, from+n)); err != nil {
				return err
			}
		}
		return nil
	}
}

// computing returns a sink that passes the values of exprs on to out.
func (x *execution) computing(exprs []plan.Expr, input []*plan.Attribute, out sink) sink {
	if slices.EqualFunc(exprs, plan.Exprs(input), plan.Equal) {
		return out
	}
	return func(w *worker) consumer {
		if err := x.ctx.Err(); err != nil { // a long pipeline of wide operators takes seconds to compile
			return func(*vec.Batch) error { return err }
		}
		program := eval.Compile(x.ctx, exprs, input)
		next := out(w)
		return func(b *vec.Batch) error { return program.Each(b, next) }
	}
}

func (x *execution) project(n *plan.Project, d demand, out sink) error {
	output := n.Output()
	positions := positionsOf(d.columns, append(slices.Clip(output), rowAddress))
	exprs := slice.Pick(append(slices.Clip(n.List), rowAddress), positions)
	return x.compute(exprs, n.Child, through(d.filters, output, n.List), out)
}

func (x *execution) filter(n *plan.Filter, d demand, out sink) error {
	if scan, ok := physical.Operator(n.Child).(*physical.Scan); ok {
		return x.scan(scan, plan.Conjuncts(n.Cond), d, out)
	}
	input := columnsOf(d.columns, n.Cond)
	return x.produce(n.Child, demand{input, d.filters}, func(w *worker) consumer {
		filter := eval.CompileFilter(x.ctx, n.Cond, input)
		keep := selecting(positionsOf(d.columns, input), out(w))
		return func(b *vec.Batch) error {
			rows, err := filter.Select(b, nil)
			if err != nil {
				return err
			}
			return keep(b, rows)
		}
	})
}

// selecting returns a function that passes on some columns of a batch, in ascending rows.
func selecting(columns []int, next consumer) func(b *vec.Batch, rows []int32) error {
	chosen := vec.Batch{Cols: make([]*vec.Vector, len(columns))}
	var gathered vec.Batch
	return func(b *vec.Batch, rows []int32) error {
		for i, column := range columns {
			chosen.Cols[i] = b.Cols[column]
		}
		chosen.Len = b.Len
		switch len(rows) {
		case 0:
			return nil
		case b.Len:
			return next(&chosen)
		default:
			return next(gathered.Gather(&chosen, rows))
		}
	}
}

func (x *execution) expand(n *plan.Expand, d demand, out sink) error {
	positions := positionsOf(d.columns, n.Attrs)
	rows := make([][]plan.Expr, len(n.Projections))
	for i, projection := range n.Projections {
		rows[i] = slice.Pick(projection, positions)
	}

	input := plan.References(slices.Concat(rows...)...)
	return x.produce(n.Child, demand{columns: input}, func(w *worker) consumer {
		next := out(w)
		copies := make([]consumer, len(rows))
		for i, row := range rows {
			copies[i] = x.computing(row, input, func(*worker) consumer { return next })(w)
		}
		if !n.ByRow {
			return func(b *vec.Batch) error { return pushToAll(copies, b) }
		}
		return interleavingSmall(copies)
	})
}

// maxInterleaved is the largest batch that Expand copies row by row. That order is slow, and
// shows only in results that are small enough to read.
const maxInterleaved = 256

func interleavingSmall(copies []consumer) consumer {
	var row vec.Batch
	return func(b *vec.Batch) error {
		if b.Len > maxInterleaved {
			return pushToAll(copies, b)
		}
		for i := range b.Len {
			if err := pushToAll(copies, row.Slice(b, i, i+1)); err != nil {
				return err
			}
		}
		return nil
	}
}

func pushToAll(consumers []consumer, b *vec.Batch) error {
	for _, consume := range consumers {
		if err := consume(b); err != nil {
			return err
		}
	}
	return nil
}

func (x *execution) union(n *plan.Union, d demand, out sink) error {
	output := n.Output()
	positions := positionsOf(d.columns, output)
	for _, input := range n.Inputs {
		columns := plan.Exprs(input.Output())
		filters := through(d.filters, output, columns)
		if err := x.compute(slice.Pick(columns, positions), input, filters, out); err != nil {
			return err
		}
	}
	return nil
}

// exchange runs a SinglePartition. The other kinds are carried out by the operator above them.
func (x *execution) exchange(n *physical.Exchange, d demand, out sink) error {
	if n.Distribution != physical.SinglePartition {
		return x.produce(n.Child, d, out)
	}
	return x.alone(out, func(push consumer) error { return x.stream(n.Child, demand{columns: d.columns}, push) })
}

func (x *execution) limit(n *plan.GlobalLimit, d demand, out sink) error {
	return limited(plan.Count(n.N), out, func(out sink) error {
		return x.produce(n.Child, demand{columns: d.columns}, out)
	})
}

// limited stops produce, which has one worker, once it has delivered so many rows.
func limited(left int, out sink, produce func(sink) error) error {
	if left == 0 {
		return nil
	}

	enough := errors.New("the limit is reached")
	err := produce(func(w *worker) consumer {
		var first vec.Batch
		next := out(w)
		return func(b *vec.Batch) error {
			if b.Len < left {
				left -= b.Len
				return next(b)
			}
			if err := next(first.Slice(b, 0, left)); err != nil {
				return err
			}
			return enough
		}
	})
	if errors.Is(err, enough) {
		return nil
	}
	return err
}

func (x *execution) offset(n *plan.Offset, d demand, out sink) error {
	left := plan.Count(n.N)
	return x.produce(n.Child, demand{columns: d.columns}, func(w *worker) consumer {
		var rest vec.Batch
		next := out(w)
		return func(b *vec.Batch) error {
			skipped := min(left, b.Len)
			left -= skipped
			if skipped == b.Len {
				return nil
			}
			return next(rest.Slice(b, skipped, b.Len))
		}
	})
}

func (x *execution) sample(n *plan.Sample, d demand, out sink) error {
	draw := random.Uniform(n.Seed)
	return x.produce(n.Child, demand{columns: d.columns}, func(w *worker) consumer {
		var rows []int32
		keep := selecting(positionsOf(d.columns, d.columns), out(w))
		return func(b *vec.Batch) error {
			rows = rows[:0]
			for row := range int32(b.Len) {
				if drawn := draw(); n.Lower <= drawn && drawn < n.Upper {
					rows = append(rows, row)
				}
			}
			return keep(b, rows)
		}
	})
}

// batchesPerMorsel is the size of a morsel where we are free to choose it.
const batchesPerMorsel = 32

func (x *execution) numbers(n *plan.Range, d demand, out sink) error {
	total := n.Rows()
	size := uint64(x.BatchSize * batchesPerMorsel)
	morsels := min(total/size+1, math.MaxInt)

	return x.run(int(morsels), out, func(*worker) morselReader {
		numbers := vec.New(types.Long)
		b := &vec.Batch{Cols: slices.Repeat([]*vec.Vector{numbers}, len(d.columns))}
		return func(morsel int, push consumer) error {
			from := uint64(morsel) * size
			for end := from + min(size, total-from); from < end; from += uint64(b.Len) {
				b.Len = int(min(end-from, uint64(x.BatchSize)))
				values := vec.Values[int64](numbers.Reset(b.Len))
				first := n.Start + int64(from)*n.Step
				for i := range values {
					values[i] = first + int64(i)*n.Step
				}

				x.scanned(b.Len)
				if err := push(b); err != nil {
					return err
				}
			}
			return nil
		}
	})
}
