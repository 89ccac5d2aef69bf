package syntax

import (
	"strings"

	"matchbook/engine/backend"
	"matchbook/internal/secret"
)

// SecretValues returns the positions of the tokens that are quoted values of secret options,
// in the lists that follow a keyword, as in OPTIONS (kafka.sasl.password 'value').
func SecretValues(tokens []backend.Token, keyword string) []int {
	return OptionValues(tokens, keyword, secret.IsKey)
}

// OptionValues is SecretValues for the options whose keys, as they are written, pass a test.
func OptionValues(tokens []backend.Token, keyword string, isWanted func(key string) bool) (positions []int) {
	var previous, key string
	depth := 0 // of parentheses, within a list
	for i, token := range tokens {
		if token.Hidden {
			continue
		}
		switch {
		case depth == 0 && token.Text == "(" && strings.EqualFold(previous, keyword):
			depth = 1
			key = ""
		case depth == 0:
		case token.Text == "(":
			depth++
		case token.Text == ")":
			depth--
		case depth == 1 && token.Text == ",":
			key = ""
		case key == "" || token.Text == "." || previous == ".":
			key += token.Text
		case isWanted(key) && (token.Kind == "QUOTED_TEXT" || token.Kind == "RAW_TEXT"):
			positions = append(positions, i)
		}
		previous = token.Text
	}
	return positions
}
