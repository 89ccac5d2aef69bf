package session

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"matchbook/engine/backend"
	"matchbook/engine/internal/command/outcome"
	"matchbook/engine/internal/command/write"
	"matchbook/engine/internal/compile/plan/statement"
	"matchbook/engine/internal/run/stream"
	"matchbook/engine/internal/session/query"
	"matchbook/engine/internal/storage/catalog"
	"matchbook/engine/internal/storage/table"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

var _ backend.Streamer = (*Session)(nil)

var queryName = regexp.MustCompile(`^\w{1,128}$`)

func plainName(written string) string { return strings.ToLower(strings.Trim(written, "`")) }

// Stream starts a query, an INSERT or a MERGE over streams.
func (s *Session) Stream(ctx context.Context, name, sql string, once bool) (*backend.Result, error) {
	name = plainName(name)
	return s.run(ctx, "", func(scope *query.Scope) (*outcome.Outcome, error) {
		if !queryName.MatchString(name) {
			return nil, sqlerr.New("INVALID_MAGIC_ARGUMENTS", "`%s` cannot be the name of a streaming query.", name).
				WithHint("Use letters, digits and underscores.")
		}
		parsed, _, err := parseOrName(scope, sql)
		if err != nil {
			return nil, err
		}
		x, sink, err := analyzeStreaming(scope, name, parsed)
		if err != nil {
			return nil, err
		}
		if !x.Uses.ReadsStream {
			return nil, sqlerr.New("INVALID_MAGIC_ARGUMENTS", "This query reads no stream.").
				WithHint("Define one with CREATE STREAM, or leave %%stream out.").At(parsed.Span())
		}
		return s.start(scope, name, x, stream.Config{Text: parsed.Span().Fragment(), Once: once, Sink: sink})
	})
}

// analyzeStreaming analyzes the statement of a streaming query, and returns its sink if it writes.
func analyzeStreaming(scope *query.Scope, name string, s statement.Statement) (*query.Execution, *stream.Sink, error) {
	var x *query.Execution
	var target table.Checkpointed
	var err error
	switch s := s.(type) {
	case *statement.Query:
		x = scope.NewExecution(s.Plan)
		_, err = x.Analyzed()
		return x, nil, err
	case *statement.Insert:
		x, target, err = write.InsertStream(scope, s)
	case *statement.Merge:
		x, target, err = write.MergeStream(scope, s)
	default:
		err = sqlerr.New("INVALID_MAGIC_ARGUMENTS", "%%stream takes a query, or INSERT INTO or MERGE INTO with one.").
			At(s.Span())
	}
	if err != nil {
		return nil, nil, err
	}
	sink, err := stream.NewSink(target, name, scope.Host().Stores)
	return x, sink, err
}

// startUnnamed starts a query that was not given a name, in the place of an earlier run of its text.
func (s *Session) startUnnamed(
	scope *query.Scope, name string, x *query.Execution, text string,
) (*outcome.Outcome, error) {
	if earlier := s.streams[s.unnamed[text]]; earlier != nil && text != "" {
		earlier.stop()
	}
	for n := 1; name == "" || s.streams[name] != nil; n++ {
		name = fmt.Sprint("query_", n)
	}
	s.unnamed[text] = name
	return s.start(scope, name, x, stream.Config{Text: text})
}

// start runs an analyzed query in the background, in the place of any other of its name.
func (s *Session) start(
	scope *query.Scope, name string, x *query.Execution, config stream.Config,
) (*outcome.Outcome, error) {
	if config.Sink == nil && isTaken(scope, name) {
		return nil, sqlerr.New("TABLE_OR_VIEW_ALREADY_EXISTS",
			"The result cannot be called `%s`, as a table, view or stream is.", name).WithHint("Choose another name.")
	}
	earlier := s.streams[name]
	if earlier != nil && earlier.Sink != nil {
		earlier.stop() // before its checkpoint is read
	}

	ctx, cancel := context.WithCancel(context.Background())
	outliveStatement := context.AfterFunc(scope.Context, cancel)
	defer outliveStatement()
	opened, err := x.OpenStream(ctx, config)
	if err != nil {
		cancel()
		return nil, err
	}
	if earlier != nil {
		earlier.stop()
	}

	q := &liveQuery{
		Query:       opened,
		name:        name,
		isAnonymous: s.unnamed[config.Text] == name,
		isOrdered:   x.IsOrdered(),
		cancel:      cancel,
		ended:       make(chan struct{}),
		zone:        s.Settings.Zone,
		shown:       s.Settings.DisplayRows,
	}
	s.streams[name] = q
	status, changed := q.Status()
	go func() {
		defer close(q.ended)
		defer cancel()
		q.Run()
	}()
	if config.Once {
		return q.await(scope)
	}
	return &outcome.Outcome{Live: q.result(status, changed)}, nil
}

// isTaken reports whether a table, a view or a stream has a name.
func isTaken(scope *query.Scope, name string) bool {
	found, _ := scope.Lookup([]string{name}) // it should not be found
	source, _ := scope.FindStream([]string{name})
	return source != nil || found != nil && !found.IsResult()
}

// keepLiveResults gives each streaming query's name to its result as it stands.
func (s *Session) keepLiveResults() {
	for name, q := range s.streams {
		if rows := q.latest(); rows != q.kept {
			q.kept = rows
			result := &catalog.Table{Columns: catalog.Columns(rows.Schema()), Rows: rows, Latest: q.latest}
			s.Catalog.Results.Keep(result, name)
		}
	}
}

// Stop ends a streaming query.
func (s *Session) Stop(ctx context.Context, name string) (*backend.Result, error) {
	return s.run(ctx, "", func(*query.Scope) (*outcome.Outcome, error) {
		q := s.streams[plainName(name)]
		if q == nil {
			return nil, sqlerr.New("STREAMING_QUERY_NOT_FOUND", "There is no streaming query `%s`.", name).
				Suggesting(name, slices.Collect(maps.Keys(s.streams)))
		}
		q.stop()
		status, _ := q.Status()
		return outcome.Confirm("%s has %s, after %s", q.name, status.Phase, countRows(status.Read))
	})
}

var statusColumns = []types.Field{
	outcome.Field("name", types.String),
	outcome.Field("status", types.String),
	outcome.Field("rows", types.Long),
	outcome.Field("rows_per_second", types.Long),
	outcome.Field("lag", types.Long),
	outcome.Field("watermark", types.Timestamp),
	outcome.Field("state_rows", types.Long),
	outcome.Field("state_bytes", types.Long),
	outcome.Field("late", types.Long),
	outcome.Field("malformed", types.Long),
	outcome.Field("problem", types.String),
}

// Streams lists the streaming queries.
func (s *Session) Streams(ctx context.Context) (*backend.Result, error) {
	return s.run(ctx, "", func(*query.Scope) (*outcome.Outcome, error) {
		var rows [][]any
		for _, name := range slices.Sorted(maps.Keys(s.streams)) {
			q, _ := s.streams[name].Status()
			rows = append(rows, []any{
				name, string(q.Phase), q.Read, int64(q.Rate + 0.5), q.Lag, q.Watermark,
				q.StateRows, q.StateBytes, q.Late, q.Malformed, problem(q),
			})
		}
		return outcome.Table(statusColumns, rows), nil
	})
}
