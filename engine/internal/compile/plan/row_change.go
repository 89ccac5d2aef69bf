package plan

import (
	"slices"
	"strings"

	"matchbook/engine/internal/storage/source"
	"matchbook/engine/types"
)

// UnresolvedRowChange is UPDATE, DELETE or MERGE as a query: its rows are the edits that an UnresolvedWrite stores.
// Without a Source, every row of the table is unmatched.
type UnresolvedRowChange struct {
	Origin
	unresolvedNode
	Name  string // of the table, as it was written
	Alias string
	Table EditedTable

	Source  Node // or nil
	On      Expr
	Clauses []RowClause // of which a row takes the first that applies to it
	Evolves bool        // the table gains the columns that the clauses take from the source
}

// EditedTable is the target of an UnresolvedRowChange. Only the commit of the write changes it.
type EditedTable interface {
	// Layout returns its columns, once it has gained those of some fields that it lacks.
	Layout(gained []types.Field) (*Layout, error)
	// Rows returns them under that layout, as a Relation that has no Attrs yet.
	Rows() (*Relation, error)
}

// RowClause is a WHEN of MERGE, or all that UPDATE or DELETE does.
type RowClause struct {
	Origin
	Condition   Expr // nil for every row
	Edit        source.Edit
	AllColumns  bool    // SET * or INSERT *
	Except      []*Name // the columns that * leaves out
	Assignments []Assignment
}

// Assignment gives a value to a column, or to a field inside one.
type Assignment struct {
	Column *Name
	Value  Expr
}

func (n *UnresolvedRowChange) Children() []Node {
	if n.Source == nil {
		return nil
	}
	return []Node{n.Source}
}

func (n *UnresolvedRowChange) WithChildren(c []Node) Node {
	if len(c) == 0 {
		return n
	}
	return Edit(n, func(n *UnresolvedRowChange) { n.Source = c[0] })
}

func (n *UnresolvedRowChange) Exprs() (exprs []Expr) {
	for _, place := range n.places() {
		exprs = append(exprs, *place)
	}
	return exprs
}

func (n *UnresolvedRowChange) WithExprs(exprs []Expr) Node {
	return Edit(n, func(n *UnresolvedRowChange) {
		n.Clauses = slices.Clone(n.Clauses)
		for i := range n.Clauses {
			n.Clauses[i].Assignments = slices.Clone(n.Clauses[i].Assignments)
		}
		for i, place := range n.places() {
			*place = exprs[i]
		}
	})
}

// places returns where the node has its expressions.
func (n *UnresolvedRowChange) places() []*Expr {
	places := []*Expr{&n.On}
	for c := range n.Clauses {
		clause := &n.Clauses[c]
		places = append(places, &clause.Condition)
		for i := range clause.Assignments {
			places = append(places, &clause.Assignments[i].Value)
		}
	}
	return slices.DeleteFunc(places, func(place *Expr) bool { return *place == nil })
}

func (n *UnresolvedRowChange) Spell(s Style) string {
	details := []string{n.Name, s.Write(n.On)}
	for _, clause := range n.Clauses {
		details = append(details, clause.spell(s, n.Source != nil))
	}
	return Line("RowChange", details...)
}

func (c RowClause) spell(s Style, isOfMerge bool) string {
	action, rows := "update", "matched"
	switch c.Edit {
	case source.InsertRow:
		action, rows = "insert", "not matched"
	case source.DeleteRow:
		action = "delete"
	case source.UpdateUnmatchedRow:
		rows = "not matched by source"
	case source.DeleteUnmatchedRow:
		action, rows = "delete", "not matched by source"
	}

	var parts []string
	if isOfMerge {
		parts = append(parts, "when "+rows)
	}
	if c.Condition != nil {
		parts = append(parts, "if "+s.Write(c.Condition))
	}
	if c.AllColumns {
		parts = append(parts, "*")
	}
	for _, column := range c.Except {
		parts = append(parts, "except "+s.Write(column))
	}
	for _, a := range c.Assignments {
		parts = append(parts, s.Write(a.Column)+" = "+s.Write(a.Value))
	}
	return action + "(" + strings.Join(parts, ", ") + ")"
}
