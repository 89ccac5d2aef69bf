package unnest

import (
	"matchbook/engine/internal/compile/optimizer/build"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/tree"
	"matchbook/engine/internal/compile/rule"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/function/fn"
)

// splitAggregate returns an aggregate that gives only keys and bare calls, and the columns of n written over it.
func splitAggregate(c *rule.Ctx, n *plan.Aggregate) (*plan.Aggregate, []plan.Expr) {
	var calls plan.ExprList
	list := slice.Map(n.Outputs, func(output plan.Expr) plan.Expr {
		return tree.Replace(output, func(e plan.Expr) (plan.Expr, bool) {
			if !build.Is[*plan.AggCall](e) {
				return nil, false
			}
			i := calls.Index(e)
			if i < 0 {
				i = calls.Append(c.IDs.Alias(e, plan.SQL(e)))
			}
			return plan.ToAttribute(calls.Exprs()[i]), true
		})
	})
	outputs := including(calls.Exprs(), plan.References(n.Groups...))
	return plan.Edit(n, func(n *plan.Aggregate) { n.Outputs = outputs }), list
}

// afterOuterJoin maps each call of a split aggregate to its value once an outer join has padded the groups
// that had no rows. A count must then read as zero, and not as NULL.
func afterOuterJoin(c *rule.Ctx, n *plan.Aggregate) map[plan.ID]plan.Expr {
	values := map[plan.ID]plan.Expr{}
	for _, output := range n.Outputs {
		column := plan.ToAttribute(output).AsNullable()
		values[column.ID] = column
		if call, ok := plan.Unalias(output).(*plan.AggCall); ok {
			if empty := overNoRows(c, call); empty != nil {
				values[column.ID] = &plan.Coalesce{Args: []plan.Expr{column, plan.Lit(empty, column.T)}}
			}
		}
	}
	return values
}

func overNoRows(c *rule.Ctx, call *plan.AggCall) any {
	state := fn.Of(call.Call).Aggregate.New(call)
	result := vec.New(call.Type()).Reset(1)
	state.Grow(1)
	if err := state.Result(c.Context, []int32{0}, result); err != nil {
		c.Fail(err)
		return nil
	}
	return result.Get(0)
}
