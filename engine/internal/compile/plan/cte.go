package plan

import (
	"fmt"
	"slices"
)

// WithCTE is a query and the CTERelationDefs that it refers to. Each may refer to those before it.
type WithCTE struct {
	Origin
	NoExprs
	Defs  []Node
	Child Node
}

func (n *WithCTE) Children() []Node      { return append(slices.Clone(n.Defs), n.Child) }
func (n *WithCTE) WithExprs([]Expr) Node { return n }
func (n *WithCTE) Output() []*Attribute  { return n.Child.Output() }
func (n *WithCTE) Spell(Style) string    { return "WithCTE" }

func (n *WithCTE) WithChildren(c []Node) Node {
	return Edit(n, func(n *WithCTE) { n.Defs, n.Child = c[:len(c)-1:len(c)-1], c[len(c)-1] })
}

// CTERelationDef is the query of a common table expression.
type CTERelationDef struct {
	Origin
	NoExprs
	ID    ID
	Child Node
}

func (n *CTERelationDef) Children() []Node      { return []Node{n.Child} }
func (n *CTERelationDef) WithExprs([]Expr) Node { return n }
func (n *CTERelationDef) Output() []*Attribute  { return n.Child.Output() }
func (n *CTERelationDef) Spell(Style) string    { return fmt.Sprintf("CTERelationDef %d, false", n.ID) }

func (n *CTERelationDef) WithChildren(c []Node) Node {
	return Edit(n, func(n *CTERelationDef) { n.Child = c[0] })
}

// CTERelationRef reads a CTERelationDef. Attrs are new columns, one for each of the definition's.
type CTERelationRef struct {
	Origin
	Leaf
	NoExprs
	ID        ID
	Attrs     []*Attribute
	Unlimited bool // read under LIMIT ALL
}

func (n *CTERelationRef) WithChildren([]Node) Node { return n }
func (n *CTERelationRef) WithExprs([]Expr) Node    { return n }
func (n *CTERelationRef) Output() []*Attribute     { return n.Attrs }
func (n *CTERelationRef) Produced() []*Attribute   { return n.Attrs }

func (n *CTERelationRef) WithProduced(a []*Attribute) Node {
	return Edit(n, func(n *CTERelationRef) { n.Attrs = a })
}

func (n *CTERelationRef) Spell(s Style) string {
	return fmt.Sprintf("CTERelationRef %d, true, %s, false, false", n.ID, List(s, n.Attrs))
}

// UnionLoop is a recursive query: Anchor's rows, then Step's over the rows of the round
// before, until a round gives none.
type UnionLoop struct {
	Origin
	NoExprs
	ID                 ID
	Anchor, Step       Node
	Attrs              []*Attribute
	MaxLevels, MaxRows int // negative for no limit
}

func (n *UnionLoop) Children() []Node       { return []Node{n.Anchor, n.Step} }
func (n *UnionLoop) WithExprs([]Expr) Node  { return n }
func (n *UnionLoop) Output() []*Attribute   { return n.Attrs }
func (n *UnionLoop) Produced() []*Attribute { return n.Attrs }
func (n *UnionLoop) Spell(Style) string     { return fmt.Sprintf("UnionLoop %d", n.ID) }

func (n *UnionLoop) WithChildren(c []Node) Node {
	return Edit(n, func(n *UnionLoop) { n.Anchor, n.Step = c[0], c[1] })
}

func (n *UnionLoop) WithProduced(a []*Attribute) Node {
	return Edit(n, func(n *UnionLoop) { n.Attrs = a })
}

// UnionLoopRef reads the previous round of a UnionLoop. Attrs are new columns, one for each of the loop's.
type UnionLoopRef struct {
	Origin
	Leaf
	NoExprs
	ID    ID
	Attrs []*Attribute
}

func (n *UnionLoopRef) WithChildren([]Node) Node { return n }
func (n *UnionLoopRef) WithExprs([]Expr) Node    { return n }
func (n *UnionLoopRef) Output() []*Attribute     { return n.Attrs }
func (n *UnionLoopRef) Produced() []*Attribute   { return n.Attrs }

func (n *UnionLoopRef) WithProduced(a []*Attribute) Node {
	return Edit(n, func(n *UnionLoopRef) { n.Attrs = a })
}

func (n *UnionLoopRef) Spell(s Style) string {
	return fmt.Sprintf("UnionLoopRef %d, %s, false", n.ID, List(s, n.Attrs))
}
