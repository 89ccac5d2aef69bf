package plan

import (
	"fmt"
	"slices"

	"matchbook/engine/internal/compile/plan/tree"
)

// JoinType is which rows a join gives.
type JoinType string

// The join types, spelled as in Spark's plans.
const (
	Inner      JoinType = "Inner"
	Cross      JoinType = "Cross"
	LeftOuter  JoinType = "LeftOuter"
	RightOuter JoinType = "RightOuter"
	FullOuter  JoinType = "FullOuter"
	LeftSemi   JoinType = "LeftSemi"
	LeftAnti   JoinType = "LeftAnti"
	// LeftSingle is LeftOuter that raises an error if a left row has two matches.
	LeftSingle JoinType = "LeftSingle"
	// Existence gives each left row once, with a column that says whether it has a match.
	Existence JoinType = "ExistenceJoin"
)

// Output returns the columns of such a join. Only Existence has a mark.
func (t JoinType) Output(left, right, mark []*Attribute) []*Attribute {
	switch t {
	case LeftSemi, LeftAnti:
		return left
	case Existence:
		return slices.Concat(left, mark)
	case LeftOuter, LeftSingle:
		right = AsNullable(right)
	case RightOuter:
		left = AsNullable(left)
	case FullOuter:
		left, right = AsNullable(left), AsNullable(right)
	}
	return slices.Concat(left, right)
}

// AsNullable returns columns as they are seen on the optional side of an outer join.
func AsNullable(attrs []*Attribute) []*Attribute {
	nullable, _ := tree.Map(attrs, (*Attribute).AsNullable)
	return nullable
}

// Strategy is a way to join that a hint asks for. Empty is none.
type Strategy string

// The strategies, spelled as in Spark's plans.
const (
	Broadcast   Strategy = "broadcast"
	Merge       Strategy = "merge"
	ShuffleHash Strategy = "shuffle_hash"
	NestedLoop  Strategy = "shuffle_replicate_nl"
)

// Join pairs the rows of two relations.
type Join struct {
	Origin
	Kind                JoinType
	Left, Right         Node
	Cond                Expr         // nil pairs every row with every row
	Mark                []*Attribute // the one column that an Existence join adds
	LeftHint, RightHint Strategy

	output outputCache
}

func (n *Join) Children() []Node                 { return []Node{n.Left, n.Right} }
func (n *Join) Exprs() []Expr                    { return optional(n.Cond) }
func (n *Join) WithExprs(e []Expr) Node          { return Edit(n, func(n *Join) { n.Cond = first(e) }) }
func (n *Join) Produced() []*Attribute           { return n.Mark }
func (n *Join) WithProduced(a []*Attribute) Node { return Edit(n, func(n *Join) { n.Mark = a }) }

func (n *Join) WithChildren(c []Node) Node {
	return Edit(n, func(n *Join) { n.Left, n.Right = c[0], c[1] })
}

func (n *Join) Output() []*Attribute {
	return n.output.get(func() []*Attribute { return n.Kind.Output(n.Left.Output(), n.Right.Output(), n.Mark) })
}

func (n *Join) Spell(s Style) string {
	kind := string(n.Kind)
	if n.Kind == Existence {
		kind += "(" + s.Write(n.Mark[0]) + ")"
	}
	return Line("Join", kind, s.Write(n.Cond), n.LeftHint.text("leftHint"), n.RightHint.text("rightHint"))
}

func (s Strategy) text(side string) string {
	if s == "" {
		return ""
	}
	return fmt.Sprintf("%s=(strategy=%s)", side, s)
}

// LateralJoin pairs each row of Left with the rows that Right gives for it.
type LateralJoin struct {
	Origin
	Kind  JoinType // Inner, Cross or LeftOuter
	Left  Node
	Right *Subquery
	Cond  Expr // may be nil

	output outputCache
}

func (n *LateralJoin) Children() []Node { return []Node{n.Left} }
func (n *LateralJoin) Exprs() []Expr    { return append([]Expr{n.Right}, optional(n.Cond)...) }

func (n *LateralJoin) WithChildren(c []Node) Node {
	return Edit(n, func(n *LateralJoin) { n.Left = c[0] })
}

func (n *LateralJoin) WithExprs(e []Expr) Node {
	return Edit(n, func(n *LateralJoin) { n.Right, n.Cond = e[0].(*Subquery), first(e[1:]) })
}

func (n *LateralJoin) Output() []*Attribute {
	return n.output.get(func() []*Attribute {
		return n.Kind.Output(n.Left.Output(), n.Right.Plan.Output(), nil)
	})
}

func (n *LateralJoin) Spell(s Style) string {
	return Line("LateralJoin", s.Write(n.Right), string(n.Kind), s.Write(n.Cond))
}
