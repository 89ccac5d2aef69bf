package backend

import (
	"context"
	"time"
)

// Streamer is a back end that runs queries over streams.
type Streamer interface {
	// Stream starts a query or an INSERT, in the place of any of that name. With once, it takes in
	// what is there now and returns the result. Without, it returns at once, with a result that is Live.
	Stream(ctx context.Context, name, sql string, once bool) (*Result, error)
	// Streams lists the streaming queries, one row for each.
	Streams(ctx context.Context) (*Result, error)
	// Stop ends a streaming query. Its result stays.
	Stop(ctx context.Context, name string) (*Result, error)
}

// Live is what a result has if its query goes on in the background.
type Live struct {
	Name        string
	IsAnonymous bool      // the user did not choose the name
	Status      string    // a line about the query
	Rate        int64     // rows read a second
	AsOf        time.Time // when all this was true, in the session's zone
	Rows        int64     // how many the query has given, of which the result may hold fewer
	Failed      bool
	Tail        bool // new rows come last, and the result holds only the latest
	// Next waits for the result to change. It is nil once the query has ended.
	// It may be called while other statements run.
	Next func(context.Context) (*Result, error)
}
