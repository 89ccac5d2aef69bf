package parser

import (
	"strings"

	"github.com/antlr4-go/antlr/v4"

	g "matchbook/engine/internal/compile/parser/generated"
	"matchbook/engine/internal/compile/parser/syntax"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/tree"
)

func wordAfterSelect(t g.ISelectClauseContext) antlr.Token {
	if word, ok := t.GetChild(1).(antlr.TerminalNode); ok {
		return word.GetSymbol()
	}
	return t.GetChild(1).(antlr.ParserRuleContext).GetStart()
}

// streamColumns is selectColumns for a SELECT whose next word is STREAM.
func (b *builder) streamColumns(t g.ISelectClauseContext, word antlr.Token) ([]plan.Expr, *plan.StreamKeyword) {
	keyword := &plan.StreamKeyword{Origin: plan.Origin{At: b.TokenSpan(word)}}
	var list []plan.Expr
	if all := t.AllColumns(); all != nil {
		list = append(list, &plan.Star{Origin: b.at(all), Except: syntax.Each(all.AllQualifiedName(), b.Parts)})
	}
	if t.NamedExpressions() != nil {
		b.streamKeyword = word
		list = append(list, b.selectList(t.NamedExpressions())...)
	}
	if t.STREAM() != nil || startsWithTypedLiteral(t.NamedExpressions()) {
		return list, keyword
	}

	// The grammar has read the word as Spark does, as the start of the first column.
	first := t.NamedExpressions().NamedExpression(0)
	if isBareAlias := first.Expression().GetStop() == word && first.Label() != nil && first.AS() == nil; isBareAlias {
		keyword.FirstColumn = b.aliasAsColumn(first.Label())
	} else if rest := withoutLeadingWord(list[0], keyword.At.Start); rest != list[0] {
		keyword.FirstColumn = rest
	} else {
		return list, nil
	}
	return list, keyword
}

// aliasAsColumn returns what a word means where it is not an alias.
func (b *builder) aliasAsColumn(t g.ILabelContext) plan.Expr {
	switch t.GetStart().GetTokenType() {
	case g.SqlLexerNULL, g.SqlLexerTRUE, g.SqlLexerFALSE:
		return b.plainLiteral(t)
	default:
		return columnName(b.at(t), []string{b.Label(t)})
	}
}

func startsWithTypedLiteral(t antlr.Tree) bool {
	for ; t.GetChildCount() > 0; t = t.GetChild(0) {
		if _, ok := t.(*g.TypedLiteralContext); ok {
			return true
		}
	}
	return false
}

// withoutLeadingWord reads stream(a) as (a), and stream - a as -a. The word starts at the given byte.
func withoutLeadingWord(e plan.Expr, start int) plan.Expr {
	return tree.Up(e, func(e plan.Expr) plan.Expr {
		call, ok := e.(*plan.UnresolvedCall)
		if !ok || call.At.Start != start || len(call.Name) > 1 || len(call.Args) == 0 {
			return e
		}
		if !call.Builtin {
			return parenthesized(call)
		}
		word, isName := call.Args[0].(*plan.Name)
		followsWord := isName && len(word.Parts) == 1 && word.At.Start == start
		if sign := prefixFunctions[call.Name[0]]; sign != "" && followsWord {
			return plan.Nameless(call.Origin, sign, call.Args[1])
		}
		return e
	})
}

// parenthesized returns what a call's brackets mean without its name, or the call if they need one.
func parenthesized(call *plan.UnresolvedCall) plan.Expr {
	hasModifiers := call.Distinct || call.Nulls != plan.NullsUnspecified || call.Over != nil || call.OverName != ""
	switch {
	case hasModifiers || len(call.Children()) > len(call.Args):
		return call
	case len(call.Args) == 1:
		return call.Args[0]
	default:
		brackets := call.Origin
		brackets.At.Start += strings.IndexByte(call.At.Fragment(), '(')
		return plan.Nameless(brackets, "struct", call.Args...)
	}
}

// withStreamKeyword puts a keyword, unless it is nil, over the input of its SELECT.
func withStreamKeyword(keyword *plan.StreamKeyword, input plan.Node) plan.Node {
	if keyword == nil {
		return input
	}
	return keyword.WithChildren([]plan.Node{input})
}
