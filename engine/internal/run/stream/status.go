package stream

import (
	"time"

	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/sqlerr"
)

// Phase is where a query is in its life.
type Phase string

// Every phase but Running is the last.
const (
	Running  Phase = "running"
	Finished Phase = "finished"
	Stopped  Phase = "stopped"
	Failed   Phase = "failed"
)

// Status is a query at one moment.
type Status struct {
	Phase   Phase
	Failure *sqlerr.Error
	Outage  string // why a source cannot be reached, for now

	Rows    *source.Memory // the result; nil if the query has a sink
	Appends bool           // the latest rows come last, and no row changes
	Dropped int64          // the earliest rows, which the result no longer holds

	Began time.Time
	Rate  float64 // rows read a second: lately or, once it has finished, over the whole run

	Read, Written, Late, Malformed, Lag int64
	StateRows, StateBytes               int64
	Watermark                           any // a boxed TIMESTAMP
}

// Status returns the latest status, and a channel that is closed when there is another.
func (q *Query) Status() (Status, <-chan struct{}) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	return q.status, q.changed
}

// refresh computes the live result, if rows have come since it last did.
func (q *Query) refresh() error {
	if q.stale && q.Sink == nil {
		if err := q.computeResult(); err != nil {
			return err
		}
	}
	q.stale = false
	q.markCommitted()
	return nil
}

// markCommitted notes that the result, or the sink, holds all that has been read.
func (q *Query) markCommitted() {
	if q.watermark != noTime {
		q.progress.Watermark = q.watermark
	}
	q.committed = q.progress
}

func (q *Query) computeResult() error {
	q.progress.Dropped = 0
	for _, s := range q.stages {
		switch s := s.(type) {
		case *aggregate:
			if err := s.preview(); err != nil {
				return err
			}
		case *memorySink:
			s.out.fill(s.batches...)
			q.progress.Dropped += s.dropped
		}
	}

	q.progress.Appends = q.latest != nil
	if q.progress.Appends {
		q.progress.Rows = source.NewMemory(q.schema, q.latest.batches)
		return nil
	}
	s := &step{run: q.run, checkMemory: q.checkMemory}
	rows, err := s.collect(q.Root, timeColumn{})
	if err != nil {
		return err
	}
	q.progress.Rows = source.NewMemory(q.schema, []*vec.Batch{rows})
	return nil
}

// ratePeriod is about how far back the rate looks.
const ratePeriod = 2 * time.Second

func (q *Query) publish(phase Phase, failure *sqlerr.Error) {
	q.mutex.Lock()
	defer q.mutex.Unlock()

	now := q.Now()
	s := &q.progress
	s.Phase = phase
	s.Failure = failure
	switch elapsed := now.Sub(q.shown); {
	case phase == Finished:
		s.Rate = float64(s.Read) / max(now.Sub(s.Began), time.Microsecond).Seconds()
	case phase != Running || s.Read == q.status.Read && s.Rate < 0.5:
		s.Rate = 0
	case elapsed > 0:
		weight := min(1, elapsed.Seconds()/min(ratePeriod, now.Sub(s.Began)).Seconds())
		s.Rate += weight * (float64(s.Read-q.status.Read)/elapsed.Seconds() - s.Rate)
	}
	q.shown = now

	if *s != q.status {
		close(q.changed)
		q.status = *s
		q.changed = make(chan struct{})
	}
}
