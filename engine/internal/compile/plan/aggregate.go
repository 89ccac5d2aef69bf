package plan

import (
	"slices"
	"strconv"
	"strings"

	"matchbook/engine/internal/compile/plan/tree"
	"matchbook/engine/internal/data/slice"
)

// Aggregate gives one row a group. Its Outputs are built of Groups and AggCalls. The parser
// makes one for GROUP BY; the analyzer, also of a Project that has aggregates.
type Aggregate struct {
	Origin
	Groups  []Expr
	Outputs []Expr
	Child   Node
	// Early marks one that the optimizer has put below a join, to fold rows before they are joined.
	Early bool

	output outputCache
}

func (n *Aggregate) Children() []Node { return []Node{n.Child} }
func (n *Aggregate) Exprs() []Expr    { return slices.Concat(n.Groups, n.Outputs) }
func (n *Aggregate) Spell(s Style) string {
	return Line("Aggregate", List(s, n.Groups), List(s, n.Outputs))
}

func (n *Aggregate) Output() []*Attribute {
	return n.output.get(func() []*Attribute { return ToAttributes(n.Outputs) })
}

func (n *Aggregate) WithChildren(c []Node) Node {
	return Edit(n, func(n *Aggregate) { n.Child = c[0] })
}

func (n *Aggregate) WithExprs(e []Expr) Node {
	return Edit(n, func(n *Aggregate) { n.Groups, n.Outputs = take(&e, len(n.Groups)), e })
}

// Expand gives one row for each of Projections for every input row, as grouping sets need.
type Expand struct {
	Origin
	Projections [][]Expr
	Attrs       []*Attribute // may pass on columns of Child under their own ids
	ByRow       bool         // whether a row's copies should come together, as they do for UNPIVOT
	Child       Node
}

func (n *Expand) Children() []Node           { return []Node{n.Child} }
func (n *Expand) WithChildren(c []Node) Node { return Edit(n, func(n *Expand) { n.Child = c[0] }) }
func (n *Expand) Exprs() []Expr              { return slices.Concat(n.Projections...) }
func (n *Expand) Output() []*Attribute       { return n.Attrs }
func (n *Expand) Produced() []*Attribute     { return n.Attrs }

func (n *Expand) WithExprs(e []Expr) Node {
	return Edit(n, func(n *Expand) { n.Projections = slices.Collect(slices.Chunk(e, len(n.Attrs))) })
}

func (n *Expand) WithProduced(a []*Attribute) Node {
	return Edit(n, func(n *Expand) { n.Attrs = a })
}

func (n *Expand) Spell(s Style) string {
	rows := slice.Map(n.Projections, func(row []Expr) string { return List(s, row) })
	return Line("Expand", "["+strings.Join(rows, ", ")+"]", List(s, n.Attrs))
}

// Window adds columns to its input. Each of Calls is an Alias of a WindowCall, and all share a
// partitioning and an order.
type Window struct {
	Origin
	Calls []Expr
	Child Node

	output outputCache
}

func (n *Window) Children() []Node           { return []Node{n.Child} }
func (n *Window) WithChildren(c []Node) Node { return Edit(n, func(n *Window) { n.Child = c[0] }) }
func (n *Window) Exprs() []Expr              { return n.Calls }
func (n *Window) WithExprs(e []Expr) Node    { return Edit(n, func(n *Window) { n.Calls = e }) }

func (n *Window) Output() []*Attribute {
	return n.output.get(func() []*Attribute {
		return slices.Concat(n.Child.Output(), ToAttributes(n.Calls))
	})
}

func (n *Window) Spell(s Style) string {
	return Line("Window", List(s, n.Calls), List(s, n.Spec().Partition), List(s, n.Spec().Order))
}

// Spec returns the partitioning and order that the calls share.
func (n *Window) Spec() WindowSpec { return Unalias(n.Calls[0]).(*WindowCall).Spec }

// WindowGroupLimit may drop the rows of each partition that Rank, the name of a ranking
// function, places after Limit.
type WindowGroupLimit struct {
	Origin
	Partition []Expr
	Order     []*SortOrder
	Rank      string
	Limit     int
	Child     Node
}

func (n *WindowGroupLimit) Children() []Node     { return []Node{n.Child} }
func (n *WindowGroupLimit) Exprs() []Expr        { return slices.Concat(n.Partition, Exprs(n.Order)) }
func (n *WindowGroupLimit) Output() []*Attribute { return n.Child.Output() }

func (n *WindowGroupLimit) WithChildren(c []Node) Node {
	return Edit(n, func(n *WindowGroupLimit) { n.Child = c[0] })
}

func (n *WindowGroupLimit) WithExprs(e []Expr) Node {
	return Edit(n, func(n *WindowGroupLimit) { n.Partition, n.Order = take(&e, len(n.Partition)), As[*SortOrder](e) })
}

func (n *WindowGroupLimit) Spell(s Style) string {
	return Line("WindowGroupLimit", List(s, n.Partition), List(s, n.Order), n.Rank+"()", strconv.Itoa(n.Limit))
}

// AggregateCalls returns the different aggregates in exprs.
func AggregateCalls(exprs []Expr) []*AggCall {
	var calls []Expr
	for _, e := range exprs {
		tree.Walk(e, func(e Expr) bool {
			_, isCall := e.(*AggCall)
			if isCall {
				calls = append(calls, e)
			}
			return !isCall
		})
	}
	return As[*AggCall](Unique(calls))
}
