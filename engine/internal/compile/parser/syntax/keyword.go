package syntax

import (
	"strings"
	"unicode"

	g "matchbook/engine/internal/compile/parser/generated"
)

// Keywords returns the words of the grammar, in upper case.
func Keywords() (words []string) {
	for _, literal := range g.NewSqlLexer(nil).LiteralNames {
		if word := strings.Trim(literal, "'"); len(word) > 1 && unicode.IsUpper(rune(word[0])) {
			words = append(words, word)
		}
	}
	return words
}
