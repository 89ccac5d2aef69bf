package simplify

import (
	"strings"

	"matchbook/engine/internal/compile/optimizer/build"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/rule"
	"matchbook/engine/types"
)

var likeSimplification = rule.Exprs("LikeSimplification",
	"Turns a LIKE that only asks for a prefix, a suffix or a part into that plain test.",
	func(c *rule.Ctx, like *plan.Call) plan.Expr {
		if like.Traits.Name != "like" || len(like.Args) != 2 || !isPlainText(like.Args[0]) {
			return like
		}
		literal, ok := like.Args[1].(*plan.Literal)
		if !ok || literal.Value == nil {
			return like
		}

		core, openStart := strings.CutPrefix(literal.Value.(string), "%")
		core, openEnd := strings.CutSuffix(core, "%")
		text := like.Args[0]
		part := &plan.Literal{Origin: like.Origin, Value: core, T: types.String}
		switch {
		case core == "" || strings.ContainsAny(core, `%_\`):
			return like
		case openStart && openEnd:
			return build.Call(c, "contains", text, part)
		case openStart:
			return build.Call(c, "endswith", text, part)
		case openEnd:
			return build.Call(c, "startswith", text, part)
		default:
			return &plan.Compare{Origin: like.Origin, Op: plan.Eq, Left: text, Right: part}
		}
	})

func isPlainText(e plan.Expr) bool { return e.Type().Equal(types.String) }

var simplifyCaseConversionExpressions = rule.Exprs("SimplifyCaseConversionExpressions",
	"Drops a change of letter case that another one overrides.",
	func(_ *rule.Ctx, outer *plan.Call) plan.Expr {
		if !changesCase(outer) || !changesCase(outer.Args[0]) {
			return outer
		}
		return outer.WithChildren(outer.Args[0].Children())
	})

func changesCase(e plan.Expr) bool {
	name := plan.TraitsOf(e).Name
	return name == "upper" || name == "lower"
}

var combineConcats = rule.Exprs("CombineConcats",
	"Flattens nested concatenations, so that each piece is copied once.",
	func(_ *rule.Ctx, outer *plan.Call) plan.Expr {
		if outer.Traits.Name != "concat" || outer.T.IsNested() {
			return outer
		}
		var pieces []plan.Expr
		for _, arg := range outer.Args {
			if inner, ok := arg.(*plan.Call); ok && inner.Fn == outer.Fn && len(inner.Args) > 0 {
				pieces = append(pieces, inner.Args...)
			} else {
				pieces = append(pieces, arg)
			}
		}
		if len(pieces) == len(outer.Args) {
			return outer
		}
		return outer.WithChildren(pieces)
	})
