package analyzer

import (
	"slices"
	"strings"

	"matchbook/engine/internal/compile/coerce"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// write resolves a query, and puts over it the Project that makes its rows those of the destination.
func (a analyzer) write(n *plan.UnresolvedWrite) rel {
	declared, err := n.Into.Layout()
	check(n, err)
	if declared != nil && !n.ByName {
		targets := a.listedColumns(n, declared, n.Columns)
		a.options.Defaults = FindDefaults(n.Child, slice.Map(targets, defaultOf))
	}
	input := a.relation(n.Child)

	began := a.startStep()
	target, layout, err := n.Into.Open(input.node)
	check(n, err)
	list := a.storedValues(n, layout, input.columns())
	resolved := rel{node: &plan.Write{
		Origin: n.Origin,
		Target: target,
		Child:  &plan.Project{Origin: n.Origin, List: list, Child: input.node},
	}}
	a.recordStep(began, n, resolved, input)
	return resolved
}

// listedColumns returns the columns of some names, or without names all that no PARTITION clause fixes.
func (a analyzer) listedColumns(n *plan.UnresolvedWrite, layout *plan.Layout, names []string) []plan.StoredColumn {
	if names == nil {
		return slice.Keep(layout.Columns, func(c plan.StoredColumn) bool { return c.Fixed == nil })
	}
	var listed []plan.StoredColumn
	find := types.Finder(layout.Columns, storedName)
	isListed := make([]bool, len(layout.Columns))
	for _, name := range names {
		at := find(name)
		if at < 0 && !n.ByName {
			unknown := sqlerr.New("UNRESOLVED_COLUMN.WITH_SUGGESTION", "%s has no column `%s`.", layout.Name, name)
			check(n, unknown.Suggesting(name, slice.Map(layout.Columns, storedName)))
		}
		if at < 0 || layout.Columns[at].Fixed != nil {
			reject(n, "INCOMPATIBLE_DATA_FOR_TABLE.EXTRA_COLUMNS",
				"%s has no place for the column `%s`.", layout.Name, name)
		}
		if isListed[at] {
			repeated := sqlerr.New("COLUMN_ALREADY_EXISTS", "There are two columns named `%s`.", name)
			check(n, repeated.WithHint("Rename one of them."))
		}
		isListed[at] = true
		listed = append(listed, layout.Columns[at])
	}
	return listed
}

func storedName(c plan.StoredColumn) string { return c.Name }

func defaultOf(c plan.StoredColumn) plan.Expr { return DefaultValue(c.Default, c.Type) }

// storedValues returns an expression for each column of a layout.
func (a analyzer) storedValues(n *plan.UnresolvedWrite, layout *plan.Layout, given []*plan.Attribute) []plan.Expr {
	names := n.Columns
	if n.ByName {
		names = slice.Map(given, func(c *plan.Attribute) string { return c.Name })
	}
	targets := a.listedColumns(n, layout, names)
	if len(given) != len(targets) {
		rejectArity(n, layout, targets, len(given))
	}

	positions := make(map[plan.StoredColumn]int, len(targets))
	for at, target := range slices.Backward(targets) {
		positions[target] = at
	}
	return slice.Map(layout.Columns, func(column plan.StoredColumn) plan.Expr {
		var value plan.Expr = column.Fixed
		if at, isGiven := positions[column]; isGiven {
			value = given[at]
		} else if column.Fixed == nil {
			value = a.over().expr(defaultOf(column))
		}
		value = a.assigned(n.Child, value, column)
		if same, ok := value.(*plan.Attribute); ok && same.Name == column.Name {
			return same
		}
		return a.c.IDs.Alias(value, column.Name)
	})
}

func rejectArity(at placed, layout *plan.Layout, targets []plan.StoredColumn, given int) {
	class := "NOT_ENOUGH_DATA_COLUMNS"
	if given > len(targets) {
		class = "TOO_MANY_DATA_COLUMNS"
	}
	reject(at, "INSERT_COLUMN_ARITY_MISMATCH."+class, "%s takes %d values a row here (%s), and the query gives %d.",
		layout.Name, len(targets), strings.Join(slice.Map(targets, storedName), ", "), given)
}

// assigned converts a value for a column, by the ANSI rules whatever the session's mode.
func (a analyzer) assigned(at placed, value plan.Expr, column plan.StoredColumn) plan.Expr {
	a.env.ANSI = true
	a.env.Mode = plan.ANSI
	unbounded := coerce.Unbounded(column.Type)
	if !value.Type().Equal(unbounded) {
		if !coerce.Assignable(value.Type(), unbounded) {
			err := sqlerr.New("INCOMPATIBLE_DATA_FOR_TABLE.CANNOT_SAFELY_CAST",
				"The column `%s` is %s, and cannot safely take %s.", column.Name, column.Type.SQL(), value.Type().SQL())
			check(at, err.WithHint("CAST the value."))
		}
		value = &plan.Cast{Origin: originOf(at), Child: value, To: unbounded, Env: a.env, IntoColumn: column.Name}
	}
	if !unbounded.Equal(column.Type) {
		bounded := plan.Lit(nil, column.Type)
		if !column.Type.IsNested() {
			bounded = plan.Lit("", column.Type)
		}
		value = a.over().builtin(at, "fit length", value, bounded)
	}
	return value
}
