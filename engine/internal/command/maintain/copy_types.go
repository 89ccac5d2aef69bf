package maintain

import (
	"slices"
	"strings"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/run/codec"
	"matchbook/engine/internal/storage/table"
	"matchbook/engine/types"
)

// typeOf says how to read a column of text that goes straight into the table. It is nil where the inferred type serves.
// Through that, a STRING or a DECIMAL would lose leading zeros or digits, and a time would not go by its pattern.
func (l *loading) typeOf(position int, name string) *types.Type {
	if l.Select != nil && !passesOn(l.Select, name) {
		return nil
	}
	if listed := l.load.Columns; listed != nil {
		position = l.selectedPosition(position, name)
		if position >= len(listed) {
			return nil
		}
		name = listed[position]
	}
	at := types.FindByName(l.target.Columns, name, func(c table.Column) string { return c.Name })
	if at < 0 {
		return nil
	}
	t := l.target.Columns[at].Type
	option, isTime := patternOptions[t.Kind]
	switch _, hasPattern := codec.NewOptions(l.FormatOptions).Lookup(option); {
	case t.Kind == types.StringKind || t.Kind == types.DecimalKind:
		return types.String
	case isTime && hasPattern:
		return t
	default:
		return nil
	}
}

var patternOptions = map[types.Kind]string{
	types.DateKind:         "dateFormat",
	types.TimestampKind:    "timestampFormat",
	types.TimestampNTZKind: "timestampNTZFormat",
}

// selectedPosition returns where the SELECT, if there is one, puts a column that it passes on.
func (l *loading) selectedPosition(position int, name string) int {
	if at := slices.IndexFunc(l.Select, func(item plan.Expr) bool { return names(item, name) }); at >= 0 {
		return at
	}
	return position + max(slices.IndexFunc(l.Select, isStar), 0)
}

// passesOn reports whether a SELECT gives a column as it is, and computes nothing from it.
func passesOn(list []plan.Expr, column string) (passes bool) {
	for _, item := range list {
		switch {
		case isStar(item) || names(item, column):
			passes = true
		case mentions(item, column):
			return false
		}
	}
	return passes
}

func isStar(e plan.Expr) bool {
	_, ok := e.(*plan.Star)
	return ok
}

func names(e plan.Expr, column string) bool {
	name, ok := e.(*plan.Name)
	return ok && len(name.Parts) == 1 && strings.EqualFold(name.Parts[0], column)
}

func mentions(e plan.Expr, column string) bool {
	if name, ok := e.(*plan.Name); ok {
		return strings.EqualFold(name.Parts[0], column)
	}
	return slices.ContainsFunc(e.Children(), func(child plan.Expr) bool { return mentions(child, column) })
}
