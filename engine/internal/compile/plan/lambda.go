package plan

import (
	"math"
	"slices"

	"matchbook/engine/internal/compile/plan/tree"
	"matchbook/engine/types"
)

// Lambda is a function given as an argument.
type Lambda struct {
	Origin
	Params []*LambdaVar
	Body   Expr
}

func (e *Lambda) Children() []Expr           { return []Expr{e.Body} }
func (e *Lambda) WithChildren(c []Expr) Expr { return Edit(e, func(e *Lambda) { e.Body = c[0] }) }
func (e *Lambda) Type() *types.Type          { return e.Body.Type() }
func (e *Lambda) Nullable() bool             { return e.Body.Nullable() }

// LambdaVar refers to a parameter of an enclosing Lambda.
type LambdaVar struct {
	Origin
	leafExpr
	ID   ID
	Name string
	T    *types.Type
}

func (e *LambdaVar) WithChildren([]Expr) Expr { return e }
func (e *LambdaVar) Type() *types.Type        { return e.T }
func (e *LambdaVar) Nullable() bool           { return true }

// canonical numbers e's parameters by the lambdas inside it, not those around it,
// so that it is the same wherever it is written.
func (e *Lambda) canonical() *Lambda {
	const afterReserved = math.MinInt32 + 1
	first := afterReserved + ID(nestedParams(e.Body))
	result := &Lambda{Body: e.Body}
	for i, param := range e.Params {
		renamed := &LambdaVar{ID: first + ID(i), T: param.T}
		result.Params = append(result.Params, renamed)
		result.Body = replaceParam(result.Body, param.ID, renamed)
	}
	return result
}

// nestedParams is the most parameters that are in scope at once inside e.
func nestedParams(e Expr) (most int) {
	for _, child := range e.Children() {
		most = max(most, nestedParams(child))
	}
	if lambda, ok := e.(*Lambda); ok {
		most += len(lambda.Params)
	}
	return most
}

func replaceParam(e Expr, id ID, with *LambdaVar) Expr {
	switch e := e.(type) {
	case *LambdaVar:
		if e.ID == id {
			return with
		}
	case *Lambda:
		if slices.ContainsFunc(e.Params, func(v *LambdaVar) bool { return v.ID == id }) {
			return e
		}
	}
	return tree.MapChildren(e, func(child Expr) Expr { return replaceParam(child, id, with) })
}
