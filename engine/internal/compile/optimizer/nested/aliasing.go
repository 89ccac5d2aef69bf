package nested

import (
	"slices"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/tree"
	"matchbook/engine/internal/compile/rule"
)

// NestedColumnAliasing acts below each projection and aggregate, on the operators that only pass columns on.
// Their inputs are then projections, below which it goes on.
var NestedColumnAliasing = rule.Down("NestedColumnAliasing",
	"Takes fields out of a struct before a join, a sort or a window, so that the rest of it is not carried through.",
	func(c *rule.Ctx, n plan.Node) plan.Node {
		switch n.(type) {
		case *plan.Project, *plan.Aggregate:
			if carries(n.Children()[0]) {
				return aliasBelow(c, n)
			}
		}
		return n
	})

// carries reports whether n is an operator that columns pass through, other than a filter on its own.
func carries(n plan.Node) bool {
	if filter, ok := n.(*plan.Filter); ok {
		return carries(filter.Child)
	}
	return passesColumnsOn(n)
}

// aliasing is the fields that an operator, and the carriers below it, take from their inputs' columns.
type aliasing struct {
	c       *rule.Ctx
	whole   plan.Set                  // columns that are not only used for fields
	fields  map[plan.ID][]*plan.Alias // by column
	aliases map[string]*plan.Alias    // by the key of what each stands for
	moved   plan.Set                  // columns in whose place an input gives the fields
}

func aliasBelow(c *rule.Ctx, top plan.Node) plan.Node {
	a := aliasing{c, plan.Set{}, map[plan.ID][]*plan.Alias{}, map[string]*plan.Alias{}, plan.Set{}}
	a.collect(top)
	if len(a.fields) == 0 {
		return top
	}
	return a.rewrite(top)
}

// rootOf returns the column of which e is a field, at any depth, or nil.
func rootOf(e plan.Expr) *plan.Attribute {
	field, ok := e.(*plan.GetField)
	if !ok {
		return nil
	}
	if column, ok := field.Child.(*plan.Attribute); ok {
		return column
	}
	return rootOf(field.Child)
}

func (a aliasing) collect(n plan.Node) {
	for _, e := range n.Exprs() {
		tree.Walk(e, a.collectExpr)
	}
	for _, child := range n.Children() {
		if carries(child) {
			a.collect(child)
		}
	}
}

// collectExpr reports whether e's operands are still to be looked at.
func (a aliasing) collectExpr(e plan.Expr) bool {
	if column, ok := e.(*plan.Attribute); ok {
		a.whole[column.ID] = true
	}
	column := rootOf(e)
	if column == nil {
		return true
	}
	if key := plan.Key(e); a.aliases[key] == nil {
		a.aliases[key] = &plan.Alias{Child: e, Name: "_extract_" + e.(*plan.GetField).Name}
		a.fields[column.ID] = append(a.fields[column.ID], a.aliases[key])
	}
	return false
}

func (a aliasing) rewrite(n plan.Node) plan.Node {
	n = tree.MapChildren(n, func(child plan.Node) plan.Node {
		if carries(child) {
			return a.rewrite(child)
		}
		return a.extract(child)
	})
	return plan.MapExprs(n, func(e plan.Expr) plan.Expr { return tree.Replace(e, a.reference) })
}

// extract returns an input with fields in the place of their columns.
func (a aliasing) extract(input plan.Node) plan.Node {
	isMoved := func(column *plan.Attribute) bool { return a.fields[column.ID] != nil && !a.whole[column.ID] }
	columns := input.Output()
	if !slices.ContainsFunc(columns, isMoved) {
		return input
	}

	list, below := plan.Exprs(columns), input
	computesMoved := func(e plan.Expr) bool { return plan.Unalias(e) != e && isMoved(plan.ToAttribute(e)) }
	if project, ok := input.(*plan.Project); ok && !slices.ContainsFunc(project.List, computesMoved) {
		list, below = project.List, project.Child
	}

	var extracted []plan.Expr
	for i, column := range columns {
		switch {
		case !isMoved(column):
			extracted = append(extracted, list[i])
		case !a.moved[column.ID]:
			a.moved[column.ID] = true
			extracted = append(extracted, a.define(column)...)
		}
	}
	return &plan.Project{List: extracted, Child: below}
}

// define returns the fields of a column under new ids.
func (a aliasing) define(column *plan.Attribute) (named []plan.Expr) {
	asInput := map[plan.ID]plan.Expr{column.ID: column} // above an outer join it is nullable
	for _, alias := range a.fields[column.ID] {
		alias.ID = a.c.IDs.Next()
		alias.Child = plan.Substitute(alias.Child, asInput)
		named = append(named, alias)
	}
	return named
}

// reference returns the column that now holds the field e, if there is one.
func (a aliasing) reference(e plan.Expr) (plan.Expr, bool) {
	column := rootOf(e)
	if column == nil || !a.moved[column.ID] {
		return e, false
	}
	field := a.aliases[plan.Key(e)].Attribute()
	if e.Nullable() {
		field = field.AsNullable()
	}
	return field, true
}
