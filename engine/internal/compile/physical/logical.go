package physical

import (
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/types"
)

// Each Logical method returns a logical operator that gives the same rows of the same inputs,
// by which physical plans are estimated.

// Logical returns the whole table, with ids for just the columns that are read.
func (n *Scan) Logical() plan.Node {
	attrs := make([]*plan.Attribute, len(n.Table.Schema()))
	for i, field := range n.Table.Schema() {
		attrs[i] = &plan.Attribute{T: field.Type}
	}
	for i, field := range n.Fields {
		attrs[field.Column] = n.Attrs[i]
	}
	return &plan.Relation{Table: n.Table, Attrs: attrs}
}

// Logical returns the rows.
func (n *LocalTableScan) Logical() plan.Node { return n.LocalRelation }

// Logical returns the aggregate, or its input for the partial half.
func (n *HashAggregate) Logical() plan.Node {
	if n.Partial {
		return n.Child
	}
	return &n.Aggregate
}

// Logical returns the join.
func (n *Join) Logical() plan.Node { return &n.Join }

// Logical returns the limit.
func (n *TakeOrdered) Logical() plan.Node {
	return &plan.GlobalLimit{N: plan.Lit(int32(n.Limit), types.Int), Child: n.Child}
}

// Logical returns the operator.
func (n *Fused) Logical() plan.Node { return n.Node }
