package command

import (
	"cmp"
	"slices"
	"strings"

	"matchbook/engine/internal/compile/coerce"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/statement"
	"matchbook/engine/internal/compile/plan/tree"
	"matchbook/engine/internal/storage/catalog"
	"matchbook/engine/sqlerr"
)

// withDefaults replaces each DEFAULT that stands for a whole value by the default of its target.
func (r Runner) withDefaults(n plan.Node, targets []catalog.Column) (_ plan.Node, err error) {
	replace := func(values []plan.Expr) []plan.Expr {
		values = slices.Clone(values)
		for i, value := range values {
			switch {
			case err != nil:
			case isDefault(value) && i < len(targets):
				var e plan.Expr
				e, err = r.Parser().Expression(cmp.Or(targets[i].Default, "NULL"))
				values[i] = &plan.Cast{Child: e, To: coerce.Unbounded(targets[i].Type.Type)}
			case mentionsDefault(value):
				err = sqlerr.New("DEFAULT_PLACEMENT_INVALID", "DEFAULT stands for a whole value, and cannot be part of an expression.").At(value.Span())
			}
		}
		return values
	}
	isValid := func() bool {
		_, err := r.NewExecution(n).Analyzed()
		return err == nil
	}
	var visit func(plan.Node) plan.Node
	visit = func(n plan.Node) plan.Node {
		switch n := n.(type) {
		case *plan.UnresolvedInlineTable:
			values := *n
			values.Rows = make([][]plan.Expr, len(n.Rows))
			for i, row := range n.Rows {
				values.Rows[i] = replace(row)
			}
			return &values
		case *plan.Project:
			if _, alone := n.Child.(*plan.OneRowRelation); !alone && slices.ContainsFunc(n.List, mentionsDefault) && isValid() {
				return n // it names a column
			}
			return n.WithExprs(replace(n.List))
		case *plan.UnresolvedWith:
			with := *n
			with.Child = visit(n.Child)
			return &with
		case *plan.SubqueryAlias, *plan.Sort, *plan.GlobalLimit, *plan.LocalLimit, *plan.Offset, *plan.UnresolvedHint:
			return tree.MapChildren(n, visit)
		default:
			return n
		}
	}
	n = visit(n)
	return n, err
}

func mentionsDefault(e plan.Expr) bool { return tree.Any(e, isDefault) }

func isDefault(e plan.Expr) bool {
	name, ok := e.(*plan.Name)
	// The text tells the keyword from a column that is quoted as `default`.
	return ok && len(name.Parts) == 1 && strings.EqualFold(name.Span().Fragment(), "DEFAULT")
}

func (r Runner) setDefault(c *catalog.Column, written *statement.Expression) error {
	if written == nil {
		return nil
	}
	refuse := func(class, problem string, args ...any) error {
		return sqlerr.New("INVALID_DEFAULT_VALUE."+class, "The default of `%s` "+problem, append([]any{c.Name}, args...)...).At(written.Expr.Span())
	}
	if tree.Has[*plan.Subquery](written.Expr) {
		return refuse("SUBQUERY_EXPRESSION", "cannot have a subquery.")
	}
	e, err := r.Within(catalog.NoVariables()).Resolve(written.Expr)
	if err != nil {
		return refuse("UNRESOLVED_EXPRESSION", "is not valid. %s", sqlerr.From(err).Message)
	}
	if !plan.Foldable(e) {
		return refuse("NOT_CONSTANT", "must be a constant.")
	}
	_, err = r.ValueOf(written.Text, c.Type.Type)
	if err != nil || !coerce.Assignable(e.Type(), coerce.Unbounded(c.Type.Type)) && (c.Type.IsNested() || e.Type().IsNested()) {
		return refuse("DATA_TYPE", "is not a value of the type %s.", c.Type.SQL())
	}
	c.Default = written.Text
	return nil
}
