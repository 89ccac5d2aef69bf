package analyzer

import (
	"slices"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/tree"
)

// cte is a name that WITH defines. It stands for all that are in scope there: itself, and those defined before it.
type cte struct {
	name      string
	reference func(at placed) plan.Node
	list      *cteList
	position  int // in list
}

// cteList is CTEs that were defined one after another.
type cteList struct {
	byName map[string][]*cte // by foldCase
	count  int
	outer  *cte // the last that was in scope before them
}

func (a analyzer) findCTE(name []string) *cte {
	for last := a.ctes; last != nil && len(name) == 1; last = last.list.outer {
		for _, c := range slices.Backward(last.list.byName[foldCase(name[0])]) {
			if c.position <= last.position && a.same(c.name, name[0]) {
				return c
			}
		}
	}
	return nil
}

// defining returns a with one more CTE in scope, as the last of list.
func (a analyzer) defining(list *cteList, name string, reference func(at placed) plan.Node) analyzer {
	a.ctes = &cte{name: name, reference: reference, list: list, position: list.count}
	list.byName[foldCase(name)] = append(list.byName[foldCase(name)], a.ctes)
	list.count++
	return a
}

func (a analyzer) newCTEList() *cteList { return &cteList{byName: map[string][]*cte{}, outer: a.ctes} }

func (a analyzer) with(n *plan.UnresolvedWith) rel {
	with := &plan.WithCTE{Origin: n.Origin}
	list := a.newCTEList()
	for _, written := range n.CTEs {
		query := a.commonTable(written, n.Recursive)
		query = &plan.SubqueryAlias{
			Origin: written.Origin,
			Name:   []string{written.Name},
			Child:  a.conformed(query, plan.Types(query.Output())),
		}
		def := &plan.CTERelationDef{Origin: written.Origin, ID: a.c.IDs.Next(), Child: query}
		with.Defs = append(with.Defs, def)
		a = a.defining(list, written.Name, func(at placed) plan.Node {
			return &plan.CTERelationRef{
				Origin: originOf(at),
				ID:     def.ID,
				Attrs:  a.c.IDs.Attributes(plan.Schema(def.Output())),
			}
		})
	}
	with.Child = a.relation(n.Child).node
	return rel{node: with}
}

func (a analyzer) commonTable(written plan.CTE, recursive bool) plan.Node {
	if recursive && a.mentions(written.Query, written.Name) {
		return a.recursion(written)
	}
	return a.renamed(written, a.relation(written.Query).node, written.Columns)
}

// mentions reports whether an unresolved query reads the named table, and not a CTE of its own by that name.
func (a analyzer) mentions(n plan.Node, name string) bool {
	mentions := func(n plan.Node) bool { return a.mentions(n, name) }
	switch n := n.(type) {
	case *plan.UnresolvedRelation:
		return len(n.Name) == 1 && a.same(n.Name[0], name) || n.MayBeAlias && a.same(streamWord[0], name)
	case *plan.UnresolvedWith:
		if i := slices.IndexFunc(n.CTEs, func(c plan.CTE) bool { return a.same(c.Name, name) }); i >= 0 {
			return slices.ContainsFunc(n.Children()[:i], mentions) || !n.Recursive && mentions(n.CTEs[i].Query)
		}
	}
	return slices.ContainsFunc(plan.InnerPlans(n), mentions) || slices.ContainsFunc(n.Children(), mentions)
}

// recursion resolves a CTE that reads itself.
func (a analyzer) recursion(written plan.CTE) plan.Node {
	loop := &plan.UnionLoop{
		Origin:    written.Origin,
		ID:        a.c.IDs.Next(),
		MaxLevels: a.options.MaxRecursionLevels,
		MaxRows:   a.options.MaxRecursionRows,
	}
	if written.MaxLevels != 0 {
		loop.MaxLevels = written.MaxLevels
	}
	a = a.defining(a.newCTEList(), written.Name, func(at placed) plan.Node {
		if loop.Attrs == nil {
			reject(at, "INVALID_RECURSIVE_CTE", "The first part of `%s` cannot read `%[1]s` itself.", written.Name)
		}
		ref := &plan.UnionLoopRef{Origin: originOf(at), ID: loop.ID, Attrs: a.c.IDs.Attributes(plan.Schema(loop.Attrs))}
		return a.renamed(written, ref, written.Columns)
	})
	query := written.Query
	if with, ok := query.(*plan.UnresolvedWith); ok {
		if slices.ContainsFunc(with.CTEs, func(inner plan.CTE) bool { return a.mentions(inner.Query, written.Name) }) {
			reject(with, "INVALID_RECURSIVE_CTE",
				"Only the part of `%s` that recurs can read it, not a WITH clause before that.", written.Name)
		}
		a = a.inlining(with)
		query = with.Child
	}
	union := recursiveUnion(written, query)
	loop.Anchor = a.relation(union.Inputs[0]).node
	columns := loop.Anchor.Output()
	loop.Attrs = plan.AsNullable(a.c.IDs.Attributes(plan.Schema(columns)))
	step := a.relation(union.Inputs[1]).node
	checkColumnCount(union, len(columns), len(step.Output()))
	for i, column := range step.Output() {
		if !columns[i].T.Equal(a.rules().Wider(columns[i].T, column.T)) {
			reject(union, "CANNOT_MERGE_INCOMPATIBLE_DATA_TYPE",
				"Column %d starts as %s, which cannot hold the %s of later rounds; cast it in the first part.",
				i+1, columns[i].T.SQL(), column.T.SQL())
		}
	}
	loop.Step = a.conformed(step, plan.Types(columns))
	checkRecursiveReferences(loop.Step, loop.ID, true)
	return a.renamed(written, loop, written.Columns)
}

// inlining defines CTEs that are resolved anew at each use, so that the loop holds all that it reads.
func (a analyzer) inlining(n *plan.UnresolvedWith) analyzer {
	list := a.newCTEList()
	for _, written := range n.CTEs {
		before := a
		resolve := func(placed) plan.Node { return before.commonTable(written, n.Recursive) }
		a = a.defining(list, written.Name, resolve)
	}
	return a
}

func recursiveUnion(written plan.CTE, query plan.Node) *plan.Union {
	if distinct, ok := query.(*plan.Distinct); ok {
		if _, ok := distinct.Child.(*plan.Union); ok {
			reject(query, "UNION_NOT_SUPPORTED_IN_RECURSIVE_CTE",
				"The parts of a recursive CTE are joined by UNION ALL, not UNION.")
		}
	}
	union, ok := query.(*plan.Union)
	if !ok || len(union.Inputs) != 2 {
		reject(written, "INVALID_RECURSIVE_CTE",
			"`%s` reads itself, so it must be a first part, UNION ALL, and a part that recurs.", written.Name)
	}
	return union
}

// checkRecursiveReferences refuses a reference where more rows in could mean fewer rows out.
func checkRecursiveReferences(n plan.Node, loop plan.ID, allowed bool) {
	children := make([]bool, len(n.Children()))
	for i := range children {
		children[i] = allowed
	}
	switch n := n.(type) {
	case *plan.UnionLoopRef:
		if n.ID == loop && !allowed {
			reject(n, "INVALID_RECURSIVE_REFERENCE.PLACE",
				"A recursive CTE cannot read itself under an aggregate, a window or a sort, "+
					"or on the optional side of a join.")
		}
	case *plan.Aggregate, *plan.Window, *plan.Sort:
		children[0] = false
	case *plan.Join:
		children[0] = allowed && n.Kind != plan.RightOuter && n.Kind != plan.FullOuter
		children[1] = allowed && (n.Kind == plan.Inner || n.Kind == plan.Cross || n.Kind == plan.RightOuter)
	}
	for i, child := range n.Children() {
		checkRecursiveReferences(child, loop, children[i])
	}
	for _, sub := range plan.Subqueries(n) {
		if tree.Has[*plan.UnionLoopRef](sub.Plan) {
			checkRecursiveReferences(sub.Plan, loop, allowed)
		}
	}
}

// unlimited marks the references to CTEs whose rows reach the top of n as they come.
func unlimited(n plan.Node) plan.Node {
	switch n := n.(type) {
	case *plan.CTERelationRef:
		marked := *n
		marked.Unlimited = true
		return &marked
	case *plan.Project, *plan.Filter, *plan.Join, *plan.Union, *plan.Offset, *plan.SubqueryAlias, *plan.Window:
		return tree.MapChildren(n, unlimited)
	default:
		return n
	}
}
