package stream

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"matchbook/engine/internal/compile/optimizer/build"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/mem"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/storage/feed"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/sqlerr"
)

// How long a query that has caught up waits for more. Each trigger of an INSERT makes a file.
const (
	liveInterval   = 250 * time.Millisecond
	insertInterval = time.Second
)

// Config is what a query needs of its session. Nothing in it may touch what the session's statements change.
type Config struct {
	Text   string // of the statement
	Once   bool
	Sink   *Sink // nil for a live result
	Memory *mem.Pool
	Now    func() time.Time
	// Execute optimizes and runs a part of the plan.
	Execute func(plan.Node, func(*vec.Batch) error) error
	// Reopen returns a table as it is now.
	Reopen func(context.Context, source.Snapshot) (source.Snapshot, error)
}

// Query is a program that is running, or has run.
type Query struct {
	*Program
	Config
	text    string          // as a checkpoint has it
	ctx     context.Context // ends the query
	account *mem.Account

	// Only the goroutine that runs the query touches these.
	watermark int64
	began     time.Time                           // the trigger
	tables    map[source.Snapshot]source.Snapshot // as they are in this trigger
	progress  Status
	committed Status // the progress when the result or the sink last held all that had been read
	shown     time.Time
	stale     bool

	mutex   sync.Mutex
	status  Status
	changed chan struct{}
}

// Open connects a program to its streams, and takes up the sink's checkpoint. The caller must then call Run.
func Open(ctx context.Context, p *Program, config Config) (*Query, error) {
	q := &Query{
		Program:   p,
		Config:    config,
		text:      normalizeSQL(config.Text),
		ctx:       ctx,
		account:   config.Memory.Open(),
		watermark: noTime,
		changed:   make(chan struct{}),
	}
	if err := recovering(q.open); err != nil {
		q.close()
		return nil, err
	}
	return q, nil
}

func (q *Query) open() error {
	for _, in := range q.inputs {
		origin, err := in.Definition.Origin(q.ctx)
		if err != nil {
			return err
		}
		in.origin = origin
	}
	saved, err := q.resume()
	if err != nil {
		return err
	}

	for i, in := range q.inputs {
		start := feed.Start{Once: q.Once, Now: q.Now}
		if saved != nil {
			start.Position = saved.Inputs[i].Position
			start.Version = saved.Version
			start.Records = saved.Inputs[i].Records
			in.records = start.Records
			in.latest = saved.Inputs[i].Latest
		}
		opened, err := in.Definition.Open(q.ctx, start)
		if err != nil {
			return err
		}
		in.feed = opened
	}

	q.beginTrigger()
	// Where the query starts must outlive it, and so must what it has learnt of the sources in an older checkpoint.
	if q.Sink != nil && (saved == nil || saved.Version < checkpointVersion) {
		noRows := func(func(*vec.Batch) error) ([]byte, error) { return q.checkpoint() }
		if err := q.Sink.append(q.ctx, noRows); err != nil {
			return err
		}
	}

	q.progress.Began = q.began
	q.stale = true
	if err := q.refresh(); err != nil {
		return err
	}
	q.publish(Running, nil)
	return nil
}

func (q *Query) close() {
	for _, in := range q.inputs {
		if in.feed != nil {
			in.feed.Close()
		}
	}
	q.account.Close()
}

// Run takes in batches until the streams end, the query fails or its context is cancelled.
func (q *Query) Run() {
	err := recovering(q.loop)
	if err == nil {
		err = recovering(q.refresh)
	}
	q.close()

	q.progress = q.committed // rows that did not reach the result are not reported
	switch {
	case err == nil:
		q.publish(Finished, nil)
	case q.ctx.Err() != nil:
		q.publish(Stopped, nil)
	default:
		q.publish(Failed, sqlerr.From(err))
	}
}

// recovering turns a panic into an error.
func recovering(act func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = sqlerr.Internal(cause)
		}
	}()
	return act()
}

func (q *Query) loop() error {
	interval := liveInterval
	if q.Sink != nil {
		interval = insertInterval
	}
	for {
		if err := q.ctx.Err(); err != nil {
			return err
		}
		if err := q.trigger(); err != nil {
			return err
		}
		if q.hasEnded() {
			return nil
		}

		pause := interval - q.Now().Sub(q.began)
		if (q.Once || q.progress.Lag > 0) && q.progress.Outage == "" {
			pause = 0
		}
		if !q.Once && (pause > 0 || q.Now().Sub(q.shown) >= liveInterval) {
			if err := q.refresh(); err != nil {
				return err
			}
			q.publish(Running, nil)
		}
		select {
		case <-q.ctx.Done():
		case <-time.After(pause):
		}
	}
}

// hasEnded reports whether the query's LIMIT is reached, or every stream has ended.
func (q *Query) hasEnded() bool {
	if q.limit != nil && q.limit.left == 0 {
		return true
	}
	return !slices.ContainsFunc(q.inputs, func(in *input) bool { return !in.batch.Ended })
}

func (q *Query) beginTrigger() {
	q.began = q.Now()
	q.tables = map[source.Snapshot]source.Snapshot{}
}

// trigger takes in what has arrived.
func (q *Query) trigger() error {
	q.beginTrigger()
	q.progress.Lag = 0
	q.progress.Outage = ""
	arrived := false
	for _, in := range q.inputs {
		if err := in.next(q.ctx); err != nil {
			return err
		}
		q.progress.Lag += in.batch.Lag
		q.progress.Outage = cmp.Or(q.progress.Outage, in.batch.Outage)
		arrived = arrived || in.batch.Table != nil || in.batch.Moved && q.Sink != nil
	}
	if !arrived && q.nextWatermark() == q.watermark {
		return nil
	}

	if q.Sink == nil {
		q.stale = true
		return q.advance(nil)
	}
	if err := q.Sink.append(q.ctx, q.writeBatch); err != nil {
		return err
	}
	q.markCommitted()
	return nil
}

// writeBatch is the producer of a trigger's rows for the sink.
func (q *Query) writeBatch(write func(*vec.Batch) error) (checkpoint []byte, err error) {
	err = q.advance(func(b *vec.Batch) error {
		q.progress.Written += int64(b.Len)
		return write(b)
	})
	if err != nil {
		return nil, err
	}
	return q.checkpoint()
}

func (q *Query) nextWatermark() int64 {
	if slices.ContainsFunc(q.inputs, func(in *input) bool { return in.batch.Skewed }) {
		return q.watermark
	}
	return max(q.watermark, watermarkOf(q.inputs))
}

// advance takes the new rows through the stages.
// Only then is the watermark known, so a second step closes what it has passed.
func (q *Query) advance(write func(*vec.Batch) error) error {
	if err := q.step(q.watermark, write); err != nil {
		return err
	}

	q.progress.Read = 0
	for _, in := range q.inputs {
		in.slot.table = nil
		if in.batch.Malformed != nil {
			q.progress.Malformed += in.batch.Malformed()
		}
		q.progress.Read += in.rows
	}

	if next := q.nextWatermark(); next > q.watermark {
		return q.step(next, write)
	}
	return nil
}

func (q *Query) step(watermark int64, write func(*vec.Batch) error) error {
	s := &step{run: q.run, checkMemory: q.checkMemory, start: q.watermark, end: watermark}
	q.progress.StateRows = 0
	q.progress.StateBytes = 0
	for _, stage := range q.stages {
		if err := stage.advance(s); err != nil {
			return err
		}
		rows, bytes := stage.size()
		q.progress.StateRows += int64(rows)
		q.progress.StateBytes += bytes
	}
	q.watermark = watermark
	q.progress.Late += s.late

	q.account.Charge(q.progress.StateBytes - q.account.Held())
	if err := q.checkMemory(0); err != nil {
		return err
	}
	if write == nil {
		return nil
	}
	return q.run(q.Root, write)
}

// checkMemory reports an error unless the state may grow by so many bytes.
func (q *Query) checkMemory(more int64) error {
	q.account.Charge(more)
	defer q.account.Charge(-more)
	if err := q.account.Check("The state of the streaming query"); err != nil {
		return sqlerr.From(err).
			WithHint("Let a WATERMARK free it, by a window or a bound on the join's times, " +
				"or raise matchbook.memory.limit.")
	}
	return nil
}

// run runs a part of the plan over this trigger's rows, tables and clock.
func (q *Query) run(part plan.Node, emit func(*vec.Batch) error) (err error) {
	current := func(t source.Snapshot) source.Snapshot {
		if q.tables[t] == nil && err == nil {
			q.tables[t], err = q.Reopen(q.ctx, t)
		}
		return q.tables[t]
	}
	bound := plan.UpWithSubqueries(part, func(n plan.Node) plan.Node {
		switch n := n.(type) {
		case *plan.InMemoryRelation:
			return plan.Edit(n, func(r *plan.InMemoryRelation) { r.Table = current(n.Table) })
		case *plan.Relation:
			slot, isSlot := n.Table.(*Slot)
			if !isSlot {
				return plan.Edit(n, func(r *plan.Relation) { r.Table = current(n.Table) })
			}
			if slot.table == nil {
				return build.Empty(n)
			}
			return n
		default:
			return plan.RewriteExprs(n, q.withClock)
		}
	})
	if err != nil {
		return err
	}
	return q.Execute(bound, emit)
}

func (q *Query) withClock(e plan.Expr) plan.Expr {
	if call, ok := e.(*plan.Call); ok && call.Traits.Contextual {
		return plan.Edit(call, func(c *plan.Call) { c.Env.Now = q.began.UnixMicro() })
	}
	return e
}
