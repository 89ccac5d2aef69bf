package plan

import (
	"slices"
	"strings"

	"matchbook/engine/internal/compile/plan/tree"
)

// TreeText draws a plan as Spark's EXPLAIN does. Each line ends in a newline.
func TreeText(root Node) string {
	var b strings.Builder
	writeTree(&b, root, "", "")
	return b.String()
}

func writeTree(b *strings.Builder, n Node, lead, indent string) {
	b.WriteString(lead + Label(n) + "\n")
	inner := InnerPlans(n)
	innerIndent := indent + choose(len(n.Children()) > 0, ":  ", "   ")
	writeBranches(b, inner, innerIndent)
	writeBranches(b, n.Children(), indent)
}

func writeBranches(b *strings.Builder, nodes []Node, indent string) {
	for i, n := range nodes {
		last := i == len(nodes)-1
		writeTree(b, n, indent+choose(last, "+- ", ":- "), indent+choose(last, "   ", ":  "))
	}
}

// Label returns n's line in a plan, with a leading ' if n is not resolved.
func Label(n Node) string { return choose(Resolved(n), "", "'") + n.Spell(PlanStyle) }

// InnerPlans returns the plans that n holds without being their parent: its subqueries, or what a cache entry ran.
func InnerPlans(n Node) []Node {
	var inner []Node
	if cached, ok := n.(*InMemoryRelation); ok && cached.Cached != nil {
		inner = append(inner, cached.Cached)
	}
	for _, sub := range Subqueries(n) {
		inner = append(inner, sub.Plan)
	}
	return inner
}

// Resolved reports whether nothing in or below n waits for the analyzer.
func Resolved(n Node) bool {
	return !tree.Any(n, func(n Node) bool {
		if project, ok := n.(*Project); ok && slices.ContainsFunc(project.List, lacksID) {
			return true
		}
		_, unresolved := n.(Unresolved)
		return unresolved || anyPart(n.Exprs(), func(e Expr) bool { return e.Type() == nil })
	})
}

func lacksID(e Expr) bool {
	attr := ToAttribute(e)
	return attr == nil || attr.ID == 0
}
