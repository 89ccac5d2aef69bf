package physical

import (
	"fmt"
	"slices"
	"strings"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/types"
)

// Scan reads some of a table's columns.
type Scan struct {
	plan.Origin
	plan.Leaf
	plan.NoExprs
	Name, Format string // Format is empty for cached rows
	Table        source.Snapshot
	Attrs        []*plan.Attribute
	Fields       []source.Field // what is read of each of Attrs
	// Partitioning is the columns whose values name the table's folders, whether or not they are read.
	Partitioning []*plan.Attribute
	// PartitionFilters follow from the Filter above, and read only those columns.
	PartitionFilters []plan.Expr
	// PushedToCatalog are those of them by which a catalog may search for partitions.
	PushedToCatalog []PushedFilter
	// Pushed are the other terms of that Filter by which the table may skip rows.
	Pushed []PushedFilter
}

func (n *Scan) WithChildren([]plan.Node) plan.Node { return n }
func (n *Scan) WithExprs([]plan.Expr) plan.Node    { return n }
func (n *Scan) Output() []*plan.Attribute          { return n.Attrs }

func (n *Scan) Spell(s plan.Style) string {
	if n.Format == "" {
		return plan.Line("InMemoryTableScan", plan.List(s, n.Attrs), n.Name)
	}
	pushed := slice.Map(n.Pushed, func(f PushedFilter) string { return f.spell(s) })
	read := plan.Schema(n.Attrs)
	for i, field := range n.Fields {
		if field.Pruned != nil {
			read[i].Type = field.Pruned
		}
	}
	filters := "PushedFilters: [" + strings.Join(pushed, ", ") + "]"
	if len(n.Partitioning) > 0 {
		filters = "PartitionFilters: " + plan.List(s, n.PartitionFilters) + ", " + filters
	}
	return fmt.Sprintf("FileScan %s %s[%s] %s, ReadSchema: %s",
		n.Format, n.Name, plan.Joined(s, n.Attrs, ","), filters, types.Struct(read...))
}

// scan plans a table, with the Project and Filter directly above it if there are any.
func (p planner) scan(n plan.Node) plan.Node {
	var above []plan.Node
	var terms []plan.Expr
	selected := plan.Exprs(n.Output())
	if project, ok := n.(*plan.Project); ok {
		above = append(above, n)
		selected = project.List
		n = project.Child
	}
	if filter, ok := n.(*plan.Filter); ok {
		above = append(above, n)
		terms = plan.Conjuncts(filter.Cond)
		n = filter.Child
	}

	var scan *Scan
	var pruned map[int]*types.Type
	switch n := n.(type) {
	case *plan.Relation:
		scan = &Scan{Origin: n.Origin, Name: n.Title(), Format: n.Format, Table: n.Table}
		pruned = n.Pruned
	case *plan.InMemoryRelation:
		scan = &Scan{Origin: n.Origin, Name: n.Name, Table: n.Table}
	default:
		return nil
	}
	used := plan.SetOf(plan.References(slices.Concat(selected, terms)...))
	for i, column := range n.Output() {
		if used[column.ID] {
			scan.Attrs = append(scan.Attrs, column)
			scan.Fields = append(scan.Fields, source.Field{Column: i, Pruned: pruned[i]})
		}
	}
	if files, ok := scan.Table.(source.FileSnapshot); ok {
		scan.Partitioning = slice.Pick(n.Output(), files.PartitionColumns())
	}
	scan.PartitionFilters, terms = partitionFilters(terms, plan.SetOf(scan.Partitioning))
	scan.PushedToCatalog = pushable(scan.PartitionFilters, n.Output())
	scan.Pushed = pushable(terms, n.Output())

	n = scan
	for _, operator := range slices.Backward(above) {
		n = plan.MapSubqueries(operator.WithChildren([]plan.Node{n}), p.plan)
	}
	return n
}
