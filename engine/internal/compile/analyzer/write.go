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
	rows := input.node
	if layout != nil {
		rows = a.storedRows(n, layout, input)
	}
	if n.Replaces != nil {
		rows = a.replacing(n, rows)
	}
	resolved := rel{node: &plan.Write{Origin: n.Origin, Target: target, Child: rows}}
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
			check(n, noStoredColumn(layout, name))
		}
		if at < 0 && layout.Transactional {
			err := sqlerr.New("DELTA_METADATA_MISMATCH", "%s has no column `%s`.", layout.Name, name)
			check(n, err.WithHint(evolutionHint))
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

const evolutionHint = "To add columns to the table, write INSERT WITH SCHEMA EVOLUTION."

func storedName(c plan.StoredColumn) string { return c.Name }

func defaultOf(c plan.StoredColumn) plan.Expr { return DefaultValue(c.Default, c.Type) }

// storedRows returns those of a query with the columns of a layout.
func (a analyzer) storedRows(n *plan.UnresolvedWrite, layout *plan.Layout, input rel) plan.Node {
	given := input.columns()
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

	rows := storedRows{layout: layout, isWritten: plan.Lit(true, types.Boolean), isGiven: map[int]plan.Expr{}}
	list := make([]plan.Expr, len(layout.Columns))
	for i, column := range layout.Columns {
		var value plan.Expr
		var defaults defaultUse
		if at, isListed := positions[column]; isListed {
			value, defaults = given[at], a.options.Defaults.useIn(n.Child, at)
		} else if column.Fixed != nil {
			value = column.Fixed
		}
		list[i] = a.named(a.storedValue(n, layout, column, value, defaults), column.Name)
		rows.isGiven[i] = plan.Lit(value != nil, types.Boolean)
		if defaults != neverDefault {
			rows.isGiven[i] = &plan.IsNull{Child: plan.ToAttribute(list[i]), Negated: true}
		}
	}
	rows.node = &plan.Project{Origin: n.Origin, List: list, Child: input.node}
	return a.underRules(n, rows)
}

func (a analyzer) named(value plan.Expr, name string) plan.Expr {
	if same, ok := value.(*plan.Attribute); ok && same.Name == name {
		return same
	}
	return a.c.IDs.Alias(value, name)
}

// storedValue returns what a column gets for a given value, which may be nil.
func (a analyzer) storedValue(
	n *plan.UnresolvedWrite, layout *plan.Layout, column plan.StoredColumn, given plan.Expr, defaults defaultUse,
) plan.Expr {
	if !layout.Transactional {
		if given == nil {
			given = a.over().expr(defaultOf(column))
		}
		return a.assigned(n.Child, given, column)
	}

	f := fitting{scope: a.over(), at: n.Child, column: column, byName: n.ByName, evolves: layout.Evolved}
	isNumbered := column.Identity != nil
	switch {
	case given == nil && column.Generated != nil:
		return plan.Lit(nil, coerce.Unbounded(column.Type))
	case given == nil && column.NotNull && column.Default == nil && !isNumbered:
		reject(n, "DELTA_INSERT_COLUMN_MISMATCH", "`%s` is NOT NULL, so it needs a value.", column.Name)
	case given == nil, isNumbered && defaults == alwaysDefault:
		return f.omitted()
	}
	f.checkMayBeGiven()
	if isNumbered && defaults == sometimesDefault { // which is NULL by now
		return f.builtin(n, "coalesce", f.fit(given), f.omitted())
	}
	return f.fit(given)
}

func rejectArity(n *plan.UnresolvedWrite, layout *plan.Layout, targets []plan.StoredColumn, given int) {
	err := sqlerr.New("INSERT_COLUMN_ARITY_MISMATCH.NOT_ENOUGH_DATA_COLUMNS",
		"%s takes %d values a row here (%s), and the query gives %d.",
		layout.Name, len(targets), strings.Join(slice.Map(targets, storedName), ", "), given)
	isOfDelta := layout.Transactional && n.Columns == nil
	switch isTooMany := given > len(targets); {
	case isOfDelta && isTooMany:
		err.Class, err.Hint = "DELTA_METADATA_MISMATCH", evolutionHint
	case isOfDelta:
		err.Class = "DELTA_INSERT_COLUMN_ARITY_MISMATCH"
	case isTooMany:
		err.Class = "INSERT_COLUMN_ARITY_MISMATCH.TOO_MANY_DATA_COLUMNS"
	}
	check(n, err)
}

// assigned converts a value for a column of plain files, if that is safe.
func (a analyzer) assigned(at placed, value plan.Expr, column plan.StoredColumn) plan.Expr {
	unbounded := coerce.Unbounded(column.Type)
	if !value.Type().Equal(unbounded) {
		if !coerce.Assignable(value.Type(), unbounded) {
			err := sqlerr.New("INCOMPATIBLE_DATA_FOR_TABLE.CANNOT_SAFELY_CAST",
				"The column `%s` is %s, and cannot safely take %s.", column.Name, column.Type.SQL(), value.Type().SQL())
			check(at, err.WithHint("CAST the value."))
		}
		value = a.storeCast(at, value, unbounded, column.Name)
	}
	return a.withinLength(at, value, column)
}

// storeCast goes by the ANSI rules, whatever the session's mode.
func (a analyzer) storeCast(at placed, value plan.Expr, t *types.Type, column string) plan.Expr {
	a.env.ANSI = true
	a.env.Mode = plan.ANSI
	return &plan.Cast{Origin: originOf(at), Child: value, To: t, Env: a.env, IntoColumn: column}
}

// withinLength checks and pads a value for a column that has CHAR or VARCHAR in it.
func (a analyzer) withinLength(at placed, value plan.Expr, column plan.StoredColumn) plan.Expr {
	if coerce.Unbounded(column.Type).Equal(column.Type) {
		return value
	}
	bounded := plan.Lit(nil, column.Type)
	if !column.Type.IsNested() {
		bounded = plan.Lit("", column.Type)
	}
	return a.over().builtin(at, "fit length", value, bounded)
}
