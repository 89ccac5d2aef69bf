package connect

import (
	"context"
	"regexp"
	"strings"

	"matchbook/engine/backend"
)

var _ backend.Substituter = (*Switch)(nil)

var reference = regexp.MustCompile(`\$\{[^\s']+?\}`)

// Substitute replaces each ${key} in text by a setting of the engine that is in use,
// and each ${env:NAME} from this machine.
func (s *Switch) Substitute(ctx context.Context, text string) (string, error) {
	if !s.onSpark {
		return s.local.Substitute(ctx, text)
	}
	var substituted strings.Builder
	copied := 0
	for _, at := range reference.FindAllStringIndex(text, -1) {
		value, err := s.valueOnSpark(ctx, text[at[0]:at[1]])
		if err != nil {
			return "", err
		}
		substituted.WriteString(text[copied:at[0]] + value)
		copied = at[1]
	}
	return substituted.String() + text[copied:], nil
}

func (s *Switch) valueOnSpark(ctx context.Context, reference string) (string, error) {
	if strings.HasPrefix(reference, "${env:") {
		return s.local.Substitute(ctx, reference)
	}
	result, err := s.Execute(ctx, backend.Request{SQL: "SELECT r'" + reference + "'", Aside: true})
	if err != nil {
		return "", err
	}
	return result.TSV(), nil
}
