package analyzer

import (
	"fmt"
	"slices"

	"matchbook/engine/internal/compile/coerce"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/types"
)

// The rules for a table's rows are parts of the values that are stored. As filters, the optimizer could move them
// to where they see rows that never will be.

// storedRows is a plan whose columns, after some others, are those of a layout.
type storedRows struct {
	node   plan.Node
	layout *plan.Layout
	prefix int

	// These are conditions on the rows of node.
	isWritten plan.Expr
	isGiven   map[int]plan.Expr // by column, whether the statement itself gives its value
}

// underRules returns the rows with their generated columns, and fails at one that breaks a constraint.
func (a analyzer) underRules(at placed, rows storedRows) plan.Node {
	if !rows.layout.HasRules() {
		return rows.node
	}
	list := plan.Exprs(rows.node.Output())
	s := a.overStored(rows)
	for i, column := range rows.layout.Columns {
		if column.Generated != nil {
			list[rows.prefix+i] = a.c.IDs.Alias(s.generated(at, rows, i), column.Name)
		}
	}
	rows.node = &plan.Project{Origin: originOf(at), List: list, Child: rows.node}

	list = plan.Exprs(rows.node.Output()[:rows.prefix+len(rows.layout.Columns)])
	first := rows.node.Output()[0]
	s = a.overStored(rows)
	var branches []plan.Expr
	for _, rule := range rows.layout.Checks {
		holds := s.condition(s.scalar(rule.Condition, "a constraint"), "DATATYPE_MISMATCH.FILTER_NOT_BOOLEAN")
		isBroken := s.builtin(at, "not", s.builtin(at, "<=>", holds, plan.Lit(true, types.Boolean)))
		branches = append(branches, isBroken, s.violation(at, rule.Class, rule.Title, holds))
	}
	if branches != nil {
		checked := s.builtin(at, "when", append(branches, first)...)
		list[0] = a.c.IDs.Alias(s.builtin(at, "when", rows.isWritten, checked, first), first.Name)
	}
	return &plan.Project{Origin: originOf(at), List: list, Child: rows.node}
}

// overStored returns the scope of a table's own expressions.
func (a analyzer) overStored(rows storedRows) scope {
	columns := slices.Clone(rows.node.Output()[rows.prefix : rows.prefix+len(rows.layout.Columns)])
	for i, stored := range rows.layout.Columns {
		if stored.Type.Bound != types.Unbounded {
			columns[i] = plan.Edit(columns[i], func(c *plan.Attribute) { c.Declared = stored.Type })
		}
	}
	return a.overColumns(columns)
}

// generated computes a column. A statement may give it only the same value.
func (s scope) generated(at placed, rows storedRows, i int) plan.Expr {
	column, given := rows.layout.Columns[i], s.levels[0][i]
	computed := fitting{scope: s, at: at, column: column}.fit(s.scalar(column.Generated, "a generated column"))
	agrees := s.builtin(at, "<=>", given, computed)
	differs := s.builtin(at, "and", rows.isGiven[i], s.builtin(at, "not", agrees))
	title := fmt.Sprintf("the rule that `%s` is %s", column.Name, plan.AsWritten(column.Generated))
	checked := s.builtin(at, "when", differs, s.violation(at, plan.BrokenConstraint, title, agrees), computed)
	return s.builtin(at, "when", rows.isWritten, checked, plan.Lit(nil, coerce.Unbounded(column.Type)))
}

// violation returns what raises an error, with the values of the columns that a condition has read.
func (s scope) violation(at placed, class, title string, condition plan.Expr) plan.Expr {
	text := func(format string, args ...any) plan.Expr {
		return plan.Lit(fmt.Sprintf(format, args...), types.String)
	}
	parts := []plan.Expr{text("A row breaks %s", title)}
	separator := ":"
	for _, column := range plan.References(condition) {
		spelled := s.cast(&plan.Cast{Origin: originOf(at), To: types.String}, column)
		spelled = s.builtin(at, "coalesce", spelled, text("NULL"))
		parts = append(parts, text("%s %s = ", separator, column.Name), spelled)
		separator = ","
	}
	return s.builtin(at, "raise violation", text("%s", class), s.builtin(at, "concat", append(parts, text("."))...))
}
