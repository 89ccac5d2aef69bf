package stream

import (
	"time"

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
		began := q.Now()
		if err := q.computeResult(); err != nil {
			return err
		}
		q.showAgain = began.Add(4 * q.Now().Sub(began)) // so that a large result leaves time to read on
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
