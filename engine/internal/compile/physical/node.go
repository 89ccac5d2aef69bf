package physical

import (
	"fmt"
	"strings"

	"matchbook/engine/internal/compile/plan"
)

// Operators that run just as their logical namesakes say, such as Project, Filter, Sort and
// Window, appear in physical plans as they are. The nodes here are the others.

// LocalTableScan reads rows that are part of the plan.
type LocalTableScan struct{ *plan.LocalRelation }

func (n *LocalTableScan) WithChildren([]plan.Node) plan.Node { return n }
func (n *LocalTableScan) WithExprs([]plan.Expr) plan.Node    { return n }

func (n *LocalTableScan) Spell(s plan.Style) string {
	return strings.Replace(n.LocalRelation.Spell(s), "LocalRelation", "LocalTableScan", 1)
}

// HashAggregate is one half of an aggregation. The partial half is each worker's own table of
// groups, and the final half merges those tables. What passes between them is not columns, so
// the partial half shows its input's.
type HashAggregate struct {
	plan.Aggregate
	Partial bool
}

func (n *HashAggregate) WithChildren(c []plan.Node) plan.Node {
	return &HashAggregate{*n.Aggregate.WithChildren(c).(*plan.Aggregate), n.Partial}
}

func (n *HashAggregate) Exprs() []plan.Expr {
	if n.Partial {
		return nil
	}
	return n.Aggregate.Exprs()
}

func (n *HashAggregate) WithExprs(e []plan.Expr) plan.Node {
	if n.Partial {
		return n
	}
	return &HashAggregate{Aggregate: *n.Aggregate.WithExprs(e).(*plan.Aggregate)}
}

func (n *HashAggregate) Output() []*plan.Attribute {
	if n.Partial {
		return n.Child.Output()
	}
	return n.Aggregate.Output()
}

func (n *HashAggregate) Spell(s plan.Style) string {
	var functions []string
	for _, call := range plan.AggregateCalls(n.Outputs) {
		function := s.Write(call)
		if n.Partial {
			function = "partial_" + function
		}
		functions = append(functions, function)
	}
	return fmt.Sprintf("HashAggregate(keys=%s, functions=[%s])", plan.List(s, n.Groups), strings.Join(functions, ", "))
}

// Distribution is how an Exchange hands rows over.
type Distribution uint8

// The distributions.
const (
	// SinglePartition passes rows, in their order, to one consumer.
	SinglePartition Distribution = iota
	// HashPartitioned divides them by the hash of the keys, and each part goes to one worker.
	HashPartitioned
	// Broadcast gathers them in one table that every worker reads.
	Broadcast
)

// Exchange is where workers hand rows over to one another.
type Exchange struct {
	plan.Origin
	plan.NoExprs
	Distribution Distribution
	Keys         []plan.Expr
	Child        plan.Node
}

func (n *Exchange) Children() []plan.Node           { return []plan.Node{n.Child} }
func (n *Exchange) WithExprs([]plan.Expr) plan.Node { return n }
func (n *Exchange) Output() []*plan.Attribute       { return n.Child.Output() }

func (n *Exchange) WithChildren(c []plan.Node) plan.Node {
	return &Exchange{Origin: n.Origin, Distribution: n.Distribution, Keys: n.Keys, Child: c[0]}
}

func (n *Exchange) Spell(s plan.Style) string {
	switch {
	case n.Distribution == SinglePartition:
		return "Exchange SinglePartition"
	case n.Distribution == HashPartitioned:
		return "Exchange hashpartitioning(" + plan.Joined(s, n.Keys, ", ") + ")"
	case len(n.Keys) == 0:
		return "BroadcastExchange IdentityBroadcastMode"
	default:
		return "BroadcastExchange HashedRelationBroadcastMode(" + plan.Joined(s, n.Keys, ", ") + ")"
	}
}

// TakeOrdered keeps the first rows of an order without sorting the rest.
type TakeOrdered struct {
	plan.Sort
	Limit int
}

func (n *TakeOrdered) WithChildren(c []plan.Node) plan.Node {
	return &TakeOrdered{*n.Sort.WithChildren(c).(*plan.Sort), n.Limit}
}

func (n *TakeOrdered) WithExprs(e []plan.Expr) plan.Node {
	return &TakeOrdered{*n.Sort.WithExprs(e).(*plan.Sort), n.Limit}
}

func (n *TakeOrdered) Spell(s plan.Style) string {
	order, output := plan.Joined(s, n.Order, ","), plan.Joined(s, n.Output(), ",")
	return fmt.Sprintf("TakeOrderedAndProject(limit=%d, orderBy=[%s], output=[%s])", n.Limit, order, output)
}

// Fused marks an operator as part of a numbered pipeline, through which a batch passes in one go.
type Fused struct {
	plan.Node
	Pipeline int
}

func (n *Fused) WithChildren(c []plan.Node) plan.Node {
	return &Fused{n.Node.WithChildren(c), n.Pipeline}
}
func (n *Fused) WithExprs(e []plan.Expr) plan.Node { return &Fused{n.Node.WithExprs(e), n.Pipeline} }

func (n *Fused) Spell(s plan.Style) string {
	return s.Mark(plan.PipelinePart, fmt.Sprintf("*(%d) ", n.Pipeline)) + n.Node.Spell(s)
}

// Operator returns n without the mark of its pipeline.
func Operator(n plan.Node) plan.Node {
	if fused, ok := n.(*Fused); ok {
		return fused.Node
	}
	return n
}
