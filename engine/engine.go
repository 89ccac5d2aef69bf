// Package engine is Matchbook's embedded back end: Spark SQL, compiled as Catalyst
// compiles it and run by a parallel vectorized executor.
package engine

import (
	"matchbook/engine/backend"
	"matchbook/engine/internal/session"
)

// NewSession returns a back end with its own temporary objects and cache. Settings are keys and values, as for SET.
func NewSession(settings map[string]string) (backend.Backend, error) {
	s, err := session.New(settings)
	if err != nil {
		return nil, err
	}
	return s, nil
}
