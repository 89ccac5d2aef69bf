package syntax

import (
	"github.com/antlr4-go/antlr/v4"

	g "matchbook/engine/internal/compile/parser/generated"
	"matchbook/engine/sqlerr"
)

// Go cannot recover when its stack or its memory runs out, so a text is measured before anything recurses over it.
const (
	// MaxTokens counts spaces and comments too. A token takes up to a kilobyte of parse tree.
	MaxTokens = 2_000_000
	// MaxNesting is how deep brackets, CASE expressions, blocks and prefix operators may nest.
	MaxNesting = 1000
	// MaxChain is how many operators may each take the result of the one before, as in a + b + c or in a row of UNIONs.
	MaxChain = 20_000
	// MaxJoined is how many tables one FROM may join.
	MaxJoined = 1000
)

const (
	tooComplexClass = "FAILED_TO_PARSE_TOO_COMPLEX"
	tooDeep         = "The statement nests more than %d levels deep."
)

func tooComplex(at sqlerr.Span, format string, limit int) {
	Fail(sqlerr.New(tooComplexClass, format, limit).WithHint("Move some of it into views, tables or files.").At(at))
}

// fillWithinLimits reads the tokens, and stops at the first that is past a limit.
func (s *Source) fillWithinLimits() {
	s.stream.Seek(0)
	var level nesting
	for i := 0; s.stream.Sync(i); i++ {
		token := s.stream.Get(i)
		if i > MaxTokens {
			tooComplex(s.TokenSpan(token), "The statement has more than %d tokens.", MaxTokens)
		}
		if token.GetChannel() == antlr.TokenDefaultChannel && level.after(token.GetTokenType()) > MaxNesting {
			tooComplex(s.TokenSpan(token), tooDeep, MaxNesting)
		}
	}
}

// nesting follows how deep the parser will be at each token.
type nesting struct {
	brackets, angles, prefixes, previous int
}

func (n *nesting) after(token int) (depth int) {
	run := 0
	switch token {
	case g.SqlLexerLPAREN, g.SqlLexerLBRACKET, g.SqlLexerBEGIN:
		n.brackets++
	case g.SqlLexerCASE:
		if n.previous != g.SqlLexerEND {
			n.brackets++
		}
	case g.SqlLexerRPAREN, g.SqlLexerRBRACKET, g.SqlLexerEND:
		n.brackets = max(n.brackets-1, 0)
	case g.SqlLexerLT:
		if n.previous == g.SqlLexerARRAY || n.previous == g.SqlLexerMAP || n.previous == g.SqlLexerSTRUCT {
			n.angles++
		}
	case g.SqlLexerGT:
		n.angles = max(n.angles-1, 0)
	case g.SqlLexerNOT, g.SqlLexerBANG, g.SqlLexerDASH, g.SqlLexerPLUS, g.SqlLexerTILDE,
		g.SqlLexerEXPLAIN, g.SqlLexerLOOP:
		run = n.prefixes + 1
	}
	n.prefixes = run
	n.previous = token
	return n.brackets + n.angles + n.prefixes
}

// ruleDepth stops the parser in what nests without brackets, such as the steps of a script.
type ruleDepth struct {
	antlr.BaseParseTreeListener
	source *Source
	depth  int
}

// rulesPerLevel is the most rules of the grammar that one level of nesting takes.
const rulesPerLevel = 16

func (r *ruleDepth) EnterEveryRule(rule antlr.ParserRuleContext) {
	r.depth++
	if r.depth > rulesPerLevel*MaxNesting {
		tooComplex(r.source.TokenSpan(rule.GetStart()), tooDeep, MaxNesting)
	}
}

func (r *ruleDepth) ExitEveryRule(antlr.ParserRuleContext) { r.depth-- }

// checkChains rejects a tree that is flat as text but would make a very deep plan.
func (s *Source) checkChains(root antlr.Tree) {
	type place struct {
		tree  antlr.Tree
		chain int
	}
	if len(s.Tokens()) <= MaxJoined {
		return
	}
	for pending := []place{{root, 0}}; len(pending) > 0; {
		s.poll()
		at := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if from, ok := at.tree.(*g.FromClauseContext); ok && joined(from) > MaxJoined {
			tooComplex(s.Span(from), "One FROM joins more than %d tables.", MaxJoined)
		}
		at.chain += links(at.tree)
		if at.chain > MaxChain {
			tooComplex(s.Span(at.tree.(Tree)), "The statement chains more than %d operators.", MaxChain)
		}
		for i := range at.tree.GetChildCount() {
			if child := at.tree.GetChild(i); child.GetChildCount() > 0 {
				pending = append(pending, place{child, at.chain})
			}
		}
	}
}

func joined(from *g.FromClauseContext) (tables int) {
	for _, relation := range from.AllRelation() {
		tables += 1 + len(relation.AllRelationSuffix())
	}
	return tables
}

// links returns how many operators tree stacks over its operands. AND and OR stack none, since they are balanced.
func links(tree antlr.Tree) int {
	switch t := tree.(type) {
	case *g.BinaryContext, *g.ShiftContext, *g.MemberContext, *g.SubscriptContext, *g.ShortCastContext,
		*g.CollateContext, *g.VariantPathContext, *g.SetOperationContext, *g.PipeContext:
		return 1
	case *g.RelationContext, *g.SelectTailContext:
		return t.GetChildCount()
	case *g.FromClauseContext, *g.WithClauseContext:
		return t.GetChildCount() / 2
	default:
		return 0
	}
}
