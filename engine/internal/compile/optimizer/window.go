package optimizer

import (
	"slices"

	"matchbook/engine/internal/compile/optimizer/build"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/rule"
	"matchbook/engine/internal/data/slice"
)

// maxGroupLimit is the rank past which keeping each partition's best rows saves too little.
const maxGroupLimit = 1000

var rankings = []string{"row_number", "rank", "dense_rank"}

var inferWindowGroupLimit = rule.Up("InferWindowGroupLimit",
	"When only the first ranks of each partition are wanted, drops the other rows before they are sorted.",
	func(_ *rule.Ctx, f *plan.Filter) plan.Node {
		window, ok := f.Child.(*plan.Window)
		if !ok || len(window.Spec().Order) == 0 || !slice.All(window.Calls, isRanking) {
			return f
		}
		if _, limited := window.Child.(*plan.WindowGroupLimit); limited {
			return f
		}
		for _, call := range window.Calls {
			if limit := upperBound(f.Cond, plan.ToAttribute(call)); limit > 0 && limit <= maxGroupLimit {
				spec := window.Spec()
				return build.Over(f, build.Over(window, &plan.WindowGroupLimit{
					Origin:    window.Origin,
					Partition: spec.Partition,
					Order:     spec.Order,
					Rank:      functionOf(call),
					Limit:     limit,
					Child:     window.Child,
				}))
			}
		}
		return f
	})

func functionOf(call plan.Expr) string {
	return plan.Unalias(call).(*plan.WindowCall).Fn.Call.Traits.Name
}

func isRanking(call plan.Expr) bool { return slices.Contains(rankings, functionOf(call)) }

// upperBound returns a number that condition keeps an INT column from exceeding, or zero.
func upperBound(condition plan.Expr, column *plan.Attribute) int {
	for _, term := range plan.Conjuncts(condition) {
		comparison, ok := term.(*plan.Compare)
		if !ok {
			continue
		}
		op := comparison.Op
		left, right := comparison.Left, comparison.Right
		if plan.Equal(right, column) {
			op = op.Flip()
			left, right = right, left
		}
		if literal, ok := right.(*plan.Literal); ok && literal.Value != nil && plan.Equal(left, column) {
			switch op {
			case plan.Eq, plan.Le:
				return plan.Count(literal)
			case plan.Lt:
				return plan.Count(literal) - 1
			}
		}
	}
	return 0
}
