package optimizer

import (
	"slices"

	"matchbook/engine/internal/compile/optimizer/build"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/tree"
	"matchbook/engine/internal/compile/rule"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/run/eval"
)

// The expressions of one operator share the parsing of a document, but the keys of a grouping are computed below it.
var parseDocumentsTogether = rule.Up("ParseDocumentsTogether",
	"Reads the parts of a JSON text that are aggregated in the same pass as those that are grouped by.",
	func(c *rule.Ctx, n *plan.Aggregate) plan.Node {
		project, ok := n.Child.(*plan.Project)
		if !ok {
			return n
		}
		parsed := eval.ParsingCalls(project.List)
		if len(parsed) == 0 {
			return n
		}

		var moved []plan.Expr
		var columns []*plan.Alias
		move := func(e plan.Expr) (plan.Expr, bool) {
			if !slices.ContainsFunc(parsed, func(call *plan.Call) bool { return comesWith(e, call) }) {
				return e, false
			}
			if plan.Index(moved, e) < 0 {
				moved = append(moved, e)
				columns = append(columns, c.IDs.Alias(e, "_parsed"))
			}
			return columns[plan.Index(moved, e)].Attribute(), true
		}
		rewritten := plan.RewriteExprs(n, func(e plan.Expr) plan.Expr {
			if !build.Is[*plan.AggCall](e) {
				return e
			}
			return tree.Replace(e, move)
		})
		if moved == nil {
			return n
		}

		list := slices.Concat(project.List, slice.Map(columns, func(a *plan.Alias) plan.Expr { return a }))
		return build.Over(rewritten, project.WithExprs(list))
	})

// comesWith reports whether e costs little, and raises no new error, where a call that parses is computed anyway.
func comesWith(e plan.Expr, parse *plan.Call) bool {
	switch e := e.(type) {
	case *plan.GetField:
		return comesWith(e.Child, parse)
	case *plan.Call:
		return e.Fn == parse.Fn && (plan.Equal(e, parse) || eval.AreSiblings(e, parse))
	default:
		return false
	}
}
