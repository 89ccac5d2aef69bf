// Package fanout divides rows among the writers of their partitions, and keeps few of those open at once.
package fanout

import (
	"context"
	"maps"
	"slices"

	"golang.org/x/sync/errgroup"

	"matchbook/engine/internal/data/mem"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/storage/format"
	"matchbook/engine/sqlerr"
)

// maxOpenFiles bounds the partitions that are written as their rows come, since each file has buffers
// of its own. The rows of the others wait, and in the end each worker takes a partition at a time.
const maxOpenFiles = 4

// Layout says where rows go.
type Layout struct {
	Partitioning []int // the positions of the columns that files do not hold
	// Name spells the partition of some boxed values. Rows whose partitions are spelled alike go together.
	Name func(values []any) string
	// Open returns the writer of a partition's other columns. Several goroutines may call it at once.
	Open func(partition string) format.Writer
}

// Writer takes rows that have all of a table's columns.
type Writer struct {
	ctx     context.Context
	layout  Layout
	workers int

	router  *router // nil if the table is not partitioned
	open    map[string]format.Writer
	touched map[string]bool
	backlog backlog
	routed  vec.Batch // a view of the rows of one partition
}

// NewWriter returns one that must be released.
func NewWriter(ctx context.Context, layout Layout, workers int, memory *mem.Pool) *Writer {
	w := &Writer{
		ctx:     ctx,
		layout:  layout,
		workers: max(1, workers),
		open:    map[string]format.Writer{},
		touched: map[string]bool{},
		backlog: backlog{account: memory.Open(), partitions: map[string]*waiting{}},
	}
	if len(layout.Partitioning) > 0 {
		w.router = newRouter(layout.Name)
	}
	return w
}

// Touched has the names of the partitions that have been given rows. It is empty if the table has none.
func (w *Writer) Touched() map[string]bool { return w.touched }

// Write adds borrowed rows, whose partition columns are flat.
func (w *Writer) Write(b *vec.Batch) error {
	if w.router == nil {
		return w.opened("").Write(b)
	}
	stored := &vec.Batch{Len: b.Len}
	for c, column := range b.Cols {
		if !slices.Contains(w.layout.Partitioning, c) {
			stored.Cols = append(stored.Cols, column)
		}
	}

	var deferred []*route
	for _, route := range w.router.route(slice.Pick(b.Cols, w.layout.Partitioning), b.Len) {
		name := route.partition
		isDirect := w.open[name] != nil || !w.touched[name] && len(w.open) < maxOpenFiles
		w.touched[name] = true
		if !isDirect {
			deferred = append(deferred, route)
			continue
		}
		if err := w.opened(name).Write(w.routed.Gather(stored, route.rows)); err != nil {
			return err
		}
	}
	w.backlog.add(stored, deferred)
	return w.backlog.spillIfFull()
}

func (w *Writer) opened(partition string) format.Writer {
	if w.open[partition] == nil {
		w.open[partition] = w.layout.Open(partition)
	}
	return w.open[partition]
}

// Flush writes out all that is buffered or waiting, and closes the partitions' writers.
func (w *Writer) Flush() error {
	var tasks []func() error
	for _, partition := range slices.Sorted(maps.Keys(w.open)) {
		tasks = append(tasks, w.open[partition].Close)
	}
	for _, partition := range slices.Sorted(maps.Keys(w.backlog.partitions)) {
		tasks = append(tasks, func() error { return w.writeWaiting(partition) })
	}
	return Run(w.ctx, w.workers, tasks)
}

func (w *Writer) writeWaiting(partition string) error {
	to := w.layout.Open(partition)
	if err := w.backlog.drain(partition, to.Write); err != nil {
		return err
	}
	return to.Close()
}

// Release gives back the memory of the rows that wait.
func (w *Writer) Release() { w.backlog.account.Close() }

// Run has some workers carry out tasks, until one fails.
func Run(ctx context.Context, workers int, tasks []func() error) error {
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(max(1, workers))
	for _, task := range tasks {
		if running.Err() != nil {
			break
		}
		group.Go(guarded(task))
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return ctx.Err()
}

// guarded turns a panic of a task into its error, since on a goroutine of its own it would end the process.
func guarded(task func() error) func() error {
	return func() (err error) {
		defer func() {
			if cause := recover(); cause != nil {
				err = sqlerr.Internal(cause)
			}
		}()
		return task()
	}
}
