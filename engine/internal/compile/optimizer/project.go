package optimizer

import (
	"slices"

	"matchbook/engine/internal/compile/optimizer/build"
	"matchbook/engine/internal/compile/optimizer/unnest"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/tree"
	"matchbook/engine/internal/compile/rule"
	"matchbook/engine/internal/data/slice"
)

var collapseProject = rule.Rule{
	Name: "CollapseProject",
	Doc:  "Merges a projection into the one below it, unless that would compute something twice.",
	Apply: func(c *rule.Ctx, root plan.Node) plan.Node {
		return tree.Up(root, rule.Polling(c, new(collapser).collapse))
	},
}

// collapser merges projections from the bottom up.
type collapser struct {
	// deterministic is the last merged one, if it is so. Its expressions grow along a chain, and are not read again.
	deterministic plan.Node
}

func (c *collapser) collapse(n plan.Node) plan.Node {
	p, ok := n.(*plan.Project)
	if !ok {
		return n
	}
	switch below := p.Child.(type) {
	case *plan.Project:
		if (p.Child == c.deterministic || plan.Deterministic(below.List...)) && canInline(p.List, below.List) {
			merged := &plan.Project{Origin: p.Origin, List: inlined(p.List, below.List), Child: below.Child}
			if plan.Deterministic(p.List...) {
				c.deterministic = merged
			}
			return merged
		}
	case *plan.Aggregate:
		isPlain := plan.Deterministic(p.List...) && !slices.ContainsFunc(p.List, unnest.NeedsJoin)
		if isPlain && plan.Deterministic(below.Outputs...) && canInline(p.List, below.Outputs) {
			return plan.Edit(below, func(n *plan.Aggregate) { n.Outputs = inlined(p.List, below.Outputs) })
		}
	}
	return p
}

// canInline reports whether upper would compute nothing costly twice with the definitions of lower in it.
func canInline(upper, lower []plan.Expr) bool {
	definitions := build.Definitions(lower)
	used := plan.Set{}
	repeats := func(e plan.Expr) bool {
		attr, ok := e.(*plan.Attribute)
		if !ok || isCheap(definitions[attr.ID]) {
			return false
		}
		again := used[attr.ID]
		used[attr.ID] = true
		return again
	}
	isCostly := func(a *plan.Attribute) bool { return !isCheap(definitions[a.ID]) }

	return !slices.ContainsFunc(upper, func(e plan.Expr) bool {
		return tree.Any(e, func(e plan.Expr) bool {
			if build.Is[*plan.Lambda](e) || build.Is[*plan.Subquery](e) { // these evaluate what they hold many times
				return slices.ContainsFunc(plan.References(e), isCostly)
			}
			return repeats(e)
		})
	})
}

func isCheap(e plan.Expr) bool {
	switch e := e.(type) {
	case nil, *plan.Attribute, *plan.Literal, *plan.OuterRef:
		return true
	case *plan.GetField:
		return isCheap(e.Child)
	default:
		return false
	}
}

// inlined returns the columns of upper, written in those of lower's input.
func inlined(upper, lower []plan.Expr) []plan.Expr {
	definitions := build.Definitions(lower)
	return slice.Map(upper, func(e plan.Expr) plan.Expr {
		return build.Define(plan.ToAttribute(e), plan.Substitute(plan.Unalias(e), definitions))
	})
}

var removeNoopOperators = rule.Up("RemoveNoopOperators",
	"Drops a projection that gives exactly the columns of its input.",
	func(_ *rule.Ctx, p *plan.Project) plan.Node {
		if slice.All(p.List, build.Is[*plan.Attribute]) && build.SameColumns(p.Output(), p.Child.Output()) {
			return p.Child
		}
		return p
	})

var removeRedundantAliases = rule.Rule{
	Name: "RemoveRedundantAliases",
	Doc:  "Drops an alias that gives a column the name that it already has.",
	Apply: func(c *rule.Ctx, root plan.Node) plan.Node {
		originals := map[plan.ID]plan.ID{}
		return tree.Up(root, func(n plan.Node) plan.Node {
			c.Poll()
			n = renameColumns(n, originals)
			if p, ok := n.(*plan.Project); ok {
				return dropAliases(p, originals)
			}
			return n
		})
	},
}

// dropAliases records in originals the column that each dropped alias stood for.
func dropAliases(p *plan.Project, originals map[plan.ID]plan.ID) plan.Node {
	var visible plan.Set
	return plan.MapExprs(p, func(e plan.Expr) plan.Expr {
		alias, ok := e.(*plan.Alias)
		if !ok {
			return e
		}
		attr, ok := alias.Child.(*plan.Attribute)
		if !ok || attr.Name != alias.Name {
			return e
		}
		if visible == nil {
			visible = plan.SetOf(p.Output())
		}
		if visible[attr.ID] { // two columns must not share an id: a union may give them different values
			return e
		}
		visible[attr.ID] = true
		originals[alias.ID] = attr.ID
		return attr
	})
}

func renameColumns(n plan.Node, ids map[plan.ID]plan.ID) plan.Node {
	if len(ids) == 0 {
		return n
	}
	rename := func(a *plan.Attribute) *plan.Attribute {
		if ids[a.ID] == 0 {
			return a
		}
		return plan.Edit(a, func(a *plan.Attribute) { a.ID = ids[a.ID] })
	}

	if expand, ok := n.(*plan.Expand); ok {
		if attrs, changed := tree.Map(expand.Attrs, rename); changed {
			n = expand.WithProduced(attrs)
		}
	}
	return plan.RewriteExprs(n, func(e plan.Expr) plan.Expr {
		switch e := e.(type) {
		case *plan.Attribute:
			return rename(e)
		case *plan.Alias:
			if ids[e.ID] != 0 {
				return build.Define(rename(e.Attribute()), e.Child)
			}
		}
		return e
	})
}
