package syntax

import (
	"github.com/antlr4-go/antlr/v4"

	g "matchbook/engine/internal/compile/parser/generated"
)

// ANTLR takes no context, but every step of its lexer and of its parser consumes input.

func (s *Source) poll() {
	if err := s.ctx.Err(); err != nil {
		Fail(err)
	}
}

type watchedCharacters struct {
	antlr.CharStream
	source *Source
}

func (w watchedCharacters) Consume() {
	w.source.poll()
	w.CharStream.Consume()
}

// watchedLexer looks again after each token, since ANTLR's lexer swallows a panic and returns what it has read.
type watchedLexer struct {
	*g.SqlLexer
	source *Source
}

func (w watchedLexer) NextToken() antlr.Token {
	token := w.SqlLexer.NextToken()
	w.source.poll()
	return token
}

type watchedTokens struct {
	antlr.TokenStream
	source *Source
}

func (w watchedTokens) Consume() {
	w.source.poll()
	w.TokenStream.Consume()
}
