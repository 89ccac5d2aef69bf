// Package session is the embedded back end: an engine, and the sessions that run statements on it.
package session

import (
	"context"
	"runtime/debug"
	"time"

	"matchbook/engine/backend"
	"matchbook/engine/internal/command"
	"matchbook/engine/internal/command/outcome"
	"matchbook/engine/internal/command/write"
	"matchbook/engine/internal/compile/plan/statement"
	"matchbook/engine/internal/session/conf"
	"matchbook/engine/internal/session/query"
	"matchbook/engine/internal/storage/catalog"
	"matchbook/engine/sqlerr"
)

// resultsShare is the part of the memory limit, as its inverse, that earlier results may hold.
const resultsShare = 4

// Session is one user's settings, variables, temporary objects and pins. It runs one statement at a time.
type Session struct {
	query.State
	engine   *Engine
	streams  map[string]*liveQuery
	unnamed  map[string]string // the name that each streaming query without one was last given, by its text
	isClosed bool
}

var _ backend.Backend = (*Session)(nil)

// Close stops the session's streaming queries, and gives its memory back to the engine.
func (s *Session) Close() {
	s.isClosed = true
	for _, q := range s.streams {
		q.stop()
	}
	clear(s.streams)
	s.Cache.Clear()
	s.Catalog.Results.Clear()
}

var errClosed = sqlerr.New("INVALID_HANDLE.SESSION_CLOSED", "The session has been closed.")

// Display returns the current settings for showing results.
func (s *Session) Display() backend.Display {
	return backend.Display{
		TSV:           s.Settings.TSV,
		Rows:          s.Settings.DisplayRows,
		ScrollRows:    s.Settings.ScrollRows,
		Header:        s.Settings.PrintHeader || s.Settings.HivePrintHeader,
		GuardFormulas: s.Settings.GuardFormulas,
	}
}

// Execute parses and runs one statement.
func (s *Session) Execute(ctx context.Context, request backend.Request) (*backend.Result, error) {
	return s.run(ctx, request.ResultName, func(scope *query.Scope) (*outcome.Outcome, error) {
		if request.Aside {
			return runAside(scope, request)
		}
		parsed, _, err := parse(scope, request.SQL)
		if err != nil {
			return nil, err
		}
		return s.execute(scope, parsed, request)
	})
}

// ExecuteParsed is Execute for a statement that was built and not written. It takes the place of the request's SQL.
func (s *Session) ExecuteParsed(
	ctx context.Context, parsed statement.Statement, request backend.Request,
) (*backend.Result, error) {
	return s.run(ctx, request.ResultName, func(scope *query.Scope) (*outcome.Outcome, error) {
		return s.execute(scope, parsed, request)
	})
}

// execute has a query go on in the background if its analysis finds a stream.
func (s *Session) execute(
	scope *query.Scope, parsed statement.Statement, request backend.Request,
) (*outcome.Outcome, error) {
	runner := command.Runner{Scope: scope, Preview: request.Preview}
	selection, isQuery := parsed.(*statement.Query)
	if !isQuery {
		return runner.Run(parsed)
	}
	x := scope.NewExecution(selection.Plan)
	if _, err := x.Analyzed(); err != nil {
		return nil, err
	}
	if x.Uses.ReadsStream {
		return s.startUnnamed(scope, request.ResultName, x, parsed.Span().Fragment())
	}
	return runner.Collect(selection, x)
}

func runAside(scope *query.Scope, request backend.Request) (*outcome.Outcome, error) {
	selection, _, err := parseQuery(scope, request.SQL)
	if err != nil {
		return nil, err
	}
	rows, err := command.Runner{Scope: scope, Preview: request.Preview}.Run(selection)
	if err != nil {
		return nil, err
	}
	rows.IsAside = true
	return rows, nil
}

// Export writes the rows of a query to one file.
func (s *Session) Export(ctx context.Context, sql, path string, replace bool) (*backend.Result, error) {
	return s.run(ctx, "", func(scope *query.Scope) (*outcome.Outcome, error) {
		selection, _, err := parseQuery(scope, sql)
		if err != nil {
			return nil, err
		}
		return write.Export(scope, selection.Plan, write.File{Path: path, Replace: replace})
	})
}

// Explain compiles a statement, or the bare name of a table, up to a stage.
func (s *Session) Explain(ctx context.Context, question backend.Question) (*backend.Explanation, error) {
	result, err := s.run(ctx, "", func(scope *query.Scope) (*outcome.Outcome, error) {
		explanation, err := answer(scope, question)
		return &outcome.Outcome{Explanation: explanation}, err
	})
	if err != nil {
		return nil, err
	}
	return result.Explanation, nil
}

func answer(scope *query.Scope, question backend.Question) (*backend.Explanation, error) {
	if question.Tokens || question.Syntax {
		return command.ExplainText(scope, question)
	}
	parsed, err := namedFrame(scope, question.SQL)
	if parsed == nil && err == nil {
		parsed, _, err = parseOrName(scope, question.SQL)
	}
	if err != nil {
		return nil, err
	}
	return command.Explain(scope, parsed, question)
}

// Pin keeps the rows of a query under a name. Without a query, it pins the table or view of that name.
func (s *Session) Pin(ctx context.Context, name, sql string) (*backend.Result, error) {
	return s.run(ctx, "", func(scope *query.Scope) (*outcome.Outcome, error) {
		view, err := parseName(name)
		if err != nil {
			return nil, err
		}
		if sql == "" {
			return command.Pin(scope, view, false)
		}
		selection, text, err := parseQuery(scope, sql)
		if err != nil {
			return nil, err
		}
		return command.PinAs(scope, view, selection.Plan, text)
	})
}

// Unpin releases the rows kept under a name.
func (s *Session) Unpin(ctx context.Context, name string) (*backend.Result, error) {
	table, err := parseName(name)
	if err != nil {
		return nil, sqlerr.From(err)
	}
	return s.ExecuteParsed(ctx, &statement.UncacheTable{Table: table}, backend.Request{})
}

// Pinned lists what is pinned.
func (s *Session) Pinned(ctx context.Context) (*backend.Result, error) {
	return s.run(ctx, "", command.Pinned)
}

// action is the work of one request.
type action func(*query.Scope) (*outcome.Outcome, error)

// run carries out one request of a front end.
func (s *Session) run(ctx context.Context, resultName string, act action) (result *backend.Result, err error) {
	began := time.Now()
	isLive := false
	told, err := s.Do(ctx, func(scope *query.Scope) error {
		done, err := act(scope)
		if err != nil {
			return err
		}
		result, isLive = done.Live, done.Live != nil
		if !isLive {
			result = s.present(done, resultName)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}

	if !isLive {
		result.Pinned = told.Pinned
		result.Elapsed = time.Since(began)
	}
	result.Warnings = told.Warnings
	result.FileWarnings = told.FileWarnings
	return result, nil
}

// Do has act work as one statement, and turns whatever goes wrong into a *sqlerr.Error.
// Once act has no more need of the session, as when only a query.Runner is left, the next statement may begin.
func (s *Session) Do(ctx context.Context, act func(*query.Scope) error) (told query.Told, err error) {
	if s.isClosed {
		return told, errClosed
	}
	defer func() {
		if cause := recover(); cause != nil {
			err = recovered(cause)
		}
	}()

	scope := s.Begin(ctx)
	s.engine.collector.tune(s.Settings.MemoryLimit, s.Memory.Used())
	s.keepLiveResults()
	if err := s.fitResults(); err != nil {
		scope.Warn(sqlerr.From(err).Message + " Earlier results stay in memory.")
	}

	err = act(scope)
	told = scope.End()
	if err != nil {
		return told, scope.AsWritten(scope.Diagnose(sqlerr.From(err)))
	}
	return told, nil
}

func recovered(cause any) error {
	if e, ok := cause.(*sqlerr.Error); ok {
		return e
	}
	return sqlerr.Internal(cause).WithHint("Please report this, with the statement and these lines:\n%s", debug.Stack())
}

func (s *Session) fitResults() error {
	return s.Catalog.Results.Fit(s.Settings.MemoryLimit / resultsShare)
}

// present returns an outcome as a front end takes it, and keeps its rows for later statements.
func (s *Session) present(done *outcome.Outcome, name string) *backend.Result {
	result := &backend.Result{
		Zone:         s.Settings.Zone,
		Partial:      done.Partial,
		Style:        done.Style,
		Ordered:      done.Ordered,
		Bounded:      done.HasLimit || !done.IsQuery,
		Confirmation: done.Confirmation,
		Explanation:  done.Explanation,
	}
	if done.Rows != nil {
		result.Name = name
		result.Columns = done.Rows.Schema()
		result.AppendVectors(done.Rows.Batches()...)
		s.keep(done, name)
	}
	return result
}

// keep makes an outcome's rows a table, or its query a view if they are too many.
func (s *Session) keep(done *outcome.Outcome, name string) {
	t := &catalog.Table{Columns: catalog.Columns(done.Rows.Schema()), Ordered: done.Ordered}
	if done.Query != nil && (done.Partial || conf.TooLarge(done.Rows.Len(), done.Rows.Bytes())) {
		t.View = done.Query
	} else {
		t.Rows = done.Rows
	}
	var names []string
	if name != "" {
		names = append(names, name)
	}
	if done.IsQuery && !done.IsAside {
		names = append(names, "_", "_sqldf")
	}
	s.Catalog.Results.Keep(t, names...)
}
