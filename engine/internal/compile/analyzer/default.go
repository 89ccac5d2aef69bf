package analyzer

import (
	"strings"

	"matchbook/engine/internal/compile/coerce"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/tree"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/types"
)

// Defaults is what each DEFAULT in a parsed query stands for, or nil where it is only part of a value.
// As in Spark, a column or a variable of that name comes first.
type Defaults map[*plan.Name]plan.Expr

// FindDefaults returns those of a query whose columns are assigned to targets with the given defaults.
func FindDefaults(query plan.Node, values []plan.Expr) Defaults {
	found := Defaults{}
	for _, row := range assignedRows(query) {
		for i, item := range row {
			tree.Walk(item, func(e plan.Expr) bool {
				if isDefault(e) {
					found[e.(*plan.Name)] = nil
				}
				return true
			})
			if isDefault(item) && i < len(values) {
				found[item.(*plan.Name)] = values[i]
			}
		}
	}
	return found
}

// DefaultValue returns a parsed default, which is nil for NULL, as a value of its target's type.
func DefaultValue(written plan.Expr, t *types.Type) plan.Expr {
	if written == nil {
		return plan.Lit(nil, coerce.Unbounded(t))
	}
	return &plan.Cast{Child: written, To: t}
}

// assignedRows returns the lists of values in which a query may say DEFAULT.
func assignedRows(query plan.Node) [][]plan.Expr {
	switch n := query.(type) {
	case *plan.UnresolvedInlineTable:
		return n.Rows
	case *plan.Project:
		return [][]plan.Expr{n.List}
	case *plan.UnresolvedWith:
		return assignedRows(n.Child)
	case *plan.SubqueryAlias, *plan.Sort, *plan.GlobalLimit, *plan.LocalLimit, *plan.Offset, *plan.UnresolvedHint:
		return assignedRows(n.Children()[0])
	default:
		return nil
	}
}

func isDefault(e plan.Expr) bool {
	name, ok := e.(*plan.Name)
	return ok && len(name.Parts) == 1 && strings.EqualFold(name.Parts[0], "DEFAULT")
}

func (s scope) defaultValue(n *plan.Name) plan.Expr {
	value, found := s.options.Defaults[n]
	if !found {
		return nil
	}
	if value == nil {
		reject(n, "DEFAULT_PLACEMENT_INVALID", "DEFAULT stands for a whole value, and cannot be part of an expression.")
	}
	return s.over().expr(value)
}

// defaultUse is in which of its rows a query says DEFAULT for one column.
type defaultUse uint8

const (
	neverDefault defaultUse = iota
	sometimesDefault
	alwaysDefault
)

func (d Defaults) useIn(query plan.Node, column int) defaultUse {
	if len(d) == 0 {
		return neverDefault
	}
	rows := assignedRows(query)
	saying := slice.Keep(rows, func(row []plan.Expr) bool { return column < len(row) && isDefault(row[column]) })
	switch len(saying) {
	case 0:
		return neverDefault
	case len(rows):
		return alwaysDefault
	default:
		return sometimesDefault
	}
}
