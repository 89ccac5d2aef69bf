package syntax

import (
	"slices"

	"github.com/antlr4-go/antlr/v4"

	g "matchbook/engine/internal/compile/parser/generated"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// TypeHint gives the type of a column, or of something inside one.
type TypeHint struct {
	Path []string
	Type *types.Type
}

// TypeHints parses a list such as "id BIGINT, shop.opened DATE".
func TypeHints(text string) ([]TypeHint, error) {
	return Catch(func() (hints []TypeHint) {
		s := Lex(text)
		isHidden := func(t antlr.Token) bool { return t.GetChannel() != antlr.TokenDefaultChannel }
		tokens := slices.DeleteFunc(slices.Clone(s.Tokens()), isHidden)
		start, depth := 0, 0
		for i, token := range tokens {
			switch token.GetTokenType() {
			case g.SqlLexerLPAREN, g.SqlLexerLT:
				depth++
			case g.SqlLexerRPAREN, g.SqlLexerGT:
				depth--
			case g.SqlLexerCOMMA:
				if depth == 0 {
					hints = append(hints, s.typeHint(tokens[start:i]))
					start = i + 1
				}
			}
		}
		return append(hints, s.typeHint(tokens[start:]))
	})
}

func (s *Source) typeHint(tokens []antlr.Token) TypeHint {
	typeAt := 1
	for typeAt < len(tokens) && tokens[typeAt].GetTokenType() == g.SqlLexerDOT {
		typeAt += 2
	}
	if typeAt >= len(tokens) {
		Fail(sqlerr.New("PARSE_SYNTAX_ERROR", "Each hint is a name and a type."))
	}
	path, err := QualifiedName(s.Between(tokens[0], tokens[typeAt-1]).Fragment())
	if err != nil {
		Fail(err)
	}
	t, err := DataType(s.Between(tokens[typeAt], tokens[len(tokens)-1]).Fragment())
	if err != nil {
		Fail(err)
	}
	return TypeHint{Path: path, Type: t}
}
