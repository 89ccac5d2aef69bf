package analyzer

import (
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/types"
)

// A view, a function or a struct that uses the one before it twice doubles at each level, so a short text can stand for
// a plan that no memory holds.
const (
	maxOperators   = 200_000
	maxExpressions = 1_000_000 // literals aside
	maxTypeParts   = 100_000
)

// size counts what a statement has come to, with its views and functions written out.
type size struct{ operators, expressions int }

func (a analyzer) countOperator(n placed) {
	a.poll()
	a.size.operators++
	if a.size.operators > maxOperators {
		tooLarge(n, maxOperators, "operators")
	}
}

func (a analyzer) countExpression(e plan.Expr) {
	a.poll()
	a.size.expressions++
	if a.size.expressions > maxExpressions {
		tooLarge(e, maxExpressions, "expressions")
	}
}

func tooLarge(at placed, limit int, what string) {
	reject(at, "FAILED_TO_PARSE_TOO_COMPLEX",
		"With its views and functions written out, the statement has more than %d %s.", limit, what)
}

func checkTypeSize(e plan.Expr) {
	parts := 0
	if t := e.Type(); t != nil && t.Contains(func(*types.Type) bool { parts++; return parts > maxTypeParts }) {
		reject(e, "FAILED_TO_PARSE_TOO_COMPLEX", "The type of this value has more than %d fields.", maxTypeParts)
	}
}
