package syntax

import (
	"context"
	"reflect"
	"strings"

	"github.com/antlr4-go/antlr/v4"

	"matchbook/engine/backend"
	g "matchbook/engine/internal/compile/parser/generated"
)

// TokensOf returns the first MaxTokens tokens of any text, as plain data.
func TokensOf(text string) (tokens []backend.Token) {
	lexer := (&Source{ctx: context.Background(), characters: antlr.NewInputStream(text)}).lexerAt(0)
	for len(tokens) < MaxTokens {
		token := lexer.NextToken()
		if token.GetTokenType() == antlr.TokenEOF {
			break
		}
		tokens = append(tokens, backend.Token{
			Kind:   lexer.SymbolicNames[token.GetTokenType()],
			Text:   token.GetText(),
			Line:   token.GetLine(),
			Column: token.GetColumn() + 1,
			Hidden: token.GetChannel() != antlr.TokenDefaultChannel,
		})
	}
	return tokens
}

func tokenKinds() []string { return g.NewSqlLexer(antlr.NewInputStream("")).SymbolicNames }

// TreeOf returns the parse tree of a statement, or else of a lone expression, type or schema, as plain data.
func TreeOf(ctx context.Context, text string) (*backend.Syntax, error) {
	var firstErr error
	for _, entry := range []func(*g.SqlParser) antlr.Tree{
		func(p *g.SqlParser) antlr.Tree { return p.WholeStatement() },
		func(p *g.SqlParser) antlr.Tree { return p.WholeExpression() },
		func(p *g.SqlParser) antlr.Tree { return p.WholeType() },
		func(p *g.SqlParser) antlr.Tree { return p.WholeSchema() },
	} {
		tree, err := Catch(func() antlr.Tree { return Parse(LexUntil(ctx, text), entry) })
		if err == nil {
			return outline(tree, tokenKinds()), nil
		}
		if firstErr == nil {
			firstErr = err
		}
	}
	return nil, firstErr
}

// outline returns nil for a part that covers no text.
func outline(tree antlr.Tree, kinds []string) *backend.Syntax {
	if leaf, ok := tree.(antlr.TerminalNode); ok {
		if leaf.GetSymbol().GetTokenType() == antlr.TokenEOF {
			return nil
		}
		return &backend.Syntax{Name: kinds[leaf.GetSymbol().GetTokenType()], Text: leaf.GetText()}
	}

	// A context's type is named after its rule, or after the label of the alternative that matched.
	name := strings.TrimSuffix(reflect.TypeOf(tree).Elem().Name(), "Context")
	node := &backend.Syntax{Name: strings.ToLower(name[:1]) + name[1:]}
	for _, child := range tree.GetChildren() {
		if part := outline(child, kinds); part != nil {
			node.Parts = append(node.Parts, part)
		}
	}
	if node.Parts == nil {
		return nil
	}
	return node
}
