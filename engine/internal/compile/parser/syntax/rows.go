package syntax

import (
	"iter"

	"github.com/antlr4-go/antlr/v4"

	g "matchbook/engine/internal/compile/parser/generated"
)

// Run is the one or two tokens of a simple literal.
type Run struct{ first, last antlr.Token }

// GetStart implements Tree.
func (r Run) GetStart() antlr.Token { return r.first }

// GetStop implements Tree.
func (r Run) GetStop() antlr.Token { return r.last }

// PlainRows yields the literals of each row in a VALUES_AND_ROWS token.
func (s *Source) PlainRows(values antlr.Token) iter.Seq[[]Run] {
	return func(yield func([]Run) bool) {
		var row []Run
		var literal Run
		lexer := s.lexerAt(values.GetStart() + len("VALUES"))
		for token := lexer.NextToken(); token.GetStart() <= values.GetStop(); token = lexer.NextToken() {
			switch kind := token.GetTokenType(); {
			case kind == g.SqlLexerSPACE || kind == g.SqlLexerLPAREN:
			case kind != g.SqlLexerCOMMA && kind != g.SqlLexerRPAREN:
				literal.last = token
				if literal.first == nil {
					literal.first = token
				}
			case literal.first != nil:
				row = append(row, literal)
				literal = Run{}
			case !yield(row):
				return
			default:
				row = row[:0]
			}
		}
	}
}
