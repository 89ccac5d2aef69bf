// Package session is the embedded back end: it parses statements, has them carried out, and keeps their results.
package session

import (
	"context"
	"errors"
	"runtime/debug"
	"strings"
	"time"

	"matchbook/engine/backend"
	"matchbook/engine/internal/command"
	"matchbook/engine/internal/compile/cache"
	"matchbook/engine/internal/compile/parser/syntax"
	"matchbook/engine/internal/compile/plan/statement"
	"matchbook/engine/internal/data/mem"
	"matchbook/engine/internal/run/stream"
	"matchbook/engine/internal/session/conf"
	"matchbook/engine/internal/session/query"
	"matchbook/engine/internal/storage/catalog"
	"matchbook/engine/sqlerr"
)

// resultsShare is the part of the memory limit, as its inverse, that earlier results may hold.
const resultsShare = 4

// Session is one user's settings, temporary objects and cache. It runs one statement at a time.
type Session struct {
	query.State
	streams map[string]*liveQuery
	unnamed map[string]string // the name that each streaming query without one was last given, by its text
}

var _ backend.Backend = (*Session)(nil)

// New returns a session with the settings given at launch.
func New(launch map[string]string) (*Session, error) {
	settings, err := conf.New(launch)
	if err != nil {
		return nil, err
	}
	names, memory := catalog.New(func() string { return settings.Warehouse }), mem.NewPool(settings.MemoryLimit)
	names.Results.Account = memory.Open()
	return &Session{
		State:   query.State{Settings: settings, Catalog: names, Cache: cache.New(names), Memory: memory},
		streams: map[string]*liveQuery{}, unnamed: map[string]string{},
	}, nil
}

// Display returns the current settings for showing results.
func (s *Session) Display() backend.Display {
	return backend.Display{TSV: s.Settings.TSV, Rows: s.Settings.DisplayRows}
}

// Execute runs one statement.
func (s *Session) Execute(ctx context.Context, request backend.Request) (*backend.Result, error) {
	return s.run(ctx, request.ResultName, func(r command.Runner) (*command.Outcome, error) {
		if r.Preview = request.Preview; request.Aside {
			return runAside(r, request.SQL)
		}
		sql, err := r.Expand(request.SQL)
		if err != nil {
			return nil, err
		}
		parsed, err := r.Parser().Statement(sql)
		if err != nil {
			return nil, err
		}
		outcome, err := r.Run(parsed)
		if _, isQuery := parsed.(*statement.Query); isQuery && errors.Is(err, stream.ErrUnbounded) {
			return s.startUnnamed(r, request.ResultName, parsed)
		}
		return outcome, err
	})
}

func runAside(r command.Runner, sql string) (*command.Outcome, error) {
	selection, _, err := parseQuery(r, sql)
	if err != nil {
		return nil, err
	}
	outcome, err := r.Run(selection)
	if err == nil {
		outcome.IsQuery = false
	}
	return outcome, err
}

// Export writes the rows of a query to one file.
func (s *Session) Export(ctx context.Context, sql, path string, replace bool) (*backend.Result, error) {
	return s.run(ctx, "", func(r command.Runner) (*command.Outcome, error) {
		selection, _, err := parseQuery(r, sql)
		if err != nil {
			return nil, err
		}
		return r.Export(selection.Plan, path, replace)
	})
}

// Explain compiles a statement, or the bare name of a table, up to a stage.
func (s *Session) Explain(ctx context.Context, question backend.Question) (*backend.Explanation, error) {
	result, err := s.run(ctx, "", func(r command.Runner) (*command.Outcome, error) {
		if question.Tokens || question.Syntax {
			explanation, err := r.ExplainText(question)
			return &command.Outcome{Explanation: explanation}, err
		}
		parsed, _, err := parseOrName(r, question.SQL)
		if err != nil {
			return nil, err
		}
		explanation, err := r.Explain(parsed, question)
		return &command.Outcome{Explanation: explanation}, err
	})
	if err != nil {
		return nil, err
	}
	return result.Explanation, nil
}

// parseOrName parses a statement, and takes a bare name or quoted path for the query of all its rows.
func parseOrName(r command.Runner, sql string) (parsed statement.Statement, expanded string, err error) {
	if sql, err = r.Expand(sql); err != nil {
		return nil, "", err
	}
	parsed, err = r.Parser().Statement(sql)
	if err != nil && !sqlerr.IsCancellation(err) {
		if name, nameErr := parseName(sql); nameErr == nil {
			return &statement.Query{Plan: command.TableQuery(name)}, "TABLE " + sql, nil
		}
		if strings.HasPrefix(sql, "'") && strings.HasSuffix(sql, "'") {
			sql = r.Prefix("SELECT * FROM ", sql)
			parsed, err = r.Parser().Statement(sql)
		}
	}
	return parsed, sql, err
}

// parseQuery is parseOrName for a magic that needs rows.
func parseQuery(r command.Runner, sql string) (selection *statement.Query, expanded string, err error) {
	parsed, expanded, err := parseOrName(r, sql)
	if err != nil {
		return nil, "", err
	}
	selection, ok := parsed.(*statement.Query)
	if !ok {
		return nil, "", sqlerr.New("INVALID_MAGIC_ARGUMENTS", "This needs a query, or the name of a table.").At(parsed.Span())
	}
	return selection, expanded, nil
}

func parseName(text string) (statement.Name, error) {
	parts, err := syntax.QualifiedName(text)
	return statement.Name{Parts: parts, Span: sqlerr.Span{Text: text, End: len(text)}}, err
}

// Pin keeps the rows of a query under a name. Without a query, it pins the table or view of that name.
func (s *Session) Pin(ctx context.Context, name, sql string) (*backend.Result, error) {
	return s.run(ctx, "", func(r command.Runner) (*command.Outcome, error) {
		view, err := parseName(name)
		if err != nil {
			return nil, err
		}
		if sql == "" {
			return r.Pin(view, false)
		}
		selection, text, err := parseQuery(r, sql)
		if err != nil {
			return nil, err
		}
		return r.PinAs(view, selection.Plan, text)
	})
}

// Unpin releases the rows kept under a name.
func (s *Session) Unpin(ctx context.Context, name string) (*backend.Result, error) {
	return s.run(ctx, "", func(r command.Runner) (*command.Outcome, error) {
		table, err := parseName(name)
		if err != nil {
			return nil, err
		}
		return r.Run(&statement.UncacheTable{Table: table})
	})
}

// Pinned lists what is pinned.
func (s *Session) Pinned(ctx context.Context) (*backend.Result, error) {
	return s.run(ctx, "", func(r command.Runner) (*command.Outcome, error) { return r.Pinned(), nil })
}

// run carries out one request, and turns whatever goes wrong into a *sqlerr.Error.
func (s *Session) run(ctx context.Context, resultName string, act func(command.Runner) (*command.Outcome, error)) (result *backend.Result, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			result, err = nil, recovered(cause)
		}
	}()
	tuneCollector(s.Settings.MemoryLimit, s.Memory.Used())
	s.keepLiveResults()
	began, scope := time.Now(), s.Begin(ctx)
	if err := s.Catalog.Results.Fit(s.Settings.MemoryLimit / resultsShare); err != nil {
		scope.Warn(sqlerr.From(err).Message + " Earlier results stay in memory.")
	}
	outcome, err := act(command.Runner{Scope: scope})
	if err != nil {
		return nil, scope.AsWritten(sqlerr.From(err))
	}
	if outcome.Live != nil {
		outcome.Live.Warnings = scope.Warnings()
		return outcome.Live, nil
	}
	result = &backend.Result{
		Zone: s.Settings.Zone, Partial: outcome.Partial, Style: outcome.Style,
		Confirmation: outcome.Confirmation, Explanation: outcome.Explanation, Warnings: scope.Warnings(), Pinned: scope.PinnedRead(),
	}
	if outcome.Rows != nil {
		result.Columns = outcome.Rows.Schema()
		result.AppendVectors(outcome.Rows.Batches()...)
		result.Name = s.keep(outcome, resultName)
	}
	result.Elapsed = time.Since(began)
	return result, nil
}

func recovered(cause any) error {
	if e, ok := cause.(*sqlerr.Error); ok {
		return e
	}
	return sqlerr.Internal(cause).WithHint("Please report this, with the statement and these lines:\n%s", debug.Stack())
}

// keep makes an outcome's rows a table for later statements, and returns the name that it got, if any.
func (s *Session) keep(outcome *command.Outcome, name string) string {
	t := &catalog.Table{Columns: catalog.Columns(outcome.Rows.Schema()), Rows: outcome.Rows}
	if outcome.Query != nil && (outcome.Partial || command.TooLarge(t.Rows.Len(), t.Rows.Bytes())) {
		t.Rows, t.View = nil, outcome.Query
	}
	var names []string
	if name != "" {
		names = append(names, name)
	}
	if outcome.IsQuery {
		names = append(names, "_", "_sqldf")
	}
	s.Catalog.Results.Keep(t, names...)
	return name
}
