package analyzer

import (
	"slices"
	"strings"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/tree"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/types"
)

// pivot groups by the columns that the clause does not mention, with a filtered copy of each
// aggregate for each value.
func (a analyzer) pivot(n *plan.Pivot, input rel) plan.Node {
	listed, _, input := a.timeWindows(n.Groups, slice.Map(n.Groups, plan.Unalias), input)
	s := a.over(input)
	keys := s.exprs(n.Keys)
	key := keys[0]
	if len(keys) > 1 {
		key = s.builtin(n, "struct", keys...)
	}
	if !key.Type().Orderable() {
		reject(key, "INCOMPARABLE_PIVOT_COLUMN", "PIVOT cannot compare values of type %s.", key.Type().SQL())
	}
	aggregates := slice.Map(n.Aggregates, s.selectItem)
	for _, aggregate := range aggregates {
		if column := unaggregated(withoutWindows(aggregate, "PIVOT")); column != nil {
			reject(column, "_LEGACY_ERROR_TEMP_1006",
				"PIVOT needs aggregates, and `%s` is outside of one.", column.Name)
		}
	}
	groups := plan.Exprs(unmentioned(input.columns(), slices.Concat(keys, aggregates)))
	outputs := slices.Clone(groups)
	if n.Groups != nil {
		outputs = s.selectList(listed)
		groups = slice.Map(outputs, func(group plan.Expr) plan.Expr { return checkKey(plan.Unalias(group)) })
	}
	for _, written := range n.Values {
		value, label := s.pivotValue(written, key.Type())
		for _, aggregate := range aggregates {
			name := label
			if len(aggregates) > 1 {
				name += "_" + plan.ToAttribute(aggregate).Name
			}
			matches := s.builtin(written, "<=>", key, value)
			cell := s.pivotCell(plan.Unalias(aggregate), matches, !slices.ContainsFunc(aggregates, isWide))
			outputs = append(outputs, a.c.IDs.Alias(cell, name))
		}
	}
	return &plan.Aggregate{Origin: n.Origin, Groups: groups, Outputs: outputs, Child: providing(input.node, outputs...)}
}

func unmentioned(columns []*plan.Attribute, exprs []plan.Expr) []*plan.Attribute {
	mentioned := plan.SetOf(plan.References(exprs...))
	return slices.DeleteFunc(slices.Clone(columns), func(c *plan.Attribute) bool { return mentioned[c.ID] })
}

func isWide(e plan.Expr) bool { return !e.Type().IsNumeric() && e.Type().Kind != types.BooleanKind }

func (s scope) pivotValue(written plan.Expr, t *types.Type) (value plan.Expr, label string) {
	value = s.expr(plan.Unalias(written))
	if !plan.Foldable(value) {
		reject(written, "NON_LITERAL_PIVOT_VALUES", "The values of PIVOT must be constants.")
	}
	if !s.rules().Castable(value.Type(), t) {
		reject(written, "PIVOT_VALUE_DATA_TYPE_MISMATCH",
			"This value is %s, but the pivoted column is %s.", value.Type().SQL(), t.SQL())
	}
	label, isText := s.constant(s.coerced(value, types.String)).(string)
	if alias, ok := written.(*plan.Alias); ok {
		label = alias.Name
	} else if !isText {
		label = "null"
	}
	return s.coerced(value, t), label
}

// pivotCell restricts an expression of aggregates to the matching rows. When all of a PIVOT's
// results are numbers, Spark gives NULL for a cell without rows, even for a count.
func (s scope) pivotCell(e, matches plan.Expr, nullIfEmpty bool) plan.Expr {
	restrict := func(e plan.Expr) plan.Expr {
		call, ok := e.(*plan.AggCall)
		if !ok {
			return e
		}
		restricted := *call
		restricted.Filter = plan.AllOf(append([]plan.Expr{matches}, plan.Conjuncts(call.Filter)...)...)
		return &restricted
	}
	cell := tree.Up(e, restrict)
	if !nullIfEmpty {
		return cell
	}
	rows := restrict(s.builtin(e, "count", plan.Lit(int32(1), types.Int)))
	hasRows := &plan.Compare{Op: plan.Gt, Left: rows, Right: plan.Lit(int64(0), types.Long)}
	return plan.If(hasRows, cell, plan.Lit(nil, cell.Type()))
}

// unpivot gives a row for each group of columns, beside the columns that no group mentions.
func (a analyzer) unpivot(n *plan.Unpivot, input rel) plan.Node {
	groups := slice.Map(n.Groups, func(g plan.UnpivotGroup) []plan.Expr {
		if len(g.Columns) != len(n.ValueColumns) {
			reject(n, "UNPIVOT_VALUE_SIZE_MISMATCH",
				"Each group of UNPIVOT must have %d column(s).", len(n.ValueColumns))
		}
		return a.over(input).exprs(g.Columns)
	})
	kept := unmentioned(input.columns(), slices.Concat(groups...))
	values := make([]*plan.Attribute, len(n.ValueColumns))
	for i, name := range n.ValueColumns {
		t := a.rules().WiderWithoutStrings(slice.Map(groups, func(g []plan.Expr) *types.Type { return g[i].Type() })...)
		if t == nil {
			reject(n, "UNPIVOT_VALUE_DATA_TYPE_MISMATCH", "No one type holds all the columns that become `%s`.", name)
		}
		values[i] = a.c.IDs.Attribute(name, t, true)
	}
	labels := a.c.IDs.Attribute(n.NameColumn, types.String, false)
	expand := &plan.Expand{
		Origin: n.Origin,
		Attrs:  slices.Concat(kept, []*plan.Attribute{labels}, values),
		ByRow:  true,
		Child:  input.node,
	}
	for g, group := range groups {
		row := append(plan.Exprs(kept), plan.Lit(unpivotLabel(n.Groups[g]), types.String))
		for i, column := range group {
			row = append(row, a.coerced(column, values[i].T))
		}
		expand.Projections = append(expand.Projections, row)
	}
	if n.IncludeNulls {
		return expand
	}
	present := slice.Map(values, func(value *plan.Attribute) plan.Expr {
		return &plan.IsNull{
			Child:   value,
			Negated: true,
		}
	})
	return &plan.Filter{Origin: n.Origin, Cond: plan.AnyOf(present...), Child: expand}
}

func unpivotLabel(g plan.UnpivotGroup) string {
	if g.Label != "" {
		return g.Label
	}
	return strings.Join(slice.Map(g.Columns, func(column plan.Expr) string { return columnName(column, column) }), "_")
}
