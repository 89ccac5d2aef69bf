package frame

import (
	"errors"
	"slices"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/sqlerr"
)

// WithColumns puts each column in the place of those of its name, or else at the end.
func WithColumns(child plan.Node, added []*plan.Alias) plan.Node {
	return macro("UnresolvedWithColumns", child, plan.Exprs(added), func(in input) (plan.Node, error) {
		byName := map[string]*plan.Alias{}
		for _, alias := range added {
			if byName[in.Key(alias.Name)] != nil {
				return nil, sqlerr.New("COLUMN_ALREADY_EXISTS", "The column `%s` is given twice.", alias.Name)
			}
			byName[in.Key(alias.Name)] = alias
		}

		list := plan.Exprs(in.columns)
		isPlaced := map[*plan.Alias]bool{}
		for at, old := range in.columns {
			if alias := byName[in.Key(old.Name)]; alias != nil {
				list[at] = alias
				isPlaced[alias] = true
			}
		}
		for _, alias := range added {
			if !isPlaced[alias] {
				list = append(list, alias)
			}
		}
		return in.project(list)
	})
}

// Renaming is an old name of a column, and a new one.
type Renaming struct{ From, To string }

// Rename applies renamings one after another. One that finds no column does nothing.
func Rename(child plan.Node, renamings []Renaming) plan.Node {
	args := slice.Map(renamings, func(r Renaming) plan.Expr { return as(column(r.From), r.To) })
	return macro("UnresolvedRenameColumns", child, args, func(in input) (plan.Node, error) {
		return in.project(slice.Map(in.columns, func(c *plan.Attribute) plan.Expr {
			var renamed plan.Expr = c
			name := c.Name
			for _, r := range renamings {
				if in.Same(name, r.From) {
					name = r.To
					renamed = as(c, name)
				}
			}
			return renamed
		}))
	})
}

// ToDF gives every column a new name.
func ToDF(child plan.Node, names []string) plan.Node {
	return macro("UnresolvedSubqueryColumnAliases", child, shown(names), func(in input) (plan.Node, error) {
		if len(names) != len(in.columns) {
			return nil, sqlerr.New("ASSIGNMENT_ARITY_MISMATCH",
				"There are %d name(s) for %d column(s).", len(names), len(in.columns))
		}
		list := make([]plan.Expr, len(names))
		for i, name := range names {
			list[i] = as(in.columns[i], name)
		}
		return in.project(list)
	})
}

var errUnresolvedColumn = &sqlerr.Error{Class: "UNRESOLVED_COLUMN"}

// Drop leaves out the columns that have some names, and those that some expressions stand for, if there are any.
func Drop(child plan.Node, names []string, columns []plan.Expr) plan.Node {
	args := slices.Concat(shown(names), columns)
	return macro("DataFrameDropColumns", child, args, func(in input) (plan.Node, error) {
		dropped := plan.Set{}
		for _, name := range names {
			for _, c := range in.named(name) {
				dropped[c.ID] = true
			}
		}
		for _, written := range columns {
			resolved, err := in.Resolve(written)
			if err != nil && !errors.Is(err, errUnresolvedColumn) {
				return nil, err
			}
			if c, ok := resolved.(*plan.Attribute); ok {
				dropped[c.ID] = true
			}
		}
		return in.project(plan.Exprs(without(in.columns, dropped)))
	})
}
