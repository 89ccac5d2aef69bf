package client

import (
	"context"
	"errors"
	"strings"
	"time"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// The pause before another attempt doubles from the first to the longest.
const (
	firstPause   = 50 * time.Millisecond
	longestPause = time.Second
)

// retryLimits say how long a call goes on failing before it is given up.
type retryLimits struct {
	unanswered time.Duration // when the server cannot be reached at all
	underWay   time.Duration // when there is work to lose
}

var defaultRetryLimits = retryLimits{unanswered: 5 * time.Second, underWay: 30 * time.Second}

// errDetached is a stream that ended before its result did, as Spark's do every two minutes.
var errDetached = status.Error(codes.Unavailable, "the server ended the stream before the result")

// retrier paces the attempts of one call.
type retrier struct {
	limit        time.Duration
	failingSince time.Time
	pause        time.Duration
}

// advance notes that an attempt got somewhere, so that the next failure counts as the first.
func (r *retrier) advance() { *r = retrier{limit: r.limit} }

// wait pauses, and reports whether to try again after err.
func (r *retrier) wait(ctx context.Context, err error) bool {
	asked, isTransient := transient(err)
	if r.failingSince.IsZero() {
		r.failingSince = time.Now()
	}
	if !isTransient || time.Since(r.failingSince)+asked >= r.limit {
		return false
	}
	pause := max(r.pause, asked)
	r.pause = min(max(firstPause, 2*r.pause), longestPause)
	select {
	case <-ctx.Done():
		return false
	case <-time.After(pause):
		return true
	}
}

// transient reports whether a failure may go away, and how long the server asks to be left alone.
func transient(err error) (time.Duration, bool) {
	s, ok := status.FromError(err)
	if !ok {
		return 0, false
	}
	if advice, ok := detail[*errdetails.RetryInfo](s); ok {
		return advice.GetRetryDelay().AsDuration(), true
	}
	_, isSparks := detail[*errdetails.ErrorInfo](s)
	isReset := s.Code() == codes.Internal && !isSparks && strings.Contains(s.Message(), "RST_STREAM") // by a proxy
	return 0, s.Code() == codes.Unavailable || isReset || classOf(err) == "INVALID_CURSOR.DISCONNECTED"
}

// withRetries repeats an attempt while it fails in a way that may pass. Errors are placed in sql.
func (c *Client) withRetries(ctx context.Context, sql string, attempt func(*retrier) error) error {
	if c.Lost() {
		return c.lose()
	}
	for r := (&retrier{limit: c.retryLimits.unanswered}); ; {
		err := attempt(r)
		if err == nil || errors.Is(err, ErrEnough) {
			return err
		}
		if !r.wait(ctx, err) {
			return c.explain(ctx, err, sql)
		}
	}
}
