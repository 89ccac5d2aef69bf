package session

import (
	"context"

	"matchbook/engine/backend"
)

var _ backend.Substituter = (*Session)(nil)

// Substitute replaces each ${key} in text by that setting's value.
func (s *Session) Substitute(_ context.Context, text string) (string, error) {
	return s.Settings.Expand(text)
}
