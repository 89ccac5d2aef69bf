package plan

import (
	"fmt"
	"maps"
	"slices"

	"matchbook/engine/internal/storage/source"
	"matchbook/engine/types"
)

// Relation reads a table or files. Attrs are all of its columns, in the order of its schema.
type Relation struct {
	Origin
	Leaf
	NoExprs
	Name   string // qualified; empty for files read by their path
	Format string
	Table  source.Snapshot
	Attrs  []*Attribute
	Pruned map[int]*types.Type // by position, what is read of the columns that are not needed whole
}

func (n *Relation) WithChildren([]Node) Node { return n }
func (n *Relation) WithExprs([]Expr) Node    { return n }
func (n *Relation) Output() []*Attribute     { return n.Attrs }
func (n *Relation) Produced() []*Attribute   { return n.Attrs }

func (n *Relation) WithProduced(a []*Attribute) Node {
	return Edit(n, func(n *Relation) { n.Attrs = a })
}

// With returns the relation with one more column, about its files, and that column.
func (n *Relation) With(hidden source.FileColumn, ids *IDs) (Node, *Attribute) {
	table := source.WithFileColumn(n.Table, hidden)
	column := ids.Attribute(string(hidden), table.Schema()[len(n.Attrs)].Type, false)
	return Edit(n, func(n *Relation) { n.Table, n.Attrs = table, append(slices.Clip(n.Attrs), column) }), column
}

// Title returns the table's name, or else the path of its files.
func (n *Relation) Title() string {
	if files, ok := n.Table.(source.FileSnapshot); ok && n.Name == "" {
		return files.Name()
	}
	return n.Name
}

func (n *Relation) Spell(s Style) string {
	line := fmt.Sprintf("Relation %s[%s] %s", n.Title(), Joined(s, n.Attrs, ","), n.Format)
	for _, i := range slices.Sorted(maps.Keys(n.Pruned)) {
		line += fmt.Sprintf(", %s: %s", n.Attrs[i].Name, n.Pruned[i])
	}
	return line
}

// InMemoryRelation reads the pinned rows of a cached plan.
type InMemoryRelation struct {
	Origin
	Leaf
	NoExprs
	Name   string
	Table  source.Snapshot
	Attrs  []*Attribute
	Cached Node // what computed the rows, for display; may be nil
}

func (n *InMemoryRelation) WithChildren([]Node) Node { return n }
func (n *InMemoryRelation) WithExprs([]Expr) Node    { return n }
func (n *InMemoryRelation) Output() []*Attribute     { return n.Attrs }
func (n *InMemoryRelation) Produced() []*Attribute   { return n.Attrs }

func (n *InMemoryRelation) WithProduced(a []*Attribute) Node {
	return Edit(n, func(n *InMemoryRelation) { n.Attrs = a })
}

func (n *InMemoryRelation) Spell(s Style) string {
	return fmt.Sprintf("InMemoryRelation %s, %s", List(s, n.Attrs), n.Name)
}

// LocalRelation is rows known at planning time, boxed as in package vec.
type LocalRelation struct {
	Origin
	Leaf
	NoExprs
	Attrs []*Attribute
	Rows  [][]any
}

func (n *LocalRelation) WithChildren([]Node) Node { return n }
func (n *LocalRelation) WithExprs([]Expr) Node    { return n }
func (n *LocalRelation) Output() []*Attribute     { return n.Attrs }
func (n *LocalRelation) Produced() []*Attribute   { return n.Attrs }

func (n *LocalRelation) WithProduced(a []*Attribute) Node {
	return Edit(n, func(n *LocalRelation) { n.Attrs = a })
}

func (n *LocalRelation) Spell(s Style) string {
	if len(n.Rows) == 0 {
		return Line("LocalRelation", "<empty>", List(s, n.Attrs))
	}
	return Line("LocalRelation", List(s, n.Attrs))
}

// OneRowRelation is the input of a SELECT without FROM.
type OneRowRelation struct {
	Origin
	Leaf
	NoExprs
}

func (n *OneRowRelation) WithChildren([]Node) Node { return n }
func (n *OneRowRelation) WithExprs([]Expr) Node    { return n }
func (n *OneRowRelation) Output() []*Attribute     { return nil }
func (n *OneRowRelation) Spell(Style) string       { return "OneRowRelation" }

// Range counts from Start up or down to, but not including, End.
type Range struct {
	Origin
	Leaf
	NoExprs
	Start, End, Step int64
	Attrs            []*Attribute // the one column
}

func (n *Range) WithChildren([]Node) Node { return n }
func (n *Range) WithExprs([]Expr) Node    { return n }
func (n *Range) Output() []*Attribute     { return n.Attrs }
func (n *Range) Produced() []*Attribute   { return n.Attrs }

func (n *Range) WithProduced(a []*Attribute) Node {
	return Edit(n, func(n *Range) { n.Attrs = a })
}

func (n *Range) Spell(Style) string {
	return fmt.Sprintf("Range (%d, %d, step=%d)", n.Start, n.End, n.Step)
}

// Rows returns how many numbers there are.
func (n *Range) Rows() uint64 {
	switch {
	case n.Step > 0 && n.End > n.Start:
		return (uint64(n.End-n.Start)-1)/uint64(n.Step) + 1
	case n.Step < 0 && n.End < n.Start:
		return (uint64(n.Start-n.End)-1)/uint64(-n.Step) + 1
	default:
		return 0
	}
}
