// Package column decodes the columns of an ORC stripe into vectors.
package column

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"

	"matchbook/engine/internal/run/codec"
	"matchbook/engine/internal/storage/format"
	"matchbook/engine/internal/storage/format/orc/meta"
	"matchbook/engine/types"
)

// Node is a column of a file, or a part of a nested one, which ORC numbers as a column too.
type Node struct {
	Stored  meta.Type
	ID      int
	Name    string // if it is a field
	FieldID int32  // Iceberg's; 0 if it has none
	Kids    []*Node

	// Type is what Spark reads it as. It is nil if there is no such type, with the reason in Unsupported.
	Type        *types.Type
	Unsupported error
}

const maxDepth = 500

var errSchema = errors.New("its schema is malformed")

// NewSchema returns the node of a whole row.
func NewSchema(columns []meta.Type) (*Node, error) {
	b := schemaBuilder{columns: columns}
	root, err := b.node(0)
	if err == nil && root.Stored.Kind != meta.Struct {
		return nil, errors.New("its rows are single values, not columns")
	}
	return root, err
}

type schemaBuilder struct {
	columns []meta.Type
	next    int
}

func (b *schemaBuilder) node(depth int) (*Node, error) {
	if b.next == len(b.columns) || depth > maxDepth {
		return nil, errSchema
	}
	n := &Node{Stored: b.columns[b.next], ID: b.next}
	b.next++
	if len(n.Stored.Subtypes) != countOfKids(n.Stored) {
		return nil, errSchema
	}
	if id, err := strconv.ParseInt(n.Stored.Attributes[meta.IcebergID], 10, 32); err == nil {
		n.FieldID = int32(id)
	}

	for i, id := range n.Stored.Subtypes {
		if id != int64(b.next) {
			return nil, errSchema
		}
		kid, err := b.node(depth + 1)
		if err != nil {
			return nil, err
		}
		if n.Stored.Kind == meta.Struct {
			kid.Name = n.Stored.FieldNames[i]
		}
		n.Kids = append(n.Kids, kid)
		n.Unsupported = cmp.Or(n.Unsupported, kid.Unsupported)
	}
	if n.Unsupported == nil {
		n.Type, n.Unsupported = n.sqlType()
	}
	return n, nil
}

func countOfKids(t meta.Type) int {
	switch t.Kind {
	case meta.List:
		return 1
	case meta.Map:
		return 2
	case meta.Struct:
		return len(t.FieldNames)
	case meta.Union:
		return len(t.Subtypes)
	default:
		return 0
	}
}

var plainTypes = map[meta.Kind]*types.Type{
	meta.Boolean: types.Boolean, meta.Byte: types.Byte, meta.Short: types.Short, meta.Int: types.Int,
	meta.Long: types.Long, meta.Float: types.Float, meta.Double: types.Double, meta.Binary: types.Binary,
	meta.String: types.String, meta.Varchar: types.String, meta.Char: types.String,
	meta.Date: types.Date, meta.Timestamp: types.Timestamp, meta.Instant: types.Timestamp,
}

func (n *Node) sqlType() (*types.Type, error) {
	switch kind := n.Stored.Kind; {
	case plainTypes[kind] != nil:
		return codec.MarkedType(plainTypes[kind], n.Stored.Attributes[codec.SparkTypeKey]), nil
	case kind == meta.Decimal:
		return decimalType(n.Stored)
	case kind == meta.List:
		return types.Array(n.Kids[0].Type, true), nil
	case kind == meta.Map:
		return types.Map(n.Kids[0].Type, n.Kids[1].Type, true), nil
	case kind == meta.Struct:
		return types.Struct(n.Fields()...), nil
	case kind == meta.Union:
		return nil, errors.New("a union, which Spark cannot read either")
	default:
		return nil, fmt.Errorf("ORC's type %d, which Spark does not know either", kind)
	}
}

func decimalType(stored meta.Type) (*types.Type, error) {
	const undeclaredScale = 10
	switch {
	case stored.Precision == 0:
		return types.Decimal(types.MaxPrecision, undeclaredScale), nil
	case stored.Precision > types.MaxPrecision || stored.Scale > stored.Precision:
		return nil, fmt.Errorf("DECIMAL(%d,%d), which is no type", stored.Precision, stored.Scale)
	default:
		return types.Decimal(int(stored.Precision), int(stored.Scale)), nil
	}
}

// Fields returns those of a STRUCT.
func (n *Node) Fields() []types.Field {
	fields := make([]types.Field, len(n.Kids))
	for i, kid := range n.Kids {
		fields[i] = types.Field{Name: kid.Name, Type: kid.Type, Nullable: true}
	}
	return fields
}

// Column is a node, and the type that it is wanted as.
type Column struct {
	*Node
	Wanted *types.Type
	// Parts follow the children of Wanted, if the node is nested alike. A field that the file lacks is nil.
	Parts []*Column
}

// As finds the parts of t in a node, at every depth, by their names or as a mapping says.
func (n *Node) As(t *types.Type, mapping format.StoredField) *Column {
	c := &Column{Node: n, Wanted: t}
	switch {
	case n.Stored.Kind == meta.Struct && t.Kind == types.StructKind:
		find := format.StoredFinder(n.Kids, func(kid *Node) (string, int32) { return kid.Name, kid.FieldID })
		c.Parts = make([]*Column, len(t.Fields))
		for i, field := range t.Fields {
			stored := mapping.Part(i)
			stored.Name = cmp.Or(stored.Name, field.Name)
			if at := find(stored); at >= 0 {
				c.Parts[i] = n.Kids[at].As(field.Type, stored)
			}
		}
	case c.isNestedAlike():
		for i, part := range t.Children() {
			c.Parts = append(c.Parts, n.Kids[i].As(part, mapping.Part(i)))
		}
	}
	return c
}

func (c *Column) isNestedAlike() bool {
	stored, wanted := c.Stored.Kind, c.Wanted.Kind
	return stored == meta.Struct && wanted == types.StructKind ||
		stored == meta.List && wanted == types.ArrayKind ||
		stored == meta.Map && wanted == types.MapKind
}

// Pruned returns c without the fields that a type, which is Wanted with fewer of them, lacks. For nil it returns c.
func (c *Column) Pruned(t *types.Type) *Column {
	if c == nil || t == nil || len(c.Parts) == 0 {
		return c
	}
	pruned := &Column{Node: c.Node, Wanted: c.Wanted, Parts: make([]*Column, len(c.Parts))}
	if t.Kind != types.StructKind {
		for i, part := range t.Children() {
			pruned.Parts[i] = c.Parts[i].Pruned(part)
		}
		return pruned
	}
	kept := t.Fields
	for i, field := range c.Wanted.Fields {
		if len(kept) > 0 && kept[0].Name == field.Name {
			pruned.Parts[i] = c.Parts[i].Pruned(kept[0].Type)
			kept = kept[1:]
		}
	}
	return pruned
}

// Nodes appends those whose streams reading c takes.
func (c *Column) Nodes(nodes []*Node) []*Node {
	nodes = append(nodes, c.Node)
	for _, part := range c.Parts {
		if part != nil {
			nodes = part.Nodes(nodes)
		}
	}
	return nodes
}
