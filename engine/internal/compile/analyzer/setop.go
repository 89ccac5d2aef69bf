package analyzer

import (
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/types"
)

// setOperation widens the inputs of UNION, INTERSECT or EXCEPT to common types.
func (a analyzer) setOperation(n plan.Node, inputs []plan.Node) plan.Node {
	common := plan.Types(inputs[0].Output())
	for _, input := range inputs[1:] {
		columns := input.Output()
		checkColumnCount(n, len(common), len(columns))
		for i, column := range columns {
			wider := a.rules().Wider(common[i], column.T)
			if wider == nil {
				reject(n, "INCOMPATIBLE_COLUMN_TYPE",
					"Column %d is %s on one side and %s on the other, and no type holds both.",
					i+1, common[i].SQL(), column.T.SQL())
			}
			common[i] = wider
		}
	}
	n = n.WithChildren(slice.Map(inputs, func(input plan.Node) plan.Node { return a.conformed(input, common) }))
	if _, keepsAll := n.(*plan.Union); !keepsAll {
		checkComparableRows(n, n.Output())
	}
	return n
}

func checkColumnCount(at placed, first, other int) {
	if first != other {
		reject(at, "NUM_COLUMNS_MISMATCH", "One side has %d column(s) and the other %d.", first, other)
	}
}

// conformed returns n with columns of the given types, each with an id of its own.
func (a analyzer) conformed(n plan.Node, wanted []*types.Type) plan.Node {
	list := plan.Exprs(n.Output())
	seen := plan.Set{}
	changed := false
	for i, column := range n.Output() {
		if seen[column.ID] || !column.T.Equal(wanted[i]) {
			list[i] = a.c.IDs.Alias(a.coerced(column, wanted[i]), column.Name)
			changed = true
		} else if moreNullable(wanted[i], column.T) {
			list[i] = a.c.IDs.Alias(&plan.Cast{Child: column, To: wanted[i], Env: a.env}, column.Name)
			changed = true
		}
		seen[column.ID] = true
	}
	if !changed {
		return n
	}
	return &plan.Project{Origin: originOf(n), List: list, Child: n}
}

// moreNullable reports whether t admits a NULL somewhere inside where the otherwise equal u does not.
func moreNullable(t, u *types.Type) bool {
	for i, f := range t.Fields {
		if f.Nullable && !u.Fields[i].Nullable || moreNullable(f.Type, u.Fields[i].Type) {
			return true
		}
	}
	return t.Elem != nil && (t.ElemNull && !u.ElemNull || moreNullable(t.Elem, u.Elem))
}

func checkComparableRows(at placed, columns []*plan.Attribute) {
	for _, column := range columns {
		if column.T.Contains(func(t *types.Type) bool { return t.Kind == types.MapKind }) {
			reject(at, "UNSUPPORTED_FEATURE.SET_OPERATION_ON_MAP_TYPE",
				"Rows cannot be compared, because `%s` holds a MAP.", column.Name)
		}
		if column.T.Contains(func(t *types.Type) bool { return t.Kind == types.VariantKind }) {
			reject(at, "UNSUPPORTED_FEATURE.SET_OPERATION_ON_VARIANT_TYPE",
				"Rows cannot be compared, because `%s` holds a VARIANT.", column.Name)
		}
	}
}
