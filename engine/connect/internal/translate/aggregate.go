package translate

import (
	"slices"

	"matchbook/engine/connect/internal/pb"
	"matchbook/engine/internal/compile/frame"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/sqlerr"
)

func (t *Translator) aggregate(r *pb.Aggregate) plan.Node {
	input := t.relation(r.Input)
	keys, aggregates := t.exprs(r.Keys), t.exprs(r.Aggregates)
	groups := slice.Map(keys, plan.Unalias)
	switch r.Kind {
	case pb.Aggregate_GROUP_BY:
	case pb.Aggregate_PIVOT:
		values := slice.Map(r.GetPivot().GetValues(), t.literal)
		return frame.Pivot(input, keys, t.expr(r.GetPivot().GetColumn()), values, aggregates)
	case pb.Aggregate_ROLLUP, pb.Aggregate_CUBE:
		groups = []plan.Expr{subtotals(groups, r.Kind == pb.Aggregate_CUBE)}
	case pb.Aggregate_GROUPING_SETS:
		groups = []plan.Expr{t.groupingSets(groups, r.Sets)}
	default:
		invalid("An aggregation needs a type.")
	}
	return &plan.Aggregate{Groups: groups, Outputs: slices.Concat(keys, aggregates), Child: input}
}

func subtotals(keys []plan.Expr, isCube bool) plan.Expr {
	units := make([][]int, len(keys))
	for i := range units {
		units[i] = []int{i}
	}
	return &plan.GroupingSets{Keys: keys, Sets: must(plan.Subtotals(units, isCube))}
}

func (t *Translator) groupingSets(keys []plan.Expr, sets []*pb.Aggregate_Set) plan.Expr {
	if len(sets) == 0 {
		invalid("There must be a grouping set.")
	}
	all := &plan.GroupingSets{Keys: keys}
	for _, set := range sets {
		var positions []int
		for _, key := range t.exprs(set.Keys) {
			positions = append(positions, len(all.Keys))
			all.Keys = append(all.Keys, plan.Unalias(key))
		}
		all.Sets = append(all.Sets, positions)
	}
	return all
}

func (t *Translator) unpivot(r *pb.Unpivot) plan.Node {
	var values []plan.Expr
	if r.Values != nil {
		values = append([]plan.Expr{}, t.exprs(r.Values.Columns)...)
	}
	return frame.Unpivot(t.relation(r.Input), t.exprs(r.Ids), values, r.NameColumn, r.ValueColumn)
}

func (t *Translator) transpose(r *pb.Transpose) plan.Node {
	switch len(r.Index) {
	case 0:
		return frame.Transpose(t.relation(r.Input), nil)
	case 1:
		return frame.Transpose(t.relation(r.Input), t.expr(r.Index[0]))
	default:
		panic(failure{sqlerr.New("TRANSPOSE_INVALID_INDEX_COLUMN", "The index must be one column.")})
	}
}
