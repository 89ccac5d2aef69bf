package analyzer

import (
	"slices"

	"matchbook/engine/internal/compile/coerce"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// setting is an assignment, with its path from some column or field on.
type setting struct {
	key   *plan.Name
	path  []string
	value plan.Expr // unresolved
}

// newValues returns what a clause stores in each of the target's columns, or nil if it deletes.
// A generated column to which it gives no value has nil.
func (s scope) newValues(
	n *plan.UnresolvedRowChange, clause plan.RowClause, target editedTable, sourceColumns []*plan.Attribute,
) []plan.Expr {
	if clause.Edit == source.DeleteRow || clause.Edit == source.DeleteUnmatchedRow {
		return nil
	}
	settings := s.settingsOf(n, clause, target.layout, sourceColumns)
	values := make([]plan.Expr, len(target.layout.Columns))
	for i, column := range target.layout.Columns {
		fitting := fitting{scope: s, at: clause, column: column, byName: true, evolves: n.Evolves}
		if clause.Edit == source.InsertRow {
			values[i] = fitting.inserted(settings[i])
		} else {
			values[i] = fitting.updated(settings[i], target.columns[i])
		}
	}
	return values
}

// settingsOf returns a clause's assignments, by the column that each is to.
func (s scope) settingsOf(
	n *plan.UnresolvedRowChange, clause plan.RowClause, layout *plan.Layout, sourceColumns []*plan.Attribute,
) [][]setting {
	settings := make([][]setting, len(layout.Columns))
	if clause.AllColumns {
		s.checkExceptions(n, clause, layout, sourceColumns)
		for i, column := range layout.Columns {
			if s.leavesOut(clause, column.Name) {
				continue
			}
			name := &plan.Name{Origin: clause.Origin, Parts: []string{column.Name}}
			switch value, _ := s.match(name, sourceColumns, 0); {
			case value != nil:
				settings[i] = []setting{{key: name, value: value}}
			case !n.Evolves:
				err := sqlerr.New("UNRESOLVED_COLUMN", "The source has no column `%s` for * to take.", column.Name)
				check(clause, err.WithHint("List the columns, or write MERGE WITH SCHEMA EVOLUTION."))
			}
		}
	}

	find := types.Finder(layout.Columns, storedName)
	for _, assignment := range clause.Assignments {
		path := s.pathInTarget(n, layout, assignment.Column)
		at := find(path[0])
		if at < 0 || !s.same(layout.Columns[at].Name, path[0]) {
			check(assignment.Column, noStoredColumn(layout, path[0]))
		}
		settings[at] = append(settings[at], setting{assignment.Column, path[1:], assignment.Value})
	}
	return settings
}

// checkExceptions has EXCEPT name columns of the table, or ones that it would gain from the source.
func (a analyzer) checkExceptions(
	n *plan.UnresolvedRowChange, clause plan.RowClause, layout *plan.Layout, sourceColumns []*plan.Attribute,
) {
	known := slice.Map(layout.Columns, storedName)
	if n.Evolves {
		for _, column := range sourceColumns {
			known = append(known, column.Name)
		}
	}
	for _, name := range clause.Except {
		if len(name.Parts) > 1 {
			check(name, sqlerr.NotImplemented("a qualified name or a field after EXCEPT in MERGE"))
		}
		if !slices.ContainsFunc(known, func(column string) bool { return a.same(column, name.Parts[0]) }) {
			check(name, noStoredColumn(layout, name.Parts[0]))
		}
	}
}

func (a analyzer) leavesOut(clause plan.RowClause, column string) bool {
	return slices.ContainsFunc(clause.Except, func(name *plan.Name) bool { return a.same(name.Parts[0], column) })
}

// pathInTarget returns the name that an assignment is to, without any qualifier of the table's.
func (a analyzer) pathInTarget(n *plan.UnresolvedRowChange, layout *plan.Layout, key *plan.Name) []string {
	isColumn := func(name string) bool { return types.FindByName(layout.Columns, name, storedName) >= 0 }
	for at := len(key.Parts) - 1; at > 0; at-- {
		isQualified := a.endsWith(targetQualifier(n, layout), key.Parts[:at])
		if isQualified && (isColumn(key.Parts[at]) || !isColumn(key.Parts[0])) {
			return key.Parts[at:]
		}
	}
	return key.Parts
}

// inserted returns the value of the column in a new row.
func (f fitting) inserted(settings []setting) plan.Expr {
	for i, given := range settings {
		if len(given.path) > 0 {
			reject(given.key, "DELTA_UNSUPPORTED_NESTED_FIELD_IN_OPERATION", "INSERT takes only whole columns.")
		}
		if i > 0 {
			reject(given.key, "DELTA_DUPLICATE_COLUMNS_ON_INSERT", "INSERT lists `%s` twice.", f.column.Name)
		}
	}
	if len(settings) == 0 || f.saysDefault(settings[0].value) {
		return f.omitted()
	}
	f.checkMayBeGiven()
	return f.fit(f.scalar(settings[0].value, "VALUES"))
}

// updated returns the value of the column in a row that had another.
func (f fitting) updated(settings []setting, old *plan.Attribute) plan.Expr {
	switch {
	case len(settings) == 0:
		return onlyIf(f.column.Generated == nil, old)
	case f.column.Identity != nil:
		reject(f.at, "DELTA_IDENTITY_COLUMNS_UPDATE_NOT_SUPPORTED",
			"`%s` is an identity column, and cannot change.", f.column.Name)
	case len(settings) == 1 && len(settings[0].path) == 0 && f.saysDefault(settings[0].value):
		return f.omitted()
	}
	return f.withinLength(f.at, f.withSettings(settings, old, coerce.Unbounded(f.column.Type)), f.column)
}

// saysDefault reports whether a value is the word DEFAULT. As in Spark, a column of that name comes first.
func (f fitting) saysDefault(value plan.Expr) bool {
	if !isDefault(value) {
		return false
	}
	column, _ := f.findColumn(value.(*plan.Name))
	return column == nil
}

// withSettings returns a column or a field of the type t, whose old value is unresolved, with some parts of it set.
func (f fitting) withSettings(settings []setting, old plan.Expr, t *types.Type) plan.Expr {
	if len(settings) == 0 {
		return f.expr(old)
	}
	isWhole := func(s setting) bool { return len(s.path) == 0 }
	if slices.ContainsFunc(settings, isWhole) {
		if len(settings) > 1 {
			reject(settings[1].key, "DELTA_CONFLICT_SET_COLUMN",
				"SET gives values to both `%s` and `%s`.", dotted(settings[0].key.Parts), dotted(settings[1].key.Parts))
		}
		return f.convert(f.scalar(settings[0].value, "SET"), t, old)
	}

	byField := make([][]setting, len(t.Fields))
	for _, given := range settings {
		f.expr(fieldOf(given.key, old, given.path[0])) // which says what is wrong with the name
		if t.Kind != types.StructKind {
			reject(given.key, "DELTA_UNSUPPORTED_FIELD_UPDATE_NON_STRUCT",
				"Only the fields of a STRUCT can be set one by one, not the members of %s.", t.SQL())
		}
		at := types.FindField(t.Fields, given.path[0])
		byField[at] = append(byField[at], setting{given.key, given.path[1:], given.value})
	}
	var parts []plan.Expr
	for i, field := range t.Fields {
		value := f.withSettings(byField[i], fieldOf(f.at, old, field.Name), field.Type)
		parts = append(parts, plan.Lit(field.Name, types.String), value)
	}
	return f.builtin(f.at, "named_struct", parts...)
}

func noStoredColumn(layout *plan.Layout, name string) error {
	return sqlerr.New("UNRESOLVED_COLUMN.WITH_SUGGESTION", "%s has no column `%s`.", layout.Name, name).
		Suggesting(name, slice.Map(layout.Columns, storedName))
}
