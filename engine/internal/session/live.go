package session

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"matchbook/engine/backend"
	"matchbook/engine/internal/command/outcome"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/stream"
	"matchbook/engine/internal/session/query"
	"matchbook/engine/internal/storage/source"
)

// liveQuery is a streaming query under its name.
type liveQuery struct {
	*stream.Query
	name        string
	isAnonymous bool
	isOrdered   bool
	cancel      context.CancelFunc
	ended       chan struct{}
	kept        *source.Memory // the rows that the name was last given
	zone        *time.Location
	shown       int // rows
}

func (q *liveQuery) stop() {
	q.cancel()
	<-q.ended
}

func (q *liveQuery) latest() *source.Memory {
	status, _ := q.Status()
	return status.Rows
}

// await returns the outcome of a query that is run once.
func (q *liveQuery) await(scope *query.Scope) (*outcome.Outcome, error) {
	<-q.ended
	status, _ := q.Status()
	switch {
	case status.Failure != nil:
		return nil, status.Failure
	case status.Phase == stream.Stopped:
		return nil, context.Canceled
	}
	if losses := losses(status); losses != nil {
		scope.Warn(fmt.Sprintf("%s: %s.", q.name, strings.Join(losses, "; ")))
	}
	return &outcome.Outcome{
		Rows: status.Rows, IsQuery: status.Rows != nil, Ordered: q.isOrdered, Confirmation: q.confirmation(status),
	}, nil
}

func (q *liveQuery) confirmation(status stream.Status) string {
	if q.Sink == nil {
		return ""
	}
	if q.IsMerge() {
		return "Merged " + countRows(status.Written)
	}
	return "Inserted " + countRows(status.Written)
}

func countRows(n int64) string { return english.Plural(int(n), "row", "") }

func losses(status stream.Status) (notes []string) {
	if status.Late > 0 {
		notes = append(notes, english.Plural(int(status.Late), "late row", "")+" dropped")
	}
	if status.Malformed > 0 {
		notes = append(notes, english.Plural(int(status.Malformed), "malformed record", ""))
	}
	if status.Dropped > 0 {
		notes = append(notes, "the result no longer holds the earliest "+countRows(status.Dropped))
	}
	return notes
}

// problem returns why a query failed, or cannot reach its source.
func problem(status stream.Status) string {
	if e := status.Failure; e != nil {
		return strings.TrimSpace(fmt.Sprintf("[%s] %s %s", e.Class, e.Message, e.Hint))
	}
	return status.Outage
}

// result returns what a query that runs in the background shows. It touches nothing of the session's.
func (q *liveQuery) result(status stream.Status, changed <-chan struct{}) *backend.Result {
	notes := []string{q.name, string(status.Phase), countRows(status.Read) + " read"}
	notes = append(notes, losses(status)...)
	if problem := problem(status); problem != "" {
		notes = append(notes, problem)
	}

	live := &backend.Live{
		Name:        q.name,
		IsAnonymous: q.isAnonymous,
		Status:      strings.Join(notes, " · "),
		Rate:        int64(status.Rate + 0.5),
		AsOf:        q.Now().In(q.zone),
		Failed:      status.Failure != nil,
		Tail:        status.Appends,
	}
	result := &backend.Result{Zone: q.zone, Confirmation: q.confirmation(status), Ordered: q.isOrdered, Live: live}
	if status.Rows != nil {
		live.Rows = int64(status.Rows.Len()) + status.Dropped
		result.Columns = status.Rows.Schema()
		batches := status.Rows.Batches()
		if status.Appends {
			batches = tail(batches, max(q.shown, tailRows))
		}
		result.AppendVectors(batches...)
	}
	if status.Phase == stream.Running {
		live.Next = func(ctx context.Context) (*backend.Result, error) { return q.next(ctx, status, changed) }
	}
	return result
}

// next waits for news. A rate that only dies away is none, until it reaches zero.
func (q *liveQuery) next(ctx context.Context, shown stream.Status, changed <-chan struct{}) (*backend.Result, error) {
	for {
		select {
		case <-changed:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
		var status stream.Status
		status, changed = q.Status()
		unchanged := shown
		if status.Rate > 0 {
			unchanged.Rate = status.Rate
		}
		if status != unchanged {
			return q.result(status, changed), nil
		}
	}
}

// tailRows is how many of the latest rows a live output is given, for a chart's sake.
const tailRows = 1000

func tail(batches []*vec.Batch, rows int) (last []*vec.Batch) {
	for i := len(batches) - 1; i >= 0 && rows > 0; i-- {
		n := min(rows, batches[i].Len)
		last = append(last, new(vec.Batch).Slice(batches[i], batches[i].Len-n, batches[i].Len).Clone())
		rows -= n
	}
	slices.Reverse(last)
	return last
}
