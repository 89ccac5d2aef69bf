package plan

import (
	"slices"
)

// Union is UNION ALL. Its columns take the names and ids of the first input's.
type Union struct {
	Origin
	NoExprs
	Inputs []Node

	output outputCache
}

func (n *Union) Children() []Node           { return n.Inputs }
func (n *Union) WithChildren(c []Node) Node { return Edit(n, func(n *Union) { n.Inputs = c }) }
func (n *Union) WithExprs([]Expr) Node      { return n }
func (n *Union) Spell(Style) string         { return "Union false, false" }

func (n *Union) Output() []*Attribute {
	return n.output.get(func() []*Attribute { return UnionOutput(n.Inputs) })
}

// UnionOutput returns the first input's columns, each nullable if it is so in any input.
func UnionOutput(inputs []Node) []*Attribute {
	attrs := slices.Clone(inputs[0].Output())
	for _, input := range inputs[1:] {
		for i, a := range input.Output() {
			if a.Null {
				attrs[i] = attrs[i].AsNullable()
			}
		}
	}
	return attrs
}

// Intersect is INTERSECT, or INTERSECT ALL.
type Intersect struct {
	Origin
	NoExprs
	Left, Right Node
	All         bool

	output outputCache
}

func (n *Intersect) Children() []Node      { return []Node{n.Left, n.Right} }
func (n *Intersect) WithExprs([]Expr) Node { return n }
func (n *Intersect) Spell(Style) string    { return "Intersect " + allText(n.All) }

func (n *Intersect) Output() []*Attribute {
	return n.output.get(func() []*Attribute { return n.Left.Output() })
}

func (n *Intersect) WithChildren(c []Node) Node {
	return Edit(n, func(n *Intersect) { n.Left, n.Right = c[0], c[1] })
}

// Except is EXCEPT, or EXCEPT ALL.
type Except struct {
	Origin
	NoExprs
	Left, Right Node
	All         bool

	output outputCache
}

func (n *Except) Children() []Node      { return []Node{n.Left, n.Right} }
func (n *Except) WithExprs([]Expr) Node { return n }
func (n *Except) Spell(Style) string    { return "Except " + allText(n.All) }

func (n *Except) Output() []*Attribute {
	return n.output.get(func() []*Attribute { return n.Left.Output() })
}

func (n *Except) WithChildren(c []Node) Node {
	return Edit(n, func(n *Except) { n.Left, n.Right = c[0], c[1] })
}

func allText(all bool) string {
	if all {
		return "All true"
	}
	return "false"
}
