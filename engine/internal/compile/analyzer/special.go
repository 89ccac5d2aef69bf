package analyzer

import (
	"time"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/rule"
	"matchbook/engine/internal/data/datetime"
	"matchbook/engine/internal/run/eval"
	"matchbook/engine/internal/run/function"
	"matchbook/engine/types"
)

// Spark does this while it optimizes. Here the cache must already see that such a plan reads the clock.
var specialDatetimeValues = rule.Rule{
	Name: "SpecialDatetimeValues", Required: true,
	Doc: "Gives epoch, now, today, yesterday and tomorrow their meaning where a constant is cast to a " +
		"date or a timestamp.",
	Apply: func(c *rule.Ctx, root plan.Node) plan.Node {
		return plan.UpWithSubqueries(root, func(n plan.Node) plan.Node {
			c.Poll()
			return plan.RewriteExprs(n, func(e plan.Expr) plan.Expr { return withSpecialValue(c, e) })
		})
	},
}

func withSpecialValue(c *rule.Ctx, e plan.Expr) plan.Expr {
	cast, ok := e.(*plan.Cast)
	if !ok || !cast.To.IsDatetime() || cast.Child.Type().Kind != types.StringKind || !plan.Foldable(cast.Child) {
		return e
	}
	value, _ := eval.Constant(c.Context, cast.Child) // what fails will fail again, if a row reaches it
	word, _ := value.(string)
	if _, special := datetime.ParseSpecial(word, 0, time.UTC); !special {
		return e
	}
	call, err := function.Call(c.Context, cast.Env, "special "+cast.To.String(), plan.Lit(word, types.String))
	if err != nil {
		c.Fail(err)
		return e
	}
	return call
}
