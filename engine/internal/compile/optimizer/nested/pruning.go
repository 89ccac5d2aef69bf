package nested

import (
	"maps"
	"slices"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/rule"
	"matchbook/engine/types"
)

// SchemaPruning leaves every type as it is. A field that is not read is NULL, and nothing looks at it.
var SchemaPruning = rule.Rule{
	Name: "SchemaPruning",
	Doc:  "Has a table read only the fields of its structs that the query looks at, within arrays and maps too.",
	Apply: func(c *rule.Ctx, root plan.Node) plan.Node {
		if !readsStructs(root) {
			return root
		}
		a := analysis{c: c, uses: map[plan.ID]*use{}, readers: map[plan.ID][]*plan.CTERelationRef{}}
		a.query(root)
		return plan.UpWithSubqueries(root, a.prune)
	},
}

func readsStructs(root plan.Node) (reads bool) {
	plan.WalkWithSubqueries(root, func(n plan.Node) {
		if relation, ok := n.(*plan.Relation); ok && !reads {
			reads = slices.ContainsFunc(relation.Attrs, func(a *plan.Attribute) bool { return hasStruct(a.T) })
		}
	})
	return reads
}

func hasStruct(t *types.Type) bool {
	return t.Contains(func(t *types.Type) bool { return t.Kind == types.StructKind })
}

// analysis goes down a plan, and so meets all that reads a column before what computes it.
type analysis struct {
	c       *rule.Ctx
	uses    map[plan.ID]*use                   // of columns, and of the parameters of lambdas
	readers map[plan.ID][]*plan.CTERelationRef // by CTE
}

func (a analysis) of(id plan.ID) *use {
	if a.uses[id] == nil {
		a.uses[id] = new(use)
	}
	return a.uses[id]
}

func (a analysis) prune(n plan.Node) plan.Node {
	relation, ok := n.(*plan.Relation)
	if !ok {
		return n
	}
	pruned := map[int]*types.Type{}
	for i, column := range relation.Attrs {
		if used := a.uses[column.ID]; used != nil {
			if narrowed := used.narrow(column.T); narrowed != column.T {
				pruned[i] = narrowed
			}
		}
	}
	if maps.EqualFunc(pruned, relation.Pruned, (*types.Type).Equal) {
		return n
	}
	return plan.Edit(relation, func(r *plan.Relation) { r.Pruned = pruned })
}

// query analyzes a plan all of whose columns are wanted whole.
func (a analysis) query(n plan.Node) {
	a.wholes(plan.Exprs(n.Output()))
	a.node(n)
}

func (a analysis) node(n plan.Node) {
	a.c.Poll()
	children := n.Children()
	switch n := n.(type) {
	case *plan.Project:
		a.named(n.List)
	case *plan.Aggregate:
		a.wholes(n.Groups)
		a.named(n.Outputs)
	case *plan.Generate:
		rows := new(use)
		for i, column := range n.Attrs {
			rows.add(a.of(column.ID).within(i))
		}
		a.expr(n.Generator, rows)
	case *plan.Expand:
		for _, projection := range n.Projections {
			a.become(projection, n.Attrs)
		}
	case *plan.Union:
		first := n.Inputs[0].Output()
		for _, input := range n.Inputs[1:] {
			a.become(plan.Exprs(input.Output()), first)
		}
	case *plan.WithCTE:
		children = slices.Clone(children)
		slices.Reverse(children)
	case *plan.CTERelationRef:
		a.readers[n.ID] = append(a.readers[n.ID], n)
	case *plan.CTERelationDef:
		for _, reader := range a.readers[n.ID] {
			a.become(plan.Exprs(n.Output()), reader.Attrs)
		}
	default:
		a.wholes(n.Exprs())
		if !passesColumnsOn(n) {
			for _, child := range children {
				a.wholes(plan.Exprs(child.Output()))
			}
		}
	}
	for _, child := range children {
		a.node(child)
	}
}

// passesColumnsOn reports whether n gives the columns of its inputs, and looks at none but in its expressions.
func passesColumnsOn(n plan.Node) bool {
	switch n.(type) {
	case *plan.Filter, *plan.Join, *plan.Sort, *plan.GlobalLimit, *plan.LocalLimit, *plan.Offset, *plan.Sample,
		*plan.RepartitionByExpression, *plan.Window, *plan.WindowGroupLimit:
		return true
	default:
		return false
	}
}

func (a analysis) named(list []plan.Expr) { a.become(list, plan.ToAttributes(list)) }

// become uses each expression as the column in its position is used.
func (a analysis) become(exprs []plan.Expr, columns []*plan.Attribute) {
	for i, e := range exprs {
		a.expr(e, a.of(columns[i].ID))
	}
}
