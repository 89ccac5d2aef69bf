// Package parser turns SQL text into statements and unresolved logical plans.
// The grammar is in grammar/; package syntax runs it, and this package walks its trees.
package parser

import (
	"cmp"
	"context"
	"time"

	"github.com/antlr4-go/antlr/v4"

	g "matchbook/engine/internal/compile/parser/generated"
	"matchbook/engine/internal/compile/parser/syntax"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/statement"
	"matchbook/engine/types"
)

// Parser holds what parsing needs of a session. The zero Parser works in UTC.
type Parser struct {
	Context context.Context // interrupts the parser, unless it is nil
	Zone    *time.Location  // of TIMESTAMP literals
	// Constant analyzes and evaluates an expression that must be a constant string, such as the
	// argument of IDENTIFIER(). If it is nil, only literals are accepted in such places.
	Constant func(plan.Expr) (string, error)
}

// Statement parses one statement or one BEGIN ... END script.
func (p Parser) Statement(sql string) (statement.Statement, error) {
	var b *builder
	parsed, err := syntax.Catch(func() statement.Statement {
		b = p.builder(sql)
		tree := syntax.Parse(b.Source, (*g.SqlParser).WholeStatement)
		if block := tree.Block(); block != nil {
			return b.block(block, scriptScope{})
		}
		return b.statement(tree.Statement())
	})
	if err == nil || b == nil {
		return parsed, err
	}
	refusal, interrupt := syntax.Catch(func() error { return refusePlatformSyntax(b.Source, err) })
	return nil, cmp.Or(interrupt, refusal)
}

// Query parses a statement that must be a query, such as the text of a view.
func (p Parser) Query(sql string) (plan.Node, error) {
	return syntax.Catch(func() plan.Node {
		b := p.builder(sql)
		tree := syntax.Parse(b.Source, (*g.SqlParser).WholeStatement)
		if tree.Statement() == nil || tree.Statement().Query() == nil {
			b.Unexpected(tree.GetStart())
		}
		return b.query(tree.Statement().Query())
	})
}

// Expression parses an expression, which may have an alias.
func (p Parser) Expression(sql string) (plan.Expr, error) {
	return syntax.Catch(func() plan.Expr {
		b := p.builder(sql)
		return b.namedExpression(syntax.Parse(b.Source, (*g.SqlParser).WholeExpression).NamedExpression())
	})
}

// builder makes plans from the parse trees of one text. Its methods fail as Source's do.
type builder struct {
	*syntax.Source
	parser Parser
	// streamKeyword is the STREAM after SELECT, while the list that it may start is built.
	streamKeyword antlr.Token
	built         int // operands so far; the subject of a CASE is built again for each branch
}

func (p Parser) builder(sql string) *builder {
	if p.Zone == nil {
		p.Zone = time.UTC
	}
	if p.Context == nil {
		p.Context = context.Background()
	}
	b := &builder{Source: syntax.LexUntil(p.Context, sql), parser: p}
	b.Constant = func(tree g.IExpressionContext) string { return b.constantString(tree, b.expression(tree)) }
	return b
}

func (b *builder) at(tree syntax.Tree) plan.Origin { return plan.Origin{At: b.Span(tree)} }

func (b *builder) constantString(tree syntax.Tree, e plan.Expr) string {
	if b.parser.Constant == nil {
		b.Reject(tree, "NOT_A_CONSTANT_STRING.NOT_CONSTANT", "Only a string literal fits here.")
	}
	text, err := b.parser.Constant(e)
	b.Check(tree, err)
	return text
}

func (b *builder) castToString(e plan.Expr) plan.Expr {
	return &plan.Cast{Origin: plan.Origin{At: e.Span()}, Child: e, To: types.String}
}
