package frame

import (
	"slices"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// nanAsNull returns a value of type t as it is where NaN counts as missing.
func nanAsNull(value plan.Expr, t *types.Type) plan.Expr {
	if !t.IsFloating() {
		return value
	}
	return call("nanvl", value, plan.Lit(nil, t))
}

// isOfKind reports whether a column is one that a value of type t is meant for: numbers, strings and so on.
func isOfKind(c *plan.Attribute, t *types.Type) bool {
	return c.T.Kind == t.Kind || c.T.IsNumeric() && t.IsNumeric()
}

func filled(c *plan.Attribute, value plan.Expr) plan.Expr {
	return as(call("coalesce", nanAsNull(c, c.T), cast(value, c.T)), c.Name)
}

// FillNulls puts a value for NULL and NaN in those of the named columns, or of all, that are of its kind.
func FillNulls(child plan.Node, names []plan.Expr, value *plan.Literal) plan.Node {
	return macro("FillNulls", child, append([]plan.Expr{value}, names...), func(in input) (plan.Node, error) {
		chosen, err := in.chosen(names)
		if err != nil {
			return nil, err
		}
		return in.project(slice.Map(in.columns, func(c *plan.Attribute) plan.Expr {
			if !chosen[c.ID] || !isOfKind(c, value.T) {
				return c
			}
			return filled(c, value)
		}))
	})
}

// FillEach is FillNulls with a value for each column, which is cast to the column's type.
func FillEach(child plan.Node, names, values []plan.Expr) plan.Node {
	return macro("FillNulls", child, slices.Concat(values, names), func(in input) (plan.Node, error) {
		list := plan.Exprs(in.columns)
		for i, value := range values {
			chosen, err := in.chosen(names[i : i+1])
			if err != nil {
				return nil, err
			}
			for at, c := range in.columns {
				if chosen[c.ID] {
					list[at] = filled(c, value)
				}
			}
		}
		return in.project(list)
	})
}

// DropNulls keeps the rows that have a value in so many of the named columns, or of all. Nil asks for every one.
func DropNulls(child plan.Node, names []plan.Expr, least *int32) plan.Node {
	return macro("DropNulls", child, names, func(in input) (plan.Node, error) {
		values := names
		if len(names) == 0 {
			values = plan.Exprs(in.columns)
		}
		var present []plan.Expr
		for _, value := range values {
			resolved, err := in.Resolve(value)
			if err != nil {
				return nil, err
			}
			present = append(present, &plan.IsNull{Child: nanAsNull(value, resolved.Type()), Negated: true})
		}
		if len(present) == 0 {
			return in.node, nil
		}
		if least == nil || int(*least) == len(present) {
			return &plan.Filter{Cond: plan.AllOf(present...), Child: in.node}, nil
		}
		return &plan.Filter{Cond: compare(countTrue(present), plan.Ge, integer(int(*least))), Child: in.node}, nil
	})
}

// countTrue adds by halves, so that many columns make a shallow tree.
func countTrue(conditions []plan.Expr) plan.Expr {
	if len(conditions) == 1 {
		return cast(conditions[0], types.Int)
	}
	half := len(conditions) / 2
	return call("+", countTrue(conditions[:half]), countTrue(conditions[half:]))
}

// Replacement is a value, and the one to put for it.
type Replacement struct{ Old, New *plan.Literal }

// Replace makes replacements in those of the named columns, or of all, that are of the old values' kind.
func Replace(child plan.Node, names []plan.Expr, replacements []Replacement) plan.Node {
	return macro("Replace", child, names, func(in input) (plan.Node, error) {
		for _, name := range names {
			if resolved, err := in.Resolve(name); err == nil && !plan.IsNamed(resolved) {
				return nil, sqlerr.New("UNSUPPORTED_FEATURE.REPLACE_NESTED_COLUMN",
					"Values can be replaced in a column, but not in the field %s.", plan.SQL(name))
			}
		}
		chosen, err := in.chosen(names)
		if err != nil {
			return nil, err
		}
		return in.project(slice.Map(in.columns, func(c *plan.Attribute) plan.Expr {
			replaced := &plan.Case{Else: c}
			for _, r := range replacements {
				if chosen[c.ID] && isOfKind(c, r.Old.T) {
					branch := plan.Branch{When: compare(c, plan.Eq, r.Old), Then: cast(r.New, c.T)}
					replaced.Branches = append(replaced.Branches, branch)
				}
			}
			if replaced.Branches == nil {
				return c
			}
			return as(replaced, c.Name)
		}))
	})
}
