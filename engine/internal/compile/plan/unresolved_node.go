package plan

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"matchbook/engine/internal/storage/source"
	"matchbook/engine/types"
)

type unresolvedNode struct{}

func (unresolvedNode) isUnresolved()        {}
func (unresolvedNode) Output() []*Attribute { return nil }

// UnresolvedRelation names a table, a view or a CTE; or, with a Path, it is FROM 'file'.
type UnresolvedRelation struct {
	Origin
	Leaf
	NoExprs
	unresolvedNode
	Name    []string
	Path    string
	Options map[string]string
	AsOf    *TimeTravel // or nil
	Files   *Files      // in the place of a Name or a Path, or nil

	IsStream bool
	// MayBeAlias is set for FROM STREAM name, which may also mean the table called stream, under that name.
	MayBeAlias bool

	// Opened, if set, is the rows, in some Format, that a command has already chosen.
	Opened source.Snapshot
	Format string
}

// TimeTravel is VERSION AS OF or TIMESTAMP AS OF. Its Value sees no column, and is computed during analysis.
type TimeTravel struct {
	Origin
	IsVersion bool
	Value     Expr
}

// Files is what spark.read loads. They are read as format.`path` is.
type Files struct {
	Format string
	Paths  []string      // at least one, but none for Kafka
	Schema []types.Field // nil to infer it
}

func (n *UnresolvedRelation) WithChildren([]Node) Node { return n }
func (n *UnresolvedRelation) WithExprs([]Expr) Node    { return n }

func (n *UnresolvedRelation) Spell(Style) string {
	if n.Files != nil {
		return Line("UnresolvedDataSource", n.Files.Format, "["+strings.Join(n.Files.Paths, ", ")+"]")
	}
	if n.Path != "" {
		return Line("UnresolvedRelation", "'"+n.Path+"'")
	}
	return "UnresolvedRelation [" + strings.Join(n.Name, ", ") + "], [], " + strconv.FormatBool(n.IsStream)
}

// UnresolvedInlineTable is VALUES. Names is empty if the columns were not named.
type UnresolvedInlineTable struct {
	Origin
	Leaf
	NoExprs
	unresolvedNode
	Names []string
	Rows  [][]Expr
}

func (n *UnresolvedInlineTable) WithChildren([]Node) Node { return n }
func (n *UnresolvedInlineTable) WithExprs([]Expr) Node    { return n }

func (n *UnresolvedInlineTable) Spell(Style) string {
	return fmt.Sprintf("UnresolvedInlineTable [%s], %d rows", strings.Join(n.Names, ", "), len(n.Rows))
}

// UnresolvedTableFunction is a call in FROM.
type UnresolvedTableFunction struct {
	Origin
	Leaf
	unresolvedNode
	Name []string
	Args []Expr

	IsStream bool
	Options  map[string]string // of a stream's WITH
}

func (n *UnresolvedTableFunction) WithChildren([]Node) Node { return n }
func (n *UnresolvedTableFunction) Exprs() []Expr            { return n.Args }

func (n *UnresolvedTableFunction) WithExprs(e []Expr) Node {
	return Edit(n, func(n *UnresolvedTableFunction) { n.Args = e })
}

func (n *UnresolvedTableFunction) Spell(s Style) string {
	return Line("UnresolvedTableValuedFunction", "["+strings.Join(n.Name, ", ")+"]", List(s, n.Args))
}

// UnresolvedJoin is a join that is NATURAL, has USING, or has LATERAL before its right side.
type UnresolvedJoin struct {
	Origin
	unresolvedNode
	Kind             JoinType
	Left, Right      Node
	Cond             Expr // may be nil
	Using            []string
	Natural, Lateral bool
}

func (n *UnresolvedJoin) Children() []Node { return []Node{n.Left, n.Right} }
func (n *UnresolvedJoin) Exprs() []Expr    { return optional(n.Cond) }

func (n *UnresolvedJoin) WithChildren(c []Node) Node {
	return Edit(n, func(n *UnresolvedJoin) { n.Left, n.Right = c[0], c[1] })
}

func (n *UnresolvedJoin) WithExprs(e []Expr) Node {
	return Edit(n, func(n *UnresolvedJoin) { n.Cond = first(e) })
}

func (n *UnresolvedJoin) Spell(s Style) string {
	switch {
	case n.Lateral:
		return Line("LateralJoin", string(n.Kind), s.Write(n.Cond))
	case n.Natural:
		return fmt.Sprintf("Join NaturalJoin(%s)", n.Kind)
	default:
		return fmt.Sprintf("Join UsingJoin(%s, [%s])", n.Kind, strings.Join(n.Using, ", "))
	}
}

// CTE is one definition of a WITH clause.
type CTE struct {
	Origin
	Name      string
	Columns   []string
	Query     Node
	MaxLevels int // from MAX RECURSION LEVEL; 0 if there is none
}

// UnresolvedWith is a query with a WITH clause. Its children are the CTEs' queries and then Child.
type UnresolvedWith struct {
	Origin
	NoExprs
	unresolvedNode
	CTEs      []CTE
	Recursive bool
	Child     Node
}

func (n *UnresolvedWith) Children() []Node      { return append(n.queries(), n.Child) }
func (n *UnresolvedWith) WithExprs([]Expr) Node { return n }

func (n *UnresolvedWith) WithChildren(c []Node) Node {
	return Edit(n, func(n *UnresolvedWith) { n.CTEs, n.Child = n.withQueries(c), c[len(c)-1] })
}

func (n *UnresolvedWith) Spell(Style) string {
	names := make([]string, len(n.CTEs))
	for i, cte := range n.CTEs {
		names[i] = cte.Name
	}
	return "CTE [" + strings.Join(names, ", ") + "]"
}

func (n *UnresolvedWith) queries() []Node {
	queries := make([]Node, len(n.CTEs))
	for i, cte := range n.CTEs {
		queries[i] = cte.Query
	}
	return queries
}

func (n *UnresolvedWith) withQueries(queries []Node) []CTE {
	ctes := slices.Clone(n.CTEs)
	for i := range ctes {
		ctes[i].Query = queries[i]
	}
	return ctes
}

// UnresolvedHaving is HAVING over an Aggregate, which has no Groups if there is no GROUP BY.
type UnresolvedHaving struct {
	Origin
	unresolvedNode
	Cond  Expr
	Child Node
}

func (n *UnresolvedHaving) Children() []Node     { return []Node{n.Child} }
func (n *UnresolvedHaving) Exprs() []Expr        { return []Expr{n.Cond} }
func (n *UnresolvedHaving) Spell(s Style) string { return Line("UnresolvedHaving", s.Write(n.Cond)) }

func (n *UnresolvedHaving) WithChildren(c []Node) Node {
	return Edit(n, func(n *UnresolvedHaving) { n.Child = c[0] })
}

func (n *UnresolvedHaving) WithExprs(e []Expr) Node {
	return Edit(n, func(n *UnresolvedHaving) { n.Cond = e[0] })
}

// UnresolvedQualify is QUALIFY over a Project, an Aggregate or an UnresolvedHaving.
type UnresolvedQualify struct {
	Origin
	unresolvedNode
	Cond  Expr
	Child Node
}

func (n *UnresolvedQualify) Children() []Node     { return []Node{n.Child} }
func (n *UnresolvedQualify) Exprs() []Expr        { return []Expr{n.Cond} }
func (n *UnresolvedQualify) Spell(s Style) string { return Line("UnresolvedQualify", s.Write(n.Cond)) }

func (n *UnresolvedQualify) WithChildren(c []Node) Node {
	return Edit(n, func(n *UnresolvedQualify) { n.Child = c[0] })
}

func (n *UnresolvedQualify) WithExprs(e []Expr) Node {
	return Edit(n, func(n *UnresolvedQualify) { n.Cond = e[0] })
}

// WithWindowDefinition is a WINDOW clause, above all that may use it. The parser has followed
// the definitions that only name another.
type WithWindowDefinition struct {
	Origin
	NoExprs
	unresolvedNode
	Windows map[string]*WindowSpec
	Child   Node
}

func (n *WithWindowDefinition) Children() []Node      { return []Node{n.Child} }
func (n *WithWindowDefinition) WithExprs([]Expr) Node { return n }

func (n *WithWindowDefinition) WithChildren(c []Node) Node {
	return Edit(n, func(n *WithWindowDefinition) { n.Child = c[0] })
}

func (n *WithWindowDefinition) Spell(Style) string {
	return "WithWindowDefinition [" + strings.Join(slices.Sorted(maps.Keys(n.Windows)), ", ") + "]"
}

// UnresolvedHint is one hint of a SELECT, above it.
type UnresolvedHint struct {
	Origin
	NoExprs
	unresolvedNode
	Name  string
	Args  []Expr
	Child Node
}

func (n *UnresolvedHint) Children() []Node      { return []Node{n.Child} }
func (n *UnresolvedHint) WithExprs([]Expr) Node { return n }
func (n *UnresolvedHint) Spell(s Style) string {
	return Line("UnresolvedHint", n.Name, List(s, n.Args))
}

func (n *UnresolvedHint) WithChildren(c []Node) Node {
	return Edit(n, func(n *UnresolvedHint) { n.Child = c[0] })
}

// LateralView is Hive's way to apply a generator.
type LateralView struct {
	Origin
	NoExprs
	unresolvedNode
	Generator *UnresolvedCall
	Outer     bool
	Alias     string
	Columns   []string
	Child     Node
}

func (n *LateralView) Children() []Node      { return []Node{n.Child} }
func (n *LateralView) WithExprs([]Expr) Node { return n }

func (n *LateralView) WithChildren(c []Node) Node {
	return Edit(n, func(n *LateralView) { n.Child = c[0] })
}

func (n *LateralView) Spell(s Style) string {
	columns := strings.Join(n.Columns, ", ")
	return fmt.Sprintf("Generate %s, %t, %s, [%s]", s.Write(n.Generator), n.Outer, n.Alias, columns)
}

// Pivot turns values of Keys into columns. With several Keys each value is a call of struct.
type Pivot struct {
	Origin
	NoExprs
	unresolvedNode
	Aggregates []Expr
	Keys       []Expr
	Values     []Expr // each may have an Alias
	Groups     []Expr // nil for the columns that it does not mention
	Child      Node
}

func (n *Pivot) Children() []Node           { return []Node{n.Child} }
func (n *Pivot) WithChildren(c []Node) Node { return Edit(n, func(n *Pivot) { n.Child = c[0] }) }
func (n *Pivot) WithExprs([]Expr) Node      { return n }

func (n *Pivot) Spell(s Style) string {
	return Line("Pivot", List(s, n.Keys), List(s, n.Values), List(s, n.Aggregates))
}

// UnpivotGroup is the columns that become one row of an Unpivot, and the label of that row, if given.
type UnpivotGroup struct {
	Columns []Expr
	Label   string
}

// Unpivot turns columns into rows.
type Unpivot struct {
	Origin
	NoExprs
	unresolvedNode
	Groups       []UnpivotGroup
	NameColumn   string
	ValueColumns []string
	IncludeNulls bool
	Child        Node
}

func (n *Unpivot) Children() []Node      { return []Node{n.Child} }
func (n *Unpivot) WithExprs([]Expr) Node { return n }

func (n *Unpivot) WithChildren(c []Node) Node {
	return Edit(n, func(n *Unpivot) { n.Child = c[0] })
}

func (n *Unpivot) Spell(Style) string {
	return fmt.Sprintf("Unpivot %s, [%s]", n.NameColumn, strings.Join(n.ValueColumns, ", "))
}

// PipeResult is what a pipe operator computes.
type PipeResult uint8

// SELECT, EXTEND and SET compute PipeColumns, which must not aggregate; AGGREGATE computes PipeAggregates.
const (
	PipeColumns PipeResult = iota + 1
	PipeAggregates
)

// PipeOperator ends the clauses of one SELECT: what is above it sees only its input's columns.
type PipeOperator struct {
	Origin
	NoExprs
	unresolvedNode
	Computes PipeResult // what Child, if it is the operator after a |>, must give
	Child    Node
}

func (n *PipeOperator) Children() []Node      { return []Node{n.Child} }
func (n *PipeOperator) WithExprs([]Expr) Node { return n }
func (n *PipeOperator) Spell(Style) string    { return "PipeOperator" }

func (n *PipeOperator) WithChildren(c []Node) Node {
	return Edit(n, func(n *PipeOperator) { n.Child = c[0] })
}

// LimitAll is LIMIT ALL, whose only effect is to lift the row limit of the recursive CTEs that it reads.
type LimitAll struct {
	Origin
	unresolvedNode
	NoExprs
	Child Node
}

func (n *LimitAll) Children() []Node      { return []Node{n.Child} }
func (n *LimitAll) WithExprs([]Expr) Node { return n }
func (n *LimitAll) Spell(Style) string    { return "LimitAll" }

func (n *LimitAll) WithChildren(c []Node) Node {
	return Edit(n, func(n *LimitAll) { n.Child = c[0] })
}

// StreamKeyword is the STREAM of SELECT STREAM, directly below the Project or Aggregate of that SELECT.
type StreamKeyword struct {
	Origin
	unresolvedNode
	// FirstColumn is set where Spark reads the word as a name, as in SELECT stream k. The list above then has
	// Spark's reading, and this is its first column if the word is the keyword after all.
	FirstColumn Expr
	Child       Node
}

func (n *StreamKeyword) Children() []Node     { return []Node{n.Child} }
func (n *StreamKeyword) Exprs() []Expr        { return optional(n.FirstColumn) }
func (n *StreamKeyword) Spell(s Style) string { return Line("StreamKeyword", s.Write(n.FirstColumn)) }
func (n *StreamKeyword) WithChildren(c []Node) Node {
	return Edit(n, func(n *StreamKeyword) { n.Child = c[0] })
}

func (n *StreamKeyword) WithExprs(e []Expr) Node {
	return Edit(n, func(n *StreamKeyword) { n.FirstColumn = first(e) })
}

// SelectList returns the expressions that name the columns of a parsed query, or nil if it has no SELECT.
func SelectList(n Node) []Expr {
	switch n := n.(type) {
	case *Project:
		return n.List
	case *Aggregate:
		return n.Outputs
	case *UnresolvedWith:
		return SelectList(n.Child)
	}
	if children := n.Children(); len(children) > 0 {
		return SelectList(children[0])
	}
	return nil
}
