package stream

import (
	"strings"

	"matchbook/engine/internal/compile/parser/syntax"
	"matchbook/internal/secret"
)

// normalizeSQL returns SQL as a checkpoint has it:
// without comments, layout and secrets, and in lower case outside quotes.
func normalizeSQL(sql string) string {
	tokens := syntax.TokensOf(sql)
	for _, at := range append(syntax.SecretValues(tokens, "WITH"), syntax.SecretValues(tokens, "read_kafka")...) {
		tokens[at].Text = "'" + secret.Redacted + "'"
	}
	var words []string
	for _, token := range tokens {
		if !strings.ContainsAny(token.Text, "'\"`") {
			token.Text = strings.ToLower(token.Text)
		}
		if !token.Hidden {
			words = append(words, token.Text)
		}
	}
	return strings.Join(words, " ")
}
