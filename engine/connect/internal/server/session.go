package server

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/google/uuid"
	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/sync/semaphore"

	"matchbook/engine/connect/internal/translate"
	"matchbook/engine/internal/session"
	"matchbook/engine/internal/session/conf"
	"matchbook/engine/internal/session/query"
	"matchbook/engine/sqlerr"
)

// clientSession is a session of the engine, with all that the protocol adds to it.
type clientSession struct {
	key      sessionKey
	serverID string // tells it from an earlier session with the same key
	warn     func(string)
	context  context.Context // ends with the session
	cancel   context.CancelFunc

	// turn is held to plan a query or to carry out a command. Queries that have been planned run side by side.
	turn     *semaphore.Weighted
	engine   *session.Session
	holdings *translate.Holdings
	// settings are as the last turn left them. A client asks for some before most calls, and must not wait for that.
	settings atomic.Pointer[conf.Settings]
	cells    *cells

	operations *operations
	errors     *lru.Cache[string, *failure] // the latest, until their details are fetched

	// The mutex of sessions guards these.
	calls   int // in progress
	entries int // so far
	idle    *time.Timer
}

func newSession(key sessionKey, engine *session.Engine, options Options) (*clientSession, error) {
	inner, err := engine.NewSession(nil)
	if err != nil {
		return nil, err
	}
	s := &clientSession{
		key: key, serverID: uuid.NewString(), warn: options.Warn,
		turn: semaphore.NewWeighted(1), engine: inner, holdings: translate.NewHoldings(inner.Memory),
		cells: newCells(inner, options), operations: newOperations(),
	}
	s.settings.Store(new(*inner.Settings))
	s.context, s.cancel = context.WithCancel(context.Background())
	s.errors, err = lru.New[string, *failure](keptErrors)
	return s, err
}

func (s *clientSession) close() {
	s.cancel()
	s.operations.closeAll()
	_ = s.turn.Acquire(context.Background(), 1) // which cannot be cancelled
	defer s.turn.Release(1)
	s.engine.Close()
	s.holdings.Close()
}

func (s *clientSession) endTurn() {
	s.settings.Store(new(*s.engine.Settings))
	s.turn.Release(1)
}

// statement is one request's use of the engine's session.
type statement struct {
	*query.Scope
	*translate.Translator
	// yield lets the next request have its turn. After that, this one may only run what it has planned.
	yield func()
}

// do waits for the session's turn, and has act work as one statement.
func (s *clientSession) do(ctx context.Context, act func(statement) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(s.context, cancel)()
	if err := s.turn.Acquire(ctx, 1); err != nil {
		return err
	}
	release := sync.OnceFunc(s.endTurn)
	defer release()

	var failed failure
	told, err := s.engine.Do(ctx, func(scope *query.Scope) error {
		translator := translate.New(scope, s.holdings)
		defer translator.Close()
		err := act(statement{scope, translator, func() {
			failed.whileRunning = true
			translator.Close()
			release()
		}})
		failed.isMisparsed = translator.IsMisparsed
		return err
	})
	for _, warning := range told.Warnings {
		if s.warn != nil {
			s.warn(warning)
		}
	}
	if err == nil {
		return nil
	}
	failed.cause = sqlerr.From(err)
	return &failed
}
