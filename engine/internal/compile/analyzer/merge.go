package analyzer

import (
	"slices"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/tree"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// matching is the rows that a clause of MERGE is for.
type matching uint8

const (
	matched matching = iota
	notMatched
	notMatchedBySource
)

func matchingOf(clause plan.RowClause) matching {
	switch clause.Edit {
	case source.InsertRow:
		return notMatched
	case source.UpdateUnmatchedRow, source.DeleteUnmatchedRow:
		return notMatchedBySource
	default:
		return matched
	}
}

func hasClause(n *plan.UnresolvedRowChange, m matching) bool {
	return slices.ContainsFunc(n.Clauses, func(c plan.RowClause) bool { return matchingOf(c) == m })
}

// joined is the target and the source of a MERGE, side by side.
type joined struct {
	join     *plan.Join
	target   editedTable
	source   []*plan.Attribute
	isPaired *plan.Attribute // NULL in a row that the source has no part in; nil if there are none
}

func (a analyzer) merge(n *plan.UnresolvedRowChange, input rel) plan.Node {
	j := a.mergeJoin(n, a.editedTable(n, input.columns()), input.node)
	clauses := make([]resolvedClause, len(n.Clauses))
	conditions := make([]plan.Expr, len(n.Clauses))
	for i, written := range n.Clauses {
		inClause(written, func() {
			s := a.scopeOf(matchingOf(written), j)
			conditions[i] = plan.Lit(true, types.Boolean)
			if written.Condition != nil {
				conditions[i] = s.rowCondition(written.Condition, "WHEN", randomInMerge)
			}
			clauses[i] = resolvedClause{edit: written.Edit, values: s.newValues(n, written, j.target, j.source)}
		})
	}
	if j.join.Kind == plan.Inner {
		j.join.Left = narrowedTarget(j.join.Left, conditions)
	}

	number := a.c.IDs.Alias(a.applyingClause(n, j, conditions), "_clause")
	list := append(plan.Exprs(j.join.Output()), number)
	if j.join.Kind == plan.LeftAnti {
		address := a.c.IDs.Alias(plan.Lit(nil, types.Long), string(source.RowAddress))
		list = append(list, address)
		j.target.address = address.Attribute()
	}
	var rows plan.Node = &plan.Project{Origin: n.Origin, List: list, Child: j.join}
	if j.join.Kind != plan.Inner {
		rows = &plan.Filter{Origin: n.Origin, Cond: &plan.IsNull{Child: number.Attribute(), Negated: true}, Child: rows}
	}
	return a.edits(n, j.target, rows, number.Attribute(), clauses)
}

const randomInMerge = "DELTA_NON_DETERMINISTIC_FUNCTION_NOT_SUPPORTED"

// inClause gives a name that a part of MERGE cannot resolve the class that Delta gives it.
func inClause(at placed, resolve func()) {
	_, err := attempt(func() bool {
		resolve()
		return true
	})
	check(at, sqlerr.Reclassify(err, "UNRESOLVED_COLUMN", "DELTA_MERGE_UNRESOLVED_EXPRESSION"))
}

// mergeJoin keeps the rows without a match only on the sides that a clause is for.
func (a analyzer) mergeJoin(n *plan.UnresolvedRowChange, target editedTable, rows plan.Node) joined {
	join := &plan.Join{Origin: n.Origin, Kind: plan.Inner, Left: target.node, Right: rows}
	inClause(n, func() {
		join.Cond = a.overTarget(target, rows.Output()).rowCondition(n.On, "ON", randomInMerge)
	})
	keepsSource, keepsTarget := hasClause(n, notMatched), hasClause(n, notMatchedBySource)
	switch first := n.Clauses[0]; {
	case len(n.Clauses) == 1 && first.Edit == source.DeleteRow && first.Condition == nil:
		join.Kind = plan.LeftSemi // or keys that repeat on both sides would multiply
		return joined{join: join, target: target}
	case keepsSource && keepsTarget:
		join.Kind = plan.FullOuter
	case keepsTarget:
		join.Kind = plan.LeftOuter
	case keepsSource && hasClause(n, matched):
		join.Kind = plan.RightOuter
	case keepsSource:
		join.Kind = plan.LeftAnti
		join.Left, join.Right = rows, target.node
		return joined{join: join, target: target, source: rows.Output()}
	}

	if keepsTarget {
		mark := a.c.IDs.Alias(plan.Lit(true, types.Boolean), "_in_source")
		join.Right = &plan.Project{Origin: originOf(rows), List: append(plan.Exprs(rows.Output()), mark), Child: rows}
	}
	right := join.Output()[len(target.node.Output()):]
	j := joined{join: join, target: target.seenThrough(join), source: right[:len(rows.Output())]}
	if keepsTarget {
		j.isPaired = right[len(j.source)]
	}
	return j
}

func (a analyzer) scopeOf(m matching, j joined) scope {
	switch m {
	case notMatched:
		return a.overColumns(j.source)
	case notMatchedBySource:
		return a.overTarget(j.target, nil)
	default:
		return a.overTarget(j.target, j.source)
	}
}

// applyingClause returns the number of a row's clause. A pair to which none applies has zero, and still goes to the
// sink, which checks that no row of the target is in two pairs. Any other row without a clause has NULL.
func (a analyzer) applyingClause(n *plan.UnresolvedRowChange, j joined, conditions []plan.Expr) plan.Expr {
	s := a.over()
	among := func(m matching, otherwise any) plan.Expr {
		var branches []plan.Expr
		for i, clause := range n.Clauses {
			if matchingOf(clause) == m {
				branches = append(branches, conditions[i], clauseNumber(i))
			}
		}
		if branches == nil {
			return plan.Lit(otherwise, types.Int)
		}
		return s.builtin(n, "when", append(branches, plan.Lit(otherwise, types.Int))...)
	}
	if j.join.Kind == plan.LeftAnti {
		return among(notMatched, nil)
	}

	number := among(matched, int32(0))
	if j.isPaired != nil {
		number = s.builtin(n, "when", &plan.IsNull{Child: j.isPaired}, among(notMatchedBySource, nil), number)
	}
	if hasClause(n, notMatched) {
		number = s.builtin(n, "when", &plan.IsNull{Child: j.target.address}, among(notMatched, nil), number)
	}
	return number
}

// narrowedTarget drops the rows to which no clause could apply, whatever they match, so that files may be skipped.
func narrowedTarget(target plan.Node, conditions []plan.Expr) plan.Node {
	columns := plan.SetOf(target.Output())
	var either plan.Expr
	for _, condition := range conditions {
		own := slice.Keep(plan.Conjuncts(condition), func(term plan.Expr) bool {
			return columns.Covers(term) && !canFailOnSomeRows(term) && !tree.Has[*plan.Subquery](term)
		})
		if len(own) == 0 {
			return target
		}
		if either == nil {
			either = plan.AllOf(own...)
		} else {
			either = &plan.Or{Left: either, Right: plan.AllOf(own...)}
		}
	}
	if plan.Equal(either, plan.Lit(true, types.Boolean)) {
		return target
	}
	return &plan.Filter{Origin: originOf(either), Cond: either, Child: target}
}

// canFailOnSomeRows passes over the parts that are constant, such as the cast in day > '2025-01-01'.
func canFailOnSomeRows(e plan.Expr) bool {
	return plan.CanFail(tree.Up(e, func(part plan.Expr) plan.Expr {
		if _, isLiteral := part.(*plan.Literal); !isLiteral && plan.Foldable(part) {
			return plan.Lit(nil, part.Type())
		}
		return part
	}))
}

// takenFromSource returns the parts of the source's columns that the clauses store under their own names.
func (a analyzer) takenFromSource(
	n *plan.UnresolvedRowChange, layout *plan.Layout, columns []*plan.Attribute,
) (taken []types.Field) {
	all := plan.Schema(columns)
	var paths [][]string
	for _, clause := range n.Clauses {
		if clause.AllColumns && len(clause.Except) == 0 {
			return all
		}
		for _, column := range all {
			if clause.AllColumns && !a.leavesOut(clause, column.Name) {
				paths = append(paths, []string{column.Name})
			}
		}
		for _, assignment := range clause.Assignments {
			if matchingOf(clause) != notMatchedBySource {
				paths = append(paths, a.pathInTarget(n, layout, assignment.Column))
			}
		}
	}
	return a.fieldsOnPaths(all, paths)
}

// fieldsOnPaths returns fields with only the parts that some paths lead to.
func (a analyzer) fieldsOnPaths(fields []types.Field, paths [][]string) (kept []types.Field) {
	for _, field := range fields {
		own := slice.Keep(paths, func(path []string) bool { return a.same(path[0], field.Name) })
		rests := slice.Map(own, func(path []string) []string { return path[1:] })
		if slices.ContainsFunc(rests, func(rest []string) bool { return len(rest) == 0 }) {
			kept = append(kept, field)
		} else if parts := a.fieldsOnPaths(field.Type.Fields, rests); parts != nil {
			field.Type = types.Struct(parts...)
			kept = append(kept, field)
		}
	}
	return kept
}
