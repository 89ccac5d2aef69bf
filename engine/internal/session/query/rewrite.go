package query

import (
	"slices"
	"strings"

	"matchbook/engine/internal/compile/parser"
	"matchbook/engine/internal/compile/parser/diagnose"
	"matchbook/engine/sqlerr"
	"matchbook/internal/secret"
)

// rewrite is a change to a statement's text before it was parsed.
type rewrite struct {
	written, parsed string
	// origin returns the bytes of written that became a byte of parsed.
	origin func(at int) (start, end int)
}

// Expand replaces each ${key} in a statement by that setting's value, except in the secrets that a definition keeps.
func (s *Scope) Expand(sql string) (string, error) {
	masked := maskSecretReferences(sql)
	expanded, err := s.Settings.Expand(masked)
	if masked != sql {
		expanded = unmask(expanded)
	}
	origin := func(at int) (int, int) { return s.Settings.Origin(masked, at) }
	s.rewrites = append(s.rewrites, rewrite{sql, expanded, origin})
	return expanded, err
}

// Prefix completes a statement with words that its user did not write.
func (s *Scope) Prefix(words, sql string) string {
	s.rewrites = append(s.rewrites, rewrite{sql, words + sql, func(at int) (int, int) {
		return max(0, at-len(words)), max(0, at+1-len(words))
	}})
	return words + sql
}

// Edit returns a statement with some edits, which are in order.
func (s *Scope) Edit(sql string, edits []parser.Edit) string {
	var edited strings.Builder
	copied := 0
	for _, e := range edits {
		edited.WriteString(sql[copied:e.Start] + e.Text)
		copied = e.End
	}
	edited.WriteString(sql[copied:])

	origin := func(at int) (int, int) {
		for _, e := range edits {
			if at < e.Start {
				break
			}
			if at < e.Start+len(e.Text) {
				return e.Start, e.End
			}
			at -= len(e.Text) - (e.End - e.Start)
		}
		return min(at, len(sql)), min(at+1, len(sql))
	}
	s.rewrites = append(s.rewrites, rewrite{sql, edited.String(), origin})
	return edited.String()
}

// Diagnose returns e with its cause, if it is placed in a statement that the user wrote and a slip there explains it.
func (s *Scope) Diagnose(e *sqlerr.Error) *sqlerr.Error {
	if !slices.ContainsFunc(s.rewrites, func(r rewrite) bool { return r.parsed == e.Span.Text }) {
		return e
	}
	return diagnose.Explain(s.Context, e)
}

// AsWritten moves an error from the text that was parsed to the text that the user wrote,
// and takes signed addresses and the environment's values out of it.
func (s *Scope) AsWritten(e *sqlerr.Error) *sqlerr.Error {
	placed := *e
	placed.Message = secret.InAddresses(e.Message)
	placed.Hint = secret.InAddresses(e.Hint)
	for _, r := range slices.Backward(s.rewrites) {
		placed.Message = secret.AsReferences(placed.Message, r.written)
		placed.Hint = secret.AsReferences(placed.Hint, r.written)
		if placed.Span.Text == r.parsed && r.parsed != r.written {
			start, _ := r.origin(placed.Span.Start)
			_, end := r.origin(placed.Span.End - 1)
			placed.Span = sqlerr.Span{Text: r.written, Start: start, End: max(start, end)}
		}
	}
	return &placed
}
