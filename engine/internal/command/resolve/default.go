package resolve

import (
	"matchbook/engine/internal/compile/coerce"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/statement"
	"matchbook/engine/internal/compile/plan/tree"
	"matchbook/engine/internal/session/query"
	"matchbook/engine/internal/session/variable"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// CheckDefault reports an error unless an expression can be the default of a column of type t.
func CheckDefault(scope *query.Scope, column string, t *types.Type, written *statement.Expression) error {
	refuse := func(class, problem string) error {
		return sqlerr.New("INVALID_DEFAULT_VALUE."+class, "The default of `%s` %s", column, problem).
			At(written.Expr.Span())
	}
	if tree.Has[*plan.Subquery](written.Expr) {
		return refuse("SUBQUERY_EXPRESSION", "cannot have a subquery.")
	}
	e, err := scope.Within(variable.NewSession()).Resolve(written.Expr)
	if err != nil {
		return refuse("UNRESOLVED_EXPRESSION", "is not valid. "+sqlerr.From(err).Message)
	}
	if !plan.Foldable(e) {
		return refuse("NOT_CONSTANT", "must be a constant.")
	}

	_, err = scope.ValueOf(written.Text, t)
	isNested := t.IsNested() || e.Type().IsNested()
	if err != nil || isNested && !coerce.Assignable(e.Type(), coerce.Unbounded(t)) {
		return refuse("DATA_TYPE", "is not a value of the type "+t.SQL()+".")
	}
	return nil
}
