package syntax

import "github.com/antlr4-go/antlr/v4"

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

type watchedTokens struct {
	antlr.TokenStream
	source *Source
}

func (w watchedTokens) Consume() {
	w.source.poll()
	w.TokenStream.Consume()
}
