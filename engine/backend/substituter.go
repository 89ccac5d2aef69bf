package backend

import "context"

// Substituter is a back end whose ${key} references also work outside statements, as in a magic's path.
type Substituter interface {
	// Substitute replaces each reference in text by what it would become in a statement.
	Substitute(ctx context.Context, text string) (string, error)
}
