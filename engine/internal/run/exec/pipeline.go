package exec

import (
	"sync"
	"sync/atomic"

	"matchbook/engine/internal/data/vec"
)

// consumer takes one worker's batches. A batch is borrowed until it returns, and is never empty.
type consumer func(*vec.Batch) error

// sink returns the consumer of one worker of a pipeline. A sink that several pipelines feed, one
// after another, may keep state by the worker's id.
type sink func(*worker) consumer

// pipeline is one pass of the workers over a source. The source is cut into numbered morsels: shares
// of its rows, such as a Parquet row group, that one worker reads from start to end.
type pipeline struct {
	next   atomic.Int64 // the first morsel that no worker has claimed
	failed atomic.Bool

	mutex sync.Mutex
	// What follows serves a sink that takes batches in order.
	turn    *sync.Cond
	head    int                  // the first morsel that is not finished
	waiting map[int][]*vec.Batch // of the finished morsels after the head
	held    int64                // the bytes of the batches that wait
}

// worker is one goroutine's part in a pipeline.
type worker struct {
	*pipeline
	id     int
	morsel int
	// afterMorsel, if a sink sets it, runs when a morsel has been pushed.
	afterMorsel func() error
}

// morselReader pushes the batches of a morsel.
type morselReader func(morsel int, push consumer) error

// run has workers read morsels into out. Each calls open for a reader of its own.
func (x *execution) run(morsels int, out sink, open func(*worker) morselReader) error {
	return x.runOn(x.Workers, morsels, out, open)
}

// runOn is run with at most that many workers.
func (x *execution) runOn(workers, morsels int, out sink, open func(*worker) morselReader) error {
	p := &pipeline{}
	p.turn = sync.NewCond(&p.mutex)
	x.progress.BeginStep(morsels)

	return inParallel(min(workers, morsels), p.fail, func(id int) error {
		defer x.Profile.working(id)()
		w := &worker{pipeline: p, id: id}
		consume := out(w)
		read := open(w)
		push := func(b *vec.Batch) error {
			if err := x.interrupted(p); err != nil || b.Len == 0 {
				return err
			}
			return consume(b)
		}

		for {
			w.morsel = int(p.next.Add(1)) - 1
			if w.morsel >= morsels {
				return nil
			}
			err := x.interrupted(p)
			if err == nil {
				err = read(w.morsel, push)
			}
			if err == nil && w.afterMorsel != nil {
				err = w.afterMorsel()
			}
			if err != nil {
				return err
			}
			x.progress.FinishTask()
		}
	})
}

// interrupted returns an error once a pipeline has no reason to go on.
func (x *execution) interrupted(p *pipeline) error {
	if p.failed.Load() {
		return ErrStop
	}
	return x.ctx.Err()
}

func (p *pipeline) fail() {
	p.failed.Store(true)
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.turn.Broadcast()
}

// inParallel runs n workers, the first on this goroutine. It returns the earliest error, and
// calls failed once that is known.
func inParallel(n int, failed func(), work func(id int) error) (first error) {
	var once sync.Once
	guarded := func(id int) {
		var err error
		defer func() {
			if err != nil {
				once.Do(func() { first = err })
				failed()
			}
		}()
		defer recoverTo(&err)
		err = work(id)
	}
	var others sync.WaitGroup
	for id := 1; id < n; id++ {
		others.Go(func() { guarded(id) })
	}
	if n > 0 {
		guarded(0)
	}
	others.Wait()
	return first
}

// each shares out n tasks among the workers.
func (x *execution) each(n int, task func(i int) error) error {
	return x.run(n, func(*worker) consumer { return nil }, func(*worker) morselReader {
		return func(i int, _ consumer) error { return task(i) }
	})
}

// alone runs a pipeline of one morsel, and so of one worker.
func (x *execution) alone(out sink, read func(push consumer) error) error {
	return x.run(1, out, func(*worker) morselReader {
		return func(_ int, push consumer) error { return read(push) }
	})
}
