package connect

import (
	"context"
	"io"
	"regexp"
	"strings"
	"time"

	"matchbook/engine/backend"
	"matchbook/engine/connect/internal/remote"
)

// engine is what both back ends do alike.
type engine interface {
	Execute(ctx context.Context, request backend.Request) (*backend.Result, error)
	Pin(ctx context.Context, name, sql string) (*backend.Result, error)
	Unpin(ctx context.Context, name string) (*backend.Result, error)
	Pinned(ctx context.Context) (*backend.Result, error)
}

// action is a request that either engine can carry out.
type action func(engine) (*backend.Result, error)

// route has the engine that is in use carry out a request, whose SQL may be empty.
func (s *Switch) route(ctx context.Context, sql string, act action) (*backend.Result, error) {
	if !s.onSpark {
		return signedLocally(act(s.local))
	}
	return s.withSpark(ctx, sql, func(spark *remote.Session) (*backend.Result, error) { return act(spark) })
}

func signedLocally(result *backend.Result, err error) (*backend.Result, error) {
	if err == nil {
		result.Engine = embedded
	}
	return result, err
}

// sparkAction is a request that needs the session on Spark.
type sparkAction func(*remote.Session) (*backend.Result, error)

// withSpark carries out a request, and says in the result who answered and how soon.
func (s *Switch) withSpark(ctx context.Context, sql string, act sparkAction) (*backend.Result, error) {
	began := time.Now()
	spark, err := s.remote(ctx)
	if err != nil {
		return nil, err
	}
	result, err := act(spark)
	if err != nil {
		return nil, remote.AsWritten(err, sql)
	}
	result.Engine = spark.Name()
	result.Elapsed = time.Since(began)
	result.Warnings = append(s.warnings, result.Warnings...)
	s.warnings = nil
	return result, nil
}

var (
	ownSetting = regexp.MustCompile("^\\s*(?i:(?:RE)?SET)\\s+`?(matchbook\\.|[\\w.]+\\.cli\\.print\\.header)")
	resetAll   = regexp.MustCompile(`(?i)^\s*RESET\s*$`)
)

// Execute runs one statement. Matchbook's own settings stay on this machine.
func (s *Switch) Execute(ctx context.Context, request backend.Request) (*backend.Result, error) {
	if ownSetting.MatchString(request.SQL) {
		return signedLocally(s.local.Execute(ctx, request))
	}
	result, err := s.route(ctx, request.SQL, func(e engine) (*backend.Result, error) { return e.Execute(ctx, request) })
	if err != nil {
		return result, s.withCrossingHint(ctx, err)
	}
	if s.onSpark && resetAll.MatchString(request.SQL) {
		return result, s.resetOwnSettings()
	}
	return result, nil
}

func (s *Switch) resetOwnSettings() error {
	for _, key := range s.local.Settings.Changed() {
		if !strings.HasPrefix(key, "matchbook.") {
			continue
		}
		if err := s.local.Settings.Reset(key); err != nil {
			return err
		}
	}
	return nil
}

// Pin keeps the rows of a query under a name, in the engine that is in use.
func (s *Switch) Pin(ctx context.Context, name, sql string) (*backend.Result, error) {
	return s.route(ctx, sql, func(e engine) (*backend.Result, error) { return e.Pin(ctx, name, sql) })
}

// Unpin releases the rows kept under a name.
func (s *Switch) Unpin(ctx context.Context, name string) (*backend.Result, error) {
	return s.route(ctx, "", func(e engine) (*backend.Result, error) { return e.Unpin(ctx, name) })
}

// Pinned lists what the engine that is in use has pinned.
func (s *Switch) Pinned(ctx context.Context) (*backend.Result, error) {
	return s.route(ctx, "", func(e engine) (*backend.Result, error) { return e.Pinned(ctx) })
}

// Explain compiles a statement, or the bare name of a table, and says how.
func (s *Switch) Explain(ctx context.Context, question backend.Question) (*backend.Explanation, error) {
	if !s.onSpark {
		return s.local.Explain(ctx, question)
	}
	spark, err := s.remote(ctx)
	if err != nil {
		return nil, err
	}
	explanation, err := spark.Explain(ctx, question)
	if err != nil {
		return nil, remote.AsWritten(err, question.SQL)
	}
	return explanation, nil
}

// Names lists what a statement could name now.
func (s *Switch) Names(ctx context.Context) (*backend.Names, error) {
	local, err := s.local.Names(ctx)
	if err != nil || !s.onSpark {
		return local, err
	}
	spark, err := s.remote(ctx)
	if err != nil {
		return nil, err
	}
	return spark.Names(ctx, local)
}

// Display returns the current settings for showing results, which are the same for both engines.
func (s *Switch) Display() backend.Display { return s.local.Display() }

// Stream starts a streaming query in the embedded engine.
func (s *Switch) Stream(ctx context.Context, name, sql string, once bool) (*backend.Result, error) {
	if s.onSpark {
		return nil, remote.ErrNoStreams
	}
	return signedLocally(s.local.Stream(ctx, name, sql, once))
}

// Streams lists the embedded engine's streaming queries.
func (s *Switch) Streams(ctx context.Context) (*backend.Result, error) {
	if s.onSpark {
		return nil, remote.ErrNoStreams
	}
	return signedLocally(s.local.Streams(ctx))
}

// Stop ends one of the embedded engine's streaming queries.
func (s *Switch) Stop(ctx context.Context, name string) (*backend.Result, error) {
	return signedLocally(s.local.Stop(ctx, name))
}

// Pipe gives standard streams to the embedded engine, which also writes Spark's exports.
func (s *Switch) Pipe(in io.Reader, out io.Writer, extension string) {
	s.local.Pipe(in, out, extension)
}
