package analyzer

import (
	"slices"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// star returns the named expressions that a * stands for.
func (s scope) star(star *plan.Star) []plan.Expr {
	list := s.starColumns(star)
	if star.Pattern != "" {
		list = slice.Keep(list, func(column plan.Expr) bool { return s.matches(star, plan.ToAttribute(column).Name) })
	}
	if len(star.Except) > 0 {
		list = s.omit(star, list, star.Except)
	}
	for _, replacement := range star.Replace {
		list = s.replace(list, replacement)
	}
	return list
}

func (s scope) matches(star *plan.Star, name string) bool {
	whole := `\A(?:` + star.Pattern + `)\z`
	if !s.env.CaseSensitive {
		whole = "(?i)" + whole
	}
	return s.constant(s.builtin(star, "rlike", plan.Lit(name, types.String), plan.Lit(whole, types.String))) == true
}

func (s scope) starColumns(star *plan.Star) []plan.Expr {
	if star.Frame != 0 {
		return s.frameStar(star)
	}
	if star.Target == nil {
		return plan.Exprs(s.levels[0])
	}
	if columns := s.qualifiedBy(star.Target); len(columns) > 0 {
		return plan.Exprs(columns)
	}
	name := &plan.Name{Origin: star.Origin, Parts: star.Target}
	target := s.column(name)
	if target == nil && s.outer != nil {
		if columns := s.outer.scope.qualifiedBy(star.Target); len(columns) > 0 {
			captured := func(c *plan.Attribute) plan.Expr { return s.c.IDs.Alias(s.outer.capture(c), c.Name) }
			return slice.Map(columns, captured)
		}
		target = s.outerColumn(name)
	}
	if target == nil {
		unknown := sqlerr.New("CANNOT_RESOLVE_STAR_EXPAND",
			"There is no table or STRUCT named `%s` to expand.", dotted(star.Target))
		check(star, unknown.Suggesting(dotted(star.Target), tablesOf(s.levels[0])))
	}
	if target.Type().Kind != types.StructKind {
		reject(star, "_LEGACY_ERROR_TEMP_1050",
			"`%s` is %s; only a table or a STRUCT can be expanded.", dotted(star.Target), target.Type().SQL())
	}
	return s.members(target)
}

func (s scope) qualifiedBy(table []string) []*plan.Attribute {
	columns := slices.Concat(withoutMetadata(s.hidden), s.levels[0])
	return slice.Keep(columns, func(c *plan.Attribute) bool { return s.endsWith(c.Qualifier, table) })
}

// members returns the fields of a STRUCT as columns.
func (s scope) members(e plan.Expr) []plan.Expr {
	list := make([]plan.Expr, len(e.Type().Fields))
	for i, f := range e.Type().Fields {
		list[i] = s.c.IDs.Alias(&plan.GetField{Origin: originOf(e), Child: e, Index: i, Name: f.Name}, f.Name)
	}
	return list
}

// omission is a column to leave out of a *, or a field somewhere inside one.
type omission struct {
	column plan.ID
	fields []string
}

func (s scope) omit(star *plan.Star, list []plan.Expr, names [][]string) []plan.Expr {
	columns := plan.ToAttributes(list)
	omissions := slice.Map(names, func(parts []string) omission {
		name := &plan.Name{Origin: star.Origin, Parts: parts}
		column, fields := s.match(name, columns, 0)
		if column == nil {
			panic(failure{unresolvedColumn(star, dotted(parts), columns)})
		}
		s.fields(name, column, fields)
		return omission{column.ID, fields}
	})
	var kept []plan.Expr
	for i, column := range columns {
		var inside [][]string
		for _, o := range omissions {
			if o.column == column.ID {
				inside = append(inside, o.fields)
			}
		}
		switch whole := slices.ContainsFunc(inside, func(fields []string) bool { return len(fields) == 0 }); {
		case len(inside) == 0:
			kept = append(kept, list[i])
		case whole && len(inside) > 1:
			reject(star, "EXCEPT_OVERLAPPING_COLUMNS",
				"EXCEPT names `%s`, or a part of it, more than once.", column.Name)
		case !whole && column.T.Kind != types.StructKind:
			reject(star, "EXCEPT_NESTED_COLUMN_INVALID_TYPE",
				"EXCEPT can reach into a STRUCT only, and `%s` is %s.", column.Name, column.T.SQL())
		case !whole:
			rest := s.omit(star, s.members(plan.Unalias(list[i])), inside)
			kept = append(kept, s.c.IDs.Alias(s.builtin(star, "struct", rest...), column.Name))
		}
	}
	return kept
}

func (s scope) replace(list []plan.Expr, replacement *plan.Alias) []plan.Expr {
	columns := plan.ToAttributes(list)
	named := func(c *plan.Attribute) bool { return s.same(c.Name, replacement.Name) }
	at := slices.IndexFunc(columns, named)
	if at < 0 {
		check(replacement, unresolvedColumn(replacement, replacement.Name, columns))
	}
	if slices.ContainsFunc(columns[at+1:], named) {
		check(replacement, sqlerr.New("AMBIGUOUS_REFERENCE", "There are several columns named `%s`.", replacement.Name))
	}
	list[at] = s.c.IDs.Alias(s.expr(replacement.Child), replacement.Name)
	return list
}
