// Package engine is Matchbook's embedded back end: Spark SQL, compiled as Catalyst
// compiles it and run by a parallel vectorized executor.
package engine

import (
	"matchbook/engine/backend"
	"matchbook/engine/internal/session"
	"matchbook/engine/internal/storage"
)

// Engine has one memory limit, and the global temporary views. Its sessions share them, and may run at the same time.
type Engine struct{ sessions *session.Engine }

// New returns an engine. Settings are keys and values, as for SET, that each of its sessions starts with.
func New(settings map[string]string) (*Engine, error) {
	sessions, err := session.NewEngine(settings, storage.Builtin())
	if err != nil {
		return nil, err
	}
	return &Engine{sessions}, nil
}

// NewSession returns a back end with its own settings, variables, temporary objects and pins.
func (e *Engine) NewSession(settings map[string]string) (backend.Backend, error) {
	s, err := e.sessions.NewSession(settings)
	if err != nil {
		return nil, err
	}
	return s, nil
}

// NewSession returns the only session of a new engine.
func NewSession(settings map[string]string) (backend.Backend, error) {
	e, err := New(settings)
	if err != nil {
		return nil, err
	}
	return e.NewSession(nil)
}
