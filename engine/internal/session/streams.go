package session

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"matchbook/engine/backend"
	"matchbook/engine/internal/command"
	"matchbook/engine/internal/compile/plan/statement"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/stream"
	"matchbook/engine/internal/storage/catalog"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

var _ backend.Streamer = (*Session)(nil)

// liveQuery is a streaming query under its name.
type liveQuery struct {
	*stream.Query
	name   string
	cancel context.CancelFunc
	ended  chan struct{}
	kept   *source.Memory // the rows that the name was last given
	zone   *time.Location
	shown  int // rows
}

func (q *liveQuery) stop() {
	q.cancel()
	<-q.ended
}

func (q *liveQuery) latest() *source.Memory {
	status, _ := q.Status()
	return status.Rows
}

var queryName = regexp.MustCompile(`^\w{1,128}$`)

// Stream starts a query or an INSERT over streams.
func (s *Session) Stream(ctx context.Context, name, sql string, once bool) (*backend.Result, error) {
	return s.run(ctx, "", func(r command.Runner) (*command.Outcome, error) {
		if name = strings.ToLower(strings.Trim(name, "`")); !queryName.MatchString(name) {
			return nil, sqlerr.New("INVALID_MAGIC_ARGUMENTS", "`%s` cannot be the name of a streaming query.", name).WithHint("Use letters, digits and underscores.")
		}
		parsed, _, err := parseOrName(r, sql)
		if err != nil {
			return nil, err
		}
		return s.startStream(r, name, parsed, once)
	})
}

// startUnnamed starts a query that was not given a name, in the place of an earlier run of it.
func (s *Session) startUnnamed(r command.Runner, name string, parsed statement.Statement) (*command.Outcome, error) {
	if earlier := s.streams[s.unnamed[parsed.Span().Fragment()]]; earlier != nil {
		earlier.stop()
	}
	for n := 1; name == "" || s.streams[name] != nil; n++ {
		name = fmt.Sprint("query_", n)
	}
	s.unnamed[parsed.Span().Fragment()] = name
	return s.startStream(r, name, parsed, false)
}

func (s *Session) startStream(r command.Runner, name string, parsed statement.Statement, once bool) (*command.Outcome, error) {
	if _, isQuery := parsed.(*statement.Query); isQuery {
		table, _ := r.Lookup([]string{name}) // it should not be found
		if source, _ := r.FindStream([]string{name}); source != nil || table != nil && !table.IsResult() {
			return nil, sqlerr.New("TABLE_OR_VIEW_ALREADY_EXISTS", "The result cannot be called `%s`, as a table, view or stream is.", name).WithHint("Choose another name.")
		}
	}
	earlier := s.streams[name]
	if earlier != nil && earlier.Sink != nil {
		earlier.stop() // before its checkpoint is read
	}
	ctx, cancel := context.WithCancel(context.Background())
	defer context.AfterFunc(r.Context, cancel)()
	state, settings := s.State, *s.Settings
	state.Settings = &settings
	own := command.Runner{Scope: state.Begin(ctx)}
	opened, err := own.OpenStream(name, parsed, once)
	for _, warning := range own.Warnings() {
		r.Warn(warning)
	}
	if err != nil {
		cancel()
		return nil, err
	}
	if earlier != nil {
		earlier.stop()
	}
	q := &liveQuery{Query: opened, name: name, cancel: cancel, ended: make(chan struct{}), zone: settings.Zone, shown: settings.DisplayRows}
	s.streams[name] = q
	status, changed := q.Status()
	go func() {
		defer close(q.ended)
		defer cancel()
		q.Run(ctx)
	}()
	if once {
		return q.await(r)
	}
	return &command.Outcome{Live: q.result(status, changed)}, nil
}

// await returns the outcome of a query that is run once.
func (q *liveQuery) await(r command.Runner) (*command.Outcome, error) {
	<-q.ended
	status, _ := q.Status()
	switch {
	case status.Failure != nil:
		return nil, status.Failure
	case status.Phase == stream.Stopped:
		return nil, context.Canceled
	}
	if losses := losses(status); losses != nil {
		r.Warn(fmt.Sprintf("%s: %s.", q.name, strings.Join(losses, "; ")))
	}
	return &command.Outcome{Rows: status.Rows, IsQuery: status.Rows != nil, Confirmation: q.confirmation(status)}, nil
}

func (q *liveQuery) confirmation(status stream.Status) string {
	if q.Sink == nil {
		return ""
	}
	return "Inserted " + english.Plural(int(status.Written), "row", "")
}

func losses(status stream.Status) (notes []string) {
	if status.Late > 0 {
		notes = append(notes, english.Plural(int(status.Late), "late row", "")+" dropped")
	}
	if status.Malformed > 0 {
		notes = append(notes, english.Plural(int(status.Malformed), "malformed record", ""))
	}
	if status.Dropped > 0 {
		notes = append(notes, "the result no longer holds the earliest "+english.Plural(int(status.Dropped), "row", ""))
	}
	return notes
}

// problem returns why a query failed, or cannot reach its source.
func problem(status stream.Status) string {
	if e := status.Failure; e != nil {
		return strings.TrimSpace(fmt.Sprintf("[%s] %s %s", e.Class, e.Message, e.Hint))
	}
	return status.Trouble
}

// result returns what a query that runs in the background shows. It touches nothing of the session's.
func (q *liveQuery) result(status stream.Status, changed <-chan struct{}) *backend.Result {
	notes := []string{q.name, string(status.Phase), english.Plural(int(status.Read), "row", "") + " read"}
	if status.Phase == stream.Running {
		notes = append(notes, humanize.Comma(int64(status.Rate+0.5))+" a second")
	}
	notes = slices.DeleteFunc(slices.Concat(notes, losses(status), []string{problem(status)}), func(note string) bool { return note == "" })
	live := &backend.Live{Status: strings.Join(notes, " · "), Failed: status.Failure != nil, Tail: status.Appends}
	result := &backend.Result{Zone: q.zone, Confirmation: q.confirmation(status), Live: live}
	if status.Rows != nil {
		result.Columns = status.Rows.Schema()
		batches := status.Rows.Batches()
		if status.Appends {
			batches = tail(batches, max(q.shown, tailRows))
		}
		result.AppendVectors(batches...)
	}
	if status.Phase == stream.Running {
		result.Live.Next = func(ctx context.Context) (*backend.Result, error) {
			select {
			case <-changed:
				return q.result(q.Status()), nil
			case <-ctx.Done():
				return nil, ctx.Err()
			}
		}
	}
	return result
}

// tailRows is how many of the latest rows a live output is given, for a chart's sake.
const tailRows = 1000

func tail(batches []*vec.Batch, rows int) (last []*vec.Batch) {
	for i := len(batches) - 1; i >= 0 && rows > 0; i-- {
		n := min(rows, batches[i].Len)
		last, rows = append(last, new(vec.Batch).Slice(batches[i], batches[i].Len-n, batches[i].Len).Clone()), rows-n
	}
	slices.Reverse(last)
	return last
}

// keepLiveResults gives each streaming query's name to its result as it stands.
func (s *Session) keepLiveResults() {
	for name, q := range s.streams {
		if rows := q.latest(); rows != q.kept {
			q.kept = rows
			s.Catalog.Results.Keep(&catalog.Table{Columns: catalog.Columns(q.kept.Schema()), Rows: q.kept, Latest: q.latest}, name)
		}
	}
}

// Stop ends a streaming query.
func (s *Session) Stop(ctx context.Context, name string) (*backend.Result, error) {
	return s.run(ctx, "", func(command.Runner) (*command.Outcome, error) {
		q := s.streams[strings.ToLower(strings.Trim(name, "`"))]
		if q == nil {
			return nil, sqlerr.New("STREAMING_QUERY_NOT_FOUND", "There is no streaming query `%s`.", name).Suggesting(name, slices.Collect(maps.Keys(s.streams)))
		}
		q.stop()
		status, _ := q.Status()
		return &command.Outcome{Confirmation: fmt.Sprintf("%s has %s, after %s", q.name, status.Phase, english.Plural(int(status.Read), "row", ""))}, nil
	})
}

// Streams lists the streaming queries.
func (s *Session) Streams(ctx context.Context) (*backend.Result, error) {
	return s.run(ctx, "", func(command.Runner) (*command.Outcome, error) {
		names := []string{"name", "status", "rows", "rows_per_second", "lag", "watermark", "state_rows", "state_bytes", "late", "malformed", "problem"}
		kinds := []*types.Type{
			types.String, types.String, types.Long, types.Long, types.Long, types.Timestamp, types.Long, types.Long, types.Long, types.Long, types.String,
		}
		var rows [][]any
		for _, name := range slices.Sorted(maps.Keys(s.streams)) {
			q, _ := s.streams[name].Status()
			rows = append(rows, []any{name, string(q.Phase), q.Read, int64(q.Rate + 0.5), q.Lag, q.Watermark, q.StateRows, q.StateBytes, q.Late, q.Malformed, problem(q)})
		}
		columns := make([]types.Field, len(names))
		for i, name := range names {
			columns[i] = types.Field{Name: name, Type: kinds[i], Nullable: true}
		}
		return &command.Outcome{Rows: source.NewMemory(columns, []*vec.Batch{vec.BatchOf(kinds, rows)})}, nil
	})
}
