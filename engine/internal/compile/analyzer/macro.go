package analyzer

import (
	"matchbook/engine/internal/compile/plan"
)

// macro resolves the plan that a Macro chooses.
func (a analyzer) macro(n *plan.Macro, inputs []rel) rel {
	expanded, err := n.Expand(expansion{a, inputs})
	check(n, err)
	r := a.relation(expanded)
	r.grouping = nil // which is the macro's own affair
	if n.KeepsColumns {
		for i, column := range inputs[0].columns() {
			if successor := r.columns()[i].ID; successor != column.ID {
				a.frames.successors[column.ID] = successor
			}
		}
	}
	return r
}

type expansion struct {
	analyzer
	inputs []rel
}

func (x expansion) Input(i int) plan.Node { return &resolvedInput{rel: x.inputs[i]} }
func (x expansion) Same(a, b string) bool { return x.same(a, b) }
func (x expansion) Env() plan.Env         { return x.env }

func (x expansion) MaxColumns() (pivoted, transposed int) {
	return x.options.MaxPivotValues, x.options.MaxTransposeValues
}

func (x expansion) Key(name string) string {
	if x.env.CaseSensitive {
		return name
	}
	return foldCase(name)
}

func (x expansion) Resolve(e plan.Expr) (plan.Expr, error) {
	return attempt(func() plan.Expr { return x.over(x.inputs...).expr(e) })
}

func (x expansion) Rows(query plan.Node, limit int) ([]*plan.Attribute, [][]any, error) {
	resolved, err := attempt(func() plan.Node { return x.relation(query).node })
	if err != nil {
		return nil, nil, err
	}
	cleaned, err := cleanup.Run(x.c, resolved)
	if err != nil {
		return nil, nil, err
	}
	rows, err := x.options.FirstRows(cleaned, limit)
	return cleaned.Output(), rows, err
}

// resolvedInput stands for an input of a Macro in the plan that it chooses.
type resolvedInput struct {
	plan.Origin
	plan.Leaf
	plan.NoExprs
	rel rel
}

func (n *resolvedInput) WithChildren([]plan.Node) plan.Node { return n }
func (n *resolvedInput) WithExprs([]plan.Expr) plan.Node    { return n }
func (n *resolvedInput) Output() []*plan.Attribute          { return n.rel.columns() }
func (n *resolvedInput) Spell(s plan.Style) string          { return n.rel.node.Spell(s) }
