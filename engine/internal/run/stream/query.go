package stream

import (
	"context"
	"slices"
	"sync"
	"time"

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
	text string          // as a checkpoint has it
	ctx  context.Context // ends the query

	// Only the goroutine that runs the query touches these.
	watermark int64
	began     time.Time                           // the trigger
	snapshots map[source.Snapshot]source.Snapshot // as they are in this trigger
	account   *mem.Account                        // of its buffers
	progress  Status
	committed Status // the progress when the result or the sink last held all that had been read
	shown     time.Time
	showAgain time.Time // no sooner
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
	for _, t := range q.tables {
		t.Open(q.Memory)
	}
	for _, in := range q.inputs {
		in.records = newRecords(q.Memory)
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
	q.beginTrigger()
	saved, err := q.resume()
	if err != nil {
		return err
	}

	for i, in := range q.inputs {
		start := feed.Start{Once: q.Once, Now: q.Now}
		if saved != nil {
			start.Position = saved.Inputs[i].Position
			start.Version = saved.Version
			in.latest = saved.Inputs[i].Latest
		}
		if err := in.open(q.ctx, start); err != nil {
			return err
		}
	}

	// Where the query starts must outlive it, and so must what it has learnt of the sources in an older checkpoint.
	if q.Sink != nil && (saved == nil || saved.Version < checkpointVersion) {
		if err := q.Sink.commit(q.ctx, noRows, q.checkpoint); err != nil {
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
		in.records.Close()
	}
	for _, t := range q.tables {
		t.Close()
	}
	q.freeBuffers()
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
		isDue := pause > 0 || q.Now().Sub(q.shown) >= liveInterval
		if !q.Once && isDue && !q.Now().Before(q.showAgain) {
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
