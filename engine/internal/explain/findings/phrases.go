package findings

import (
	"fmt"

	"matchbook/engine/internal/compile/physical"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/explain/wording"

	"github.com/dustin/go-humanize"
)

func (in *inspector) quoted(e plan.Expr) string { return code(in.write.SQL(e)) }

func (in *inspector) condition(terms []plan.Expr) string { return code(in.write.Condition(terms)) }

func (in *inspector) keys(exprs []plan.Expr) string { return code(in.write.Keys(exprs)) }

func (in *inspector) describe(n plan.Node) string { return code(in.write.Operator(n)) }

// joinName names a join by its condition.
func (in *inspector) joinName(n *physical.Join) string {
	if n.Cond == nil {
		return "The join with no condition"
	}
	return "The join on " + in.condition(plan.Conjuncts(n.Cond))
}

func tableName(n *physical.Scan) string { return code(wording.Table(n.Name)) }

func number[N int | int64](n N) string { return humanize.Comma(int64(n)) }

func size(bytes int64) string { return humanize.IBytes(uint64(bytes)) }

func percent(share float64) string {
	if share > 0.99 && share < 0.9999 {
		return "over 99%"
	}
	return fmt.Sprintf("%.0f%%", 100*share)
}

func code(sql string) string { return "`" + sql + "`" }
