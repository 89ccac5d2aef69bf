// Package column decodes the columns of a Parquet file, flat and nested, straight into vectors.
package column

import (
	"fmt"
	"iter"
	"math"

	pq "github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// Node is a column or a part of one as Spark reads it: without the groups that only spell a list or a map.
type Node struct {
	Name string
	ID   int32 // that of the stored field, or below one
	Type *types.Type
	Kids []*Node // an element, a key and a value, or fields; a VARIANT has those of its group

	Leaf  *schema.Column // nil unless the node has values of its own
	Index int            // of the leaf among the file's

	levels
}

// levels says how the entries of any leaf below a node tell of that node.
type levels struct {
	lists   byte // how many are around it, which is the highest repetition level that starts a new item of it
	placed  byte // the definition level from which the innermost of those has an element
	present byte // the definition level from which it is not NULL
}

// optional returns the levels of a field that may be NULL.
func (l levels) optional() levels {
	l.present++
	return l
}

// element returns the levels of the elements of a list.
func (l levels) element() levels {
	return levels{lists: l.lists + 1, placed: l.present + 1, present: l.present + 1}
}

// Leaves yields the nodes that have values, in the file's order.
func (n *Node) Leaves() iter.Seq[*Node] {
	return func(yield func(*Node) bool) { n.yieldLeaves(yield) }
}

func (n *Node) yieldLeaves(yield func(*Node) bool) bool {
	if n.Leaf != nil {
		return yield(n)
	}
	for _, kid := range n.Kids {
		if !kid.yieldLeaves(yield) {
			return false
		}
	}
	return true
}

// Field returns the field of a STRUCT that a name stands for, or nil.
func (n *Node) Field(name string) *Node {
	at := types.FindByName(n.Kids, name, func(kid *Node) string { return kid.Name })
	if at < 0 {
		return nil
	}
	return n.Kids[at]
}

// fieldLike is Field that prefers the given position, which tells fields of the same name apart.
func (n *Node) fieldLike(name string, position int) *Node {
	if position < len(n.Kids) && n.Kids[position].Name == name {
		return n.Kids[position]
	}
	return n.Field(name)
}

// Schema finds the nodes of a file's columns.
type Schema struct {
	file   string
	stored *schema.Schema
	leaves map[schema.Node]int
}

// NewSchema takes the file's path for its messages.
func NewSchema(file string, stored *schema.Schema) *Schema {
	s := &Schema{file: file, stored: stored, leaves: make(map[schema.Node]int, stored.NumColumns())}
	for i := range stored.NumColumns() {
		s.leaves[stored.Column(i).SchemaNode()] = i
	}
	return s
}

// Column returns the node of a top-level column, or why Spark cannot read it.
func (s *Schema) Column(position int) (*Node, error) {
	return s.field(s.stored.Root().Field(position), levels{})
}

// field reads a field as its repetition says. One that is repeated outside a LIST is a list too.
func (s *Schema) field(stored schema.Node, around levels) (*Node, error) {
	switch stored.RepetitionType() {
	case pq.Repetitions.Optional:
		return s.node(stored, around.optional())
	case pq.Repetitions.Repeated:
		element, err := s.node(stored, around.element())
		if err != nil {
			return nil, err
		}
		return listOf(stored.Name(), element, around), nil
	default:
		return s.node(stored, around)
	}
}

func (s *Schema) node(stored schema.Node, at levels) (*Node, error) {
	if at.present >= math.MaxInt8 {
		return nil, sqlerr.NotImplemented("Parquet columns that are nested more than %d levels deep", math.MaxInt8-1)
	}
	group, isGroup := stored.(*schema.GroupNode)
	if !isGroup {
		return s.leaf(stored, at)
	}
	if group.NumFields() == 0 {
		return nil, malformed(group, "has no fields")
	}

	switch group.LogicalType().(type) {
	case schema.ListLogicalType:
		return s.list(group, at)
	case schema.MapLogicalType:
		return s.entries(group, at)
	}
	n, err := s.structure(group, at)
	if err != nil {
		return nil, err
	}
	if _, isVariant := group.LogicalType().(schema.VariantLogicalType); isVariant {
		n.Type = types.Variant
	}
	return n, nil
}

func (s *Schema) leaf(stored schema.Node, at levels) (*Node, error) {
	index := s.leaves[stored]
	leaf := s.stored.Column(index)
	t := leafType(leaf)
	if t == nil {
		return nil, sqlerr.New("PARQUET_TYPE_ILLEGAL",
			"The column `%s` of %s has the Parquet type %s, which Spark SQL lacks.",
			leaf.Path(), s.file, leaf.LogicalType()).
			WithHint("Declare a schema that leaves the column out.")
	}
	return &Node{Name: stored.Name(), Type: t, Leaf: leaf, Index: index, levels: at}, nil
}

func (s *Schema) structure(group *schema.GroupNode, at levels) (*Node, error) {
	n := &Node{Name: group.Name(), levels: at}
	for i := range group.NumFields() {
		kid, err := s.field(group.Field(i), at)
		if err != nil {
			return nil, err
		}
		kid.ID = group.Field(i).FieldID()
		n.Kids = append(n.Kids, kid)
	}
	n.Type = n.GroupType()
	return n, nil
}

// GroupType returns the STRUCT of a node's kids.
func (n *Node) GroupType() *types.Type {
	fields := make([]types.Field, len(n.Kids))
	for i, kid := range n.Kids {
		fields[i] = types.Field{Name: kid.Name, Type: kid.Type, Nullable: true}
	}
	return types.Struct(fields...)
}

func (s *Schema) list(group *schema.GroupNode, at levels) (*Node, error) {
	repeated := group.Field(0)
	if group.NumFields() != 1 || repeated.RepetitionType() != pq.Repetitions.Repeated {
		return nil, malformed(group, "is a LIST, but is not made of one repeated field")
	}

	var element *Node
	var err error
	if isElement(repeated, group.Name()) {
		element, err = s.node(repeated, at.element())
	} else {
		element, err = s.field(repeated.(*schema.GroupNode).Field(0), at.element())
	}
	if err != nil {
		return nil, err
	}
	return listOf(group.Name(), element, at), nil
}

// isElement reports whether the repeated field of a LIST is itself the element, as early writers had it.
// Today it is a group around the element.
func isElement(repeated schema.Node, listName string) bool {
	group, isGroup := repeated.(*schema.GroupNode)
	if !isGroup || group.NumFields() != 1 {
		return true
	}
	return group.Name() == "array" || group.Name() == listName+"_tuple" ||
		group.Field(0).RepetitionType() == pq.Repetitions.Repeated
}

func listOf(name string, element *Node, at levels) *Node {
	return &Node{Name: name, Type: types.Array(element.Type, true), Kids: []*Node{element}, levels: at}
}

// entries reads a MAP. One without values is the list of its keys.
func (s *Schema) entries(group *schema.GroupNode, at levels) (*Node, error) {
	repeated, isGroup := group.Field(0).(*schema.GroupNode)
	if group.NumFields() != 1 || !isGroup || repeated.RepetitionType() != pq.Repetitions.Repeated {
		return nil, malformed(group, "is a MAP, but is not made of one repeated group")
	}
	entry, err := s.structure(repeated, at.element())
	if err != nil {
		return nil, err
	}

	switch kids := entry.Kids; len(kids) {
	case 1:
		return listOf(group.Name(), kids[0], at), nil
	case 2:
		return &Node{Name: group.Name(), Type: types.Map(kids[0].Type, kids[1].Type, true), Kids: kids, levels: at}, nil
	default:
		return nil, malformed(group, "is a MAP, but its entries are not a key and a value")
	}
}

func malformed(group *schema.GroupNode, fault string) error {
	return fmt.Errorf("its group `%s` %s", group.Path(), fault)
}
