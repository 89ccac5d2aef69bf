package logged

import (
	"slices"
	"strings"

	"matchbook/engine/internal/compile/coerce"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/statement"
	"matchbook/engine/internal/compile/plan/tree"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/session/query"
	"matchbook/engine/internal/session/variable"
	"matchbook/engine/internal/storage/table"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// bind analyzes an expression of one row. It must mean the same to every writer, so it sees no variable or function
// of the user's. The classes of the errors end in use.
func bind(scope *query.Scope, m *table.Metadata, e plan.Expr, use string) (plan.Node, error) {
	if call := findUserCall(scope, e); call != nil {
		return nil, sqlerr.New("DELTA_UDF_IN_"+use, "Other writers of the table would not know the function %s.",
			strings.Join(call.Name, ".")).At(call.Span())
	}
	columns := slice.Map(m.Columns, func(c table.Column) plan.Expr {
		return &plan.Alias{Child: plan.Lit(nil, coerce.Unbounded(c.Type)), Name: c.Name}
	})
	row := &plan.Project{List: columns, Child: &plan.OneRowRelation{}}
	selection := &plan.Project{List: []plan.Expr{&plan.Alias{Child: e, Name: "value"}}, Child: row}
	analyzed, err := scope.Within(variable.NewSession()).NewExecution(selection).Analyzed()
	switch {
	case err != nil:
		return nil, err
	case tree.Has[*plan.Aggregate](analyzed):
		return nil, sqlerr.New("DELTA_AGGREGATE_IN_"+use, "The expression sees one row, so it cannot aggregate.").
			At(e.Span())
	case tree.Has[*plan.Window](analyzed) || tree.Has[*plan.Generate](analyzed) || tree.Has[*plan.Subquery](e):
		return nil, sqlerr.New("DELTA_UNSUPPORTED_EXPRESSION_"+use,
			"The expression gives one value for one row, so it cannot have a subquery, a window or a generator.").
			At(e.Span())
	}
	return analyzed, nil
}

func findUserCall(scope *query.Scope, e plan.Expr) (found *plan.UnresolvedCall) {
	tree.Walk(e, func(e plan.Expr) bool {
		if call, ok := e.(*plan.UnresolvedCall); ok && !call.Builtin {
			// Analysis reports a name that cannot be looked up.
			if f, _ := scope.Catalog.Functions.Find(scope.Context, call.Name, scope.Catalog.Current, nil); f != nil {
				found = call
			}
		}
		return found == nil
	})
	return found
}

func checkCondition(scope *query.Scope, m *table.Metadata, name string, condition plan.Expr) error {
	analyzed, err := bind(scope, m, condition, "CHECK_CONSTRAINT")
	if err != nil {
		return err
	}
	if t := analyzed.Output()[0].T; t.Kind != types.BooleanKind {
		return sqlerr.New("DELTA_NON_BOOLEAN_CHECK_CONSTRAINT", "The constraint %s must be a condition, but is %s.",
			types.QuoteName(name), t.SQL()).At(condition.Span())
	}
	return nil
}

// checkGenerated checks the expression of a column, if it has one.
func checkGenerated(scope *query.Scope, m *table.Metadata, c statement.Column) error {
	if c.Generated == nil {
		return nil
	}
	e := c.Generated.Expr
	refuse := func(class, problem string) *sqlerr.Error {
		return sqlerr.New(class, "The expression of the generated column %s %s.", types.QuoteName(c.Name), problem).
			At(e.Span())
	}
	const unsupported = "UNSUPPORTED_EXPRESSION_GENERATED_COLUMN"
	if tree.Has[*plan.Subquery](e) {
		return refuse(unsupported, "cannot have a subquery")
	}
	analyzed, err := bind(scope, m, e, "GENERATED_COLUMN")
	if err != nil {
		return err
	}

	isGenerated := func(e plan.Expr) bool {
		a, ok := e.(*plan.Attribute)
		return ok && slices.ContainsFunc(m.Columns, func(c table.Column) bool {
			return c.Generated != "" && strings.EqualFold(c.Name, a.Name)
		})
	}
	value := analyzed.Exprs()[0]
	mismatch := "is " + value.Type().SQL() + ", not " + c.Type.SQL()
	switch {
	case tree.Any(value, isGenerated):
		return refuse(unsupported, "cannot use a generated column")
	case !plan.Deterministic(value):
		return refuse(unsupported, "must give the same value each time")
	case tree.Any(value, func(e plan.Expr) bool { return plan.TraitsOf(e).Contextual }):
		return refuse("DELTA_"+unsupported, "cannot depend on the clock or the session")
	case value.Type().Equal(c.Type):
		return nil
	case coerce.Lossless(value.Type(), c.Type) && c.Type.Bound == types.Unbounded:
		return refuse("DELTA_GENERATED_COLUMNS_EXPR_TYPE_MISMATCH", mismatch).WithHint("Add a CAST.")
	}
	return refuse(unsupported, mismatch).WithHint("Add a CAST, or change the column's type.")
}
