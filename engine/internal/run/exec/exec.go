// Package exec runs physical plans.
//
// A plan runs as a series of pipelines. In each, a source is cut into numbered morsels: shares of its
// rows that one worker takes at a time. Workers claim morsels and push their batches through
// operators into a sink, with no channels in between. An operator that needs all of its input
// first runs that input's pipelines, and then is the source of the next.
package exec

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync"
	"time"

	"matchbook/engine/backend"
	"matchbook/engine/internal/compile/physical"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/mem"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/sqlerr"
)

// Options are the resources of a run. Zero values are the defaults.
type Options struct {
	Workers, BatchSize int
	Memory             *mem.Pool
	Profile            *Profile // nil measures nothing
}

// ErrStop is what the receiver of a run's rows returns when it has enough.
var ErrStop = errors.New("enough rows")

// Run passes a plan's rows to emit, in order and one call at a time. Each batch is borrowed.
func Run(ctx context.Context, root plan.Node, options Options, emit func(*vec.Batch) error) error {
	if options.Workers <= 0 {
		options.Workers = runtime.GOMAXPROCS(0)
	}
	if options.BatchSize <= 0 {
		options.BatchSize = vec.BatchSize
	}
	running, stop := context.WithCancel(ctx) // so that what works for the run learns of its end
	defer stop()
	running, finishers := fn.WithFinishers(running)
	x := &execution{
		Options:   options,
		ctx:       running,
		finishers: finishers,
		progress:  backend.ProgressOf(ctx),
		tables:    map[plan.ID]*commonTable{},
		scalars:   map[plan.ID]any{},
	}

	var emitting sync.Mutex
	done := make(chan error, 1)
	go func() {
		done <- x.deliver(root, func(b *vec.Batch) error {
			emitting.Lock()
			defer emitting.Unlock()
			if err := ctx.Err(); err != nil {
				return err
			}
			return emit(b)
		})
	}()

	select {
	case err := <-done:
		return err
	case <-ctx.Done():
	}
	select {
	case <-done:
	case <-time.After(windDown):
	}
	emitting.Lock()
	defer emitting.Unlock()
	return ctx.Err()
}

// windDown is how long an interrupted Run waits for its workers. They look for an interrupt at
// every batch, but one pass over a huge table takes longer. Such a pass is left to end by itself:
// it emits nothing more, and then frees its memory.
const windDown = 40 * time.Millisecond

func (x *execution) deliver(root plan.Node, emit consumer) (err error) {
	defer recoverTo(&err)
	expectScans(x.ctx, root)
	if err := x.stream(root, demand{columns: root.Output()}, emit); err != nil && !errors.Is(err, ErrStop) {
		return err
	}
	return x.finishers.Run()
}

// execution is one run. Only the goroutine that delivers it changes it.
type execution struct {
	Options
	ctx       context.Context
	finishers *fn.Finishers
	progress  *backend.Progress
	tables    map[plan.ID]*commonTable
	scalars   map[plan.ID]any // the values of the subqueries that have run
}

// demand is what an operator asks of its input.
type demand struct {
	// columns are exactly those of the batches. What no one asks for is never computed.
	columns []*plan.Attribute
	// filters tell of rows that a join above would drop. An input may drop them early, or not.
	filters []keyFilter
}

// produce runs the pipelines that deliver n's rows to out.
func (x *execution) produce(n plan.Node, d demand, out sink) error {
	if err := x.ctx.Err(); err != nil {
		return err
	}
	out, done := x.Profile.measure(n, x.watching(n, d.columns, out))
	defer done()
	operator, err := x.withScalars(physical.Operator(n))
	if err != nil {
		return err
	}
	return sqlerr.At(x.operate(operator, d, out), n.Span())
}

func (x *execution) operate(n plan.Node, d demand, out sink) error {
	switch n := n.(type) {
	case *physical.Scan:
		return x.scan(n, nil, d, out)
	case *physical.LocalTableScan:
		rows := vec.BatchOf(plan.Types(n.Attrs), n.Rows)
		return x.scanAll(source.NewMemory(plan.Schema(n.Attrs), []*vec.Batch{rows}), n.Attrs, d, out)
	case *plan.OneRowRelation:
		return x.alone(out, func(push consumer) error { return push(&vec.Batch{Len: 1}) })
	case *plan.Range:
		return x.numbers(n, d, out)
	case *plan.Project:
		return x.project(n, d, out)
	case *plan.Filter:
		return x.filter(n, d, out)
	case *plan.Expand:
		return x.expand(n, d, out)
	case *plan.Generate:
		return x.generate(n, d, out)
	case *plan.Sample:
		return x.sample(n, d, out)
	case *plan.Union:
		return x.union(n, d, out)
	case *physical.Exchange:
		return x.exchange(n, d, out)
	case *plan.GlobalLimit:
		return x.limit(n, d, out)
	case *plan.Offset:
		return x.offset(n, d, out)
	case *physical.Join:
		return x.join(n, d, out)
	case *physical.HashAggregate:
		return x.aggregate(n, d, out)
	case *plan.Sort:
		return x.sort(n, d, out)
	case *physical.TakeOrdered:
		return x.takeOrdered(n, d, out)
	case *plan.Window:
		return x.window(n, d, out)
	case *plan.WindowGroupLimit:
		return x.groupLimit(n, d, out)
	case *plan.Write:
		return x.write(n, d, out)
	case *plan.WithCTE:
		return x.with(n, d, out)
	case *plan.CTERelationRef:
		return x.readCommon(n.ID, n.Attrs, d, out)
	case *plan.UnionLoop:
		return x.loop(n, d, out)
	case *plan.UnionLoopRef:
		return x.readCommon(n.ID, n.Attrs, d, out)
	default:
		return sqlerr.Internal(fmt.Sprintf("the operator %s cannot run", plan.Label(n)))
	}
}

// recoverTo turns a panic into the statement's error. It must be deferred directly.
func recoverTo(err *error) {
	switch cause := recover().(type) {
	case nil:
	case *sqlerr.Error:
		*err = cause
	default:
		*err = sqlerr.Internal(cause)
	}
}

// columnsOf returns the columns that are wanted or that exprs refer to, each once.
func columnsOf(wanted []*plan.Attribute, exprs ...plan.Expr) []*plan.Attribute {
	return plan.References(append(plan.Exprs(wanted), exprs...)...)
}

// among returns those of columns that are in others too.
func among(columns, others []*plan.Attribute) (common []*plan.Attribute) {
	present := plan.SetOf(others)
	for _, column := range columns {
		if present[column.ID] {
			common = append(common, column)
		}
	}
	return common
}

// positionsOf returns where each of columns is in a batch of the given layout, or -1.
func positionsOf(columns, layout []*plan.Attribute) []int {
	places := make(map[plan.ID]int, len(layout))
	for i, column := range layout {
		places[column.ID] = i + 1
	}
	positions := make([]int, len(columns))
	for i, column := range columns {
		positions[i] = places[column.ID] - 1
	}
	return positions
}

// firstScratchID is above every id that a plan can have.
const firstScratchID = 1 << 40

// named gives an operator's intermediate values ids, by which its other expressions can refer to them.
func named[E plan.Expr](exprs []E, first int) []plan.Expr {
	aliases := make([]plan.Expr, len(exprs))
	for i, e := range exprs {
		aliases[i] = &plan.Alias{Child: e, ID: plan.ID(firstScratchID + first + i)}
	}
	return aliases
}
