package query

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"matchbook/engine/internal/compile/parser/syntax"
	"matchbook/engine/internal/storage/catalog"
	"matchbook/engine/sqlerr"
	"matchbook/internal/secret"
)

// A stream's secret is stored as the reference that was written, such as ${env:PW}, and looked up at each use.

var (
	reference        = regexp.MustCompile(`\$\{\S+?\}`)
	streamDefinition = regexp.MustCompile(`(?i)\b(create|replace|alter)\s+stream\b`)
)

// maskedBrace hides the brace of a reference from substitution. It is as long, so that places in the text stay.
const maskedBrace = "\x00"

// maskSecretReferences keeps the references in the secret options of a stream's definition from being substituted.
func maskSecretReferences(sql string) string {
	if !strings.Contains(sql, "${") || !streamDefinition.MatchString(sql) {
		return sql
	}
	tokens := syntax.TokensOf(sql)
	secrets := syntax.SecretValues(tokens, "OPTIONS")
	var masked strings.Builder
	previous, inDefinition := "", false
	for i, token := range tokens {
		switch {
		case token.Text == ";":
			inDefinition = false
		case strings.EqualFold(token.Text, "stream") && streamDefinition.MatchString(previous+" stream"):
			inDefinition = true
		case inDefinition && slices.Contains(secrets, i):
			token.Text = strings.ReplaceAll(token.Text, "${", "$"+maskedBrace)
		}
		masked.WriteString(token.Text)
		if !token.Hidden {
			previous = token.Text
		}
	}
	// A statement that is too long has more than its tokens.
	return masked.String() + sql[min(masked.Len(), len(sql)):]
}

func unmask(sql string) string { return strings.ReplaceAll(sql, "$"+maskedBrace, "${") }

// IsDeferred reports whether an option in a stream's new definition is resolved only when it is used.
func (s *Scope) IsDeferred(key, value string) bool {
	return s.Settings.Substitute && secret.IsKey(key) && reference.MatchString(value)
}

// resolvedOptions returns a stream's options, with the values that its references have now.
func (s *Scope) resolvedOptions(d *catalog.Stream) (map[string]string, error) {
	settings := *s.Settings
	settings.Substitute = true // as it was when they were written
	options := maps.Clone(d.Options)
	for _, key := range d.Deferred {
		for _, written := range reference.FindAllString(options[key], -1) {
			if value, _ := settings.Expand(written); value == "" || value == written { // its error comes below
				return nil, sqlerr.New("INVALID_STREAM_DEFINITION",
					"The option %s of %s refers to %s, which is not set.", key, d.Name, written).
					WithHint("A stream keeps the reference, not the secret. " +
						"Set it in each session that reads the stream.")
			}
		}
		value, err := settings.Expand(options[key])
		if err != nil {
			return nil, err
		}
		options[key] = value
	}
	return options, nil
}
