package plan

import (
	"slices"
	"strings"

	"matchbook/engine/internal/storage/source"
	"matchbook/engine/types"
)

// UnresolvedWrite is a statement that stores the rows of a query.
type UnresolvedWrite struct {
	Origin
	NoExprs
	unresolvedNode
	Statement string // as Spark's parser names it
	Name      string // of the destination, as it was written
	Into      Destination

	// The query's columns fill the destination's in order, or those listed in Columns, or those of the same names.
	Columns []string
	ByName  bool
	Child   Node
	// Replaces, if set, deletes the rows that the query's take the place of.
	Replaces *UnresolvedRowChange
}

func (n *UnresolvedWrite) Children() []Node      { return []Node{n.Child} }
func (n *UnresolvedWrite) WithExprs([]Expr) Node { return n }

func (n *UnresolvedWrite) WithChildren(c []Node) Node {
	return Edit(n, func(n *UnresolvedWrite) { n.Child = c[0] })
}

func (n *UnresolvedWrite) Spell(Style) string {
	if n.Columns == nil {
		return Line(n.Statement, n.Name)
	}
	return Line(n.Statement, n.Name, "["+strings.Join(n.Columns, ", ")+"]")
}

// Destination is a table, a folder or a file that a statement names. Neither method changes it.
type Destination interface {
	// Layout returns its columns, or nil if it takes those of the query.
	Layout() (*Layout, error)
	// Open returns where the rows of an analyzed query go, and the columns that they must have.
	// Without a Layout, they go as they are.
	Open(query Node) (Target, *Layout, error)
}

// Layout is the columns of a Destination.
type Layout struct {
	Name    string // for messages
	Columns []StoredColumn

	// Transactional is set for a table with a log, which converts values as Delta does, and may have the rest.
	Transactional bool
	Qualifier     []string
	Checks        []Check
	Evolved       bool // it has taken on the query's columns and fields, and may have more
}

// HasRules reports whether rows are checked, or any of their columns computed from the others.
func (l *Layout) HasRules() bool {
	return l.Checks != nil || slices.ContainsFunc(l.Columns, func(c StoredColumn) bool { return c.Generated != nil })
}

// Check is a condition that must be true of each row that is written.
type Check struct {
	Title     string // for the error, as in "A row breaks ..."
	Class     string // likewise
	Condition Expr   // unresolved
}

// BrokenConstraint is the usual Class of a Check.
const BrokenConstraint = "DELTA_VIOLATE_CONSTRAINT_WITH_VALUES"

// StoredColumn is a column that a write fills.
type StoredColumn struct {
	Name    string
	Type    *types.Type // may have CHAR and VARCHAR
	Default Expr        // unresolved; nil for NULL
	Fixed   *Literal    // the value that a PARTITION clause gives it, if any

	NotNull         bool
	Generated       Expr             // unresolved; nil unless it is computed from the other columns
	Identity        *source.Sequence // nil unless the table numbers it
	TakesOwnNumbers bool             // a statement may give values to the identity column
}

// Target is a resolved Destination.
type Target struct {
	Operation string // such as AppendData
	Name      string // qualified, or a path
	Format    string
	Sink      source.Sink

	IsMerge     bool
	Accumulates bool // the MERGE adds values of its source to those of its target
}

// Write is the top of a plan whose rows go into a transaction of its sink. Its input has the target's columns,
// or is edits.
type Write struct {
	Origin
	NoExprs
	Target
	Child Node
}

func (n *Write) Children() []Node           { return []Node{n.Child} }
func (n *Write) WithChildren(c []Node) Node { return Edit(n, func(n *Write) { n.Child = c[0] }) }
func (n *Write) WithExprs([]Expr) Node      { return n }
func (n *Write) Output() []*Attribute       { return n.Child.Output() }

func (n *Write) Spell(s Style) string {
	return Line(n.Operation, n.Name, n.Format, List(s, n.Output()))
}
