package plan

import (
	"slices"

	"matchbook/engine/internal/compile/plan/tree"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// Node is an operator of a logical or a physical plan.
type Node interface {
	Children() []Node
	WithChildren([]Node) Node
	// Exprs returns the operator's own expressions, and WithExprs takes as many in their place.
	Exprs() []Expr
	WithExprs([]Expr) Node
	// Output returns the operator's columns once it is resolved. The slice must not be changed.
	Output() []*Attribute
	Span() sqlerr.Span
	// Spell returns the operator's line in a plan's text, starting with its name.
	// It writes every expression and column in the given style.
	Spell(Style) string
}

// Producer is a node that defines columns other than by an Alias.
type Producer interface {
	Node
	Produced() []*Attribute
	WithProduced([]*Attribute) Node
}

// Leaf is embedded in nodes that have no children.
type Leaf struct{}

// Children returns none.
func (Leaf) Children() []Node { return nil }

// NoExprs is embedded in nodes that have no expressions.
type NoExprs struct{}

// Exprs returns none.
func (NoExprs) Exprs() []Expr { return nil }

// MapExprs applies f to each of n's own expressions.
func MapExprs(n Node, f func(Expr) Expr) Node {
	if exprs, changed := tree.Map(n.Exprs(), f); changed {
		return n.WithExprs(exprs)
	}
	return n
}

// RewriteExprs applies f to every part of n's own expressions, bottom up. The columns of a
// Project or an Aggregate keep their names and ids, even where f replaces a bare column.
func RewriteExprs(n Node, f func(Expr) Expr) Node {
	before := n.Exprs()
	exprs, changed := tree.Map(before, func(e Expr) Expr { return rewriteUp(e, f) })
	if !changed {
		return n
	}
	firstNamed := len(exprs)
	switch n := n.(type) {
	case *Project:
		firstNamed = 0
	case *Aggregate:
		firstNamed = len(n.Groups)
	}
	for i := firstNamed; i < len(exprs); i++ {
		if column, ok := before[i].(*Attribute); ok && !IsNamed(exprs[i]) {
			exprs[i] = &Alias{Origin: column.Origin, Child: exprs[i], Name: column.Name, ID: column.ID}
		}
	}
	return n.WithExprs(exprs)
}

// rewriteUp is tree.Up. Rules spend much of their time here, so it does not list the operands of the commonest parts.
func rewriteUp(e Expr, f func(Expr) Expr) Expr {
	switch part := e.(type) {
	case *Attribute, *Literal:
	case *Alias:
		if child := rewriteUp(part.Child, f); child != part.Child {
			e = part.WithChildren([]Expr{child})
		}
	case binary:
		left, right := part.operands()
		newLeft := rewriteUp(left, f)
		newRight := rewriteUp(right, f)
		if newLeft != left || newRight != right {
			e = e.WithChildren([]Expr{newLeft, newRight})
		}
	default:
		e = tree.MapChildren(e, func(operand Expr) Expr { return rewriteUp(operand, f) })
	}
	return f(e)
}

// IsNamed reports whether e can be a column of a Project: an Attribute or an Alias.
func IsNamed(e Expr) bool { return ToAttribute(e) != nil }

// ToAttribute returns the column that an Attribute or an Alias gives, and nil for anything else.
func ToAttribute(e Expr) *Attribute {
	switch e := e.(type) {
	case *Attribute:
		return e
	case *Alias:
		return e.Attribute()
	default:
		return nil
	}
}

// ToAttributes returns the columns that named expressions give.
func ToAttributes(named []Expr) []*Attribute {
	return slice.Map(named, ToAttribute)
}

// Unalias returns e without the Alias at its top, if it has one.
func Unalias(e Expr) Expr {
	if alias, ok := e.(*Alias); ok {
		return Unalias(alias.Child)
	}
	return e
}

// Types returns the type of each expression.
func Types[E Expr](exprs []E) []*types.Type {
	ts := make([]*types.Type, len(exprs))
	for i, e := range exprs {
		ts[i] = e.Type()
	}
	return ts
}

// Schema returns columns as fields.
func Schema(attrs []*Attribute) []types.Field {
	fields := make([]types.Field, len(attrs))
	for i, a := range attrs {
		fields[i] = types.Field{Name: a.Name, Type: a.T, Nullable: a.Null, Metadata: a.Metadata}
	}
	return fields
}

// IndexOf returns the position of the column with the given id, or -1.
func IndexOf(attrs []*Attribute, id ID) int {
	return slices.IndexFunc(attrs, func(a *Attribute) bool { return a.ID == id })
}

// Renumber returns n with a new id, from next, for every column, subquery and CTE that it
// defines, so that the copy can stand in one plan with the original.
func Renumber(n Node, next func() ID) Node {
	r := renumbering{ids: map[ID]ID{}, next: next}
	return r.node(n)
}

type renumbering struct {
	ids  map[ID]ID
	next func() ID
}

func (r renumbering) define(id ID) ID {
	if r.ids[id] == 0 {
		r.ids[id] = r.next()
	}
	return r.ids[id]
}

func (r renumbering) defineAll(attrs []*Attribute) []*Attribute {
	renumbered, _ := tree.Map(attrs, func(a *Attribute) *Attribute {
		return Edit(a, func(a *Attribute) { a.ID = r.define(a.ID) })
	})
	return renumbered
}

func (r renumbering) refer(id ID) ID {
	if renumbered, ok := r.ids[id]; ok {
		return renumbered
	}
	return id
}

func (r renumbering) node(n Node) Node {
	if loop, ok := n.(*UnionLoop); ok {
		n = Edit(loop, func(n *UnionLoop) { n.ID = r.define(n.ID) })
	}
	n = tree.MapChildren(n, r.node)
	if p, ok := n.(Producer); ok {
		n = p.WithProduced(r.defineAll(p.Produced()))
	}
	switch m := MapExprs(n, r.expr).(type) {
	case *CTERelationDef:
		return Edit(m, func(n *CTERelationDef) { n.ID = r.define(n.ID) })
	case *CTERelationRef:
		return Edit(m, func(n *CTERelationRef) { n.ID = r.refer(n.ID) })
	case *UnionLoopRef:
		return Edit(m, func(n *UnionLoopRef) { n.ID = r.refer(n.ID) })
	default:
		return m
	}
}

func (r renumbering) expr(e Expr) Expr {
	return tree.Up(e, func(e Expr) Expr {
		switch e := e.(type) {
		case *Attribute:
			return Edit(e, func(e *Attribute) { e.ID = r.refer(e.ID) })
		case *OuterRef:
			return Edit(e, func(e *OuterRef) { e.Attr = r.expr(e.Attr).(*Attribute) })
		case *Alias:
			return Edit(e, func(e *Alias) { e.ID = r.define(e.ID) })
		case *LambdaVar:
			return Edit(e, func(e *LambdaVar) { e.ID = r.define(e.ID) })
		case *Lambda:
			return Edit(e, func(e *Lambda) {
				e.Params, _ = tree.Map(e.Params, func(v *LambdaVar) *LambdaVar { return r.expr(v).(*LambdaVar) })
			})
		case *Subquery:
			return Edit(e, func(e *Subquery) {
				e.ID = r.define(e.ID)
				e.Params = r.defineAll(e.Params)
				e.Plan = r.node(e.Plan)
			})
		default:
			return e
		}
	})
}
