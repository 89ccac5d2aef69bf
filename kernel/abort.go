package kernel

import (
	"context"
	"time"

	"matchbook/kernel/internal/wire"
)

// Run All sends every cell at once, and leaves it to the kernel to abort those that follow a failure.
// A cell can fail before the next has arrived, so an error is held back until requests stop coming.
const (
	quietPeriod = 200 * time.Millisecond
	longestHold = 5 * time.Second
	// longestTransit limits the harm of a client's clock that is set back.
	longestTransit = 30 * time.Second
)

// awaitQuiet returns when no request has arrived for a while.
func awaitQuiet(ctx context.Context, channel *wire.Channel) {
	ctx, cancel := context.WithTimeout(ctx, longestHold)
	defer cancel()
	for ctx.Err() == nil {
		remaining := quietPeriod - time.Since(channel.LastArrival())
		if remaining <= 0 {
			return
		}
		select {
		case <-time.After(remaining):
		case <-ctx.Done():
		}
	}
}

// failedCell is a request whose error stops those that were sent in ignorance of it.
type failedCell struct {
	request  *wire.Request
	reported time.Time
}

// aborts reports whether a request was certainly sent before its sender could see the error.
func (f *failedCell) aborts(next *wire.Request) bool {
	if !next.Arrived.After(f.reported) {
		return true
	}
	if next.Session != f.request.Session || !isPrecise(next.Sent) || !isPrecise(f.request.Sent) {
		return false
	}
	// It may have been slow on its way. The two clocks need not agree, so only durations are compared:
	// the client waited for the error at least as long as the kernel took to report it.
	const rounding = 20 * time.Millisecond // browsers blur their clocks
	waited := f.reported.Sub(f.request.Arrived)
	gap := next.Sent.Sub(f.request.Sent)
	return gap >= 0 && gap+rounding < waited && next.Arrived.Sub(f.reported) < longestTransit
}

// isPrecise reports whether a client gave a time, and to better than a second.
func isPrecise(t time.Time) bool { return t.Nanosecond() != 0 }
