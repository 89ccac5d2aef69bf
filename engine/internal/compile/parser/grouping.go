package parser

import (
	g "matchbook/engine/internal/compile/parser/generated"
	"matchbook/engine/internal/compile/parser/syntax"
	"matchbook/engine/internal/compile/plan"
)

func (b *builder) groupBy(t g.IGroupByContext) []plan.Expr {
	if t == nil {
		return nil
	}
	keys := syntax.Each(t.AllGroupingItem(), b.groupingItem)
	if t.WITH() == nil && t.SETS() == nil {
		return keys
	}

	// Hive's spellings put the keys first.
	sets := &plan.GroupingSets{Origin: b.at(t), Keys: keys}
	if t.SETS() != nil {
		for _, set := range t.AllGroupingSet() {
			sets.Sets = append(sets.Sets, b.groupingSet(set, sets))
		}
		return []plan.Expr{sets}
	}

	units := make([][]int, len(keys))
	for i := range units {
		units[i] = []int{i}
	}
	sets.Sets = b.subtotals(t, units, t.CUBE() != nil)
	return []plan.Expr{sets}
}

func (b *builder) groupingItem(t g.IGroupingItemContext) plan.Expr {
	if t.NamedExpression() != nil {
		b.rejectAlias(t.NamedExpression(), "in GROUP BY")
	}
	if t.Expression() != nil {
		return ordinal(b.expression(t.Expression()))
	}
	sets := &plan.GroupingSets{Origin: b.at(t)}
	sets.Sets = b.groupingSets(t.GroupingSets(), sets)
	return sets
}

// groupingSets returns the sets that t stands for, adding their keys to into.
func (b *builder) groupingSets(t g.IGroupingSetsContext, into *plan.GroupingSets) (sets [][]int) {
	for _, member := range t.AllGroupingMember() {
		if nested := member.GroupingSets(); nested != nil {
			sets = append(sets, b.groupingSets(nested, into)...)
		} else {
			sets = append(sets, b.groupingSet(member.GroupingSet(), into))
		}
	}
	if t.SETS() != nil {
		return sets
	}
	units := syntax.Each(t.AllGroupingSet(), func(set g.IGroupingSetContext) []int {
		unit := b.groupingSet(set, into)
		if len(unit) == 0 {
			b.Reject(set, "_LEGACY_ERROR_TEMP_0051", "ROLLUP and CUBE cannot hold an empty set.")
		}
		return unit
	})
	return b.subtotals(t, units, t.CUBE() != nil)
}

func (b *builder) groupingSet(t g.IGroupingSetContext, into *plan.GroupingSets) (positions []int) {
	keys := b.expressions(t.Expressions())
	if t.Expression() != nil {
		keys = []plan.Expr{b.expression(t.Expression())}
	}
	for _, key := range keys {
		positions = append(positions, len(into.Keys))
		into.Keys = append(into.Keys, ordinal(key))
	}
	return positions
}

func (b *builder) subtotals(t syntax.Tree, units [][]int, cube bool) [][]int {
	sets, err := plan.Subtotals(units, cube)
	b.Check(t, err)
	return sets
}
