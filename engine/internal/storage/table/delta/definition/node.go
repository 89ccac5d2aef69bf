package definition

import (
	"encoding/json"
	"iter"
	"maps"
	"slices"

	"matchbook/engine/internal/compile/plan/statement"
	"matchbook/engine/internal/storage/table"
	"matchbook/engine/types"
)

// The keys of a field's metadata.
const (
	commentKey       = "comment"
	defaultKey       = "CURRENT_DEFAULT"
	boundsKey        = "__CHAR_VARCHAR_TYPE_STRING"
	collationsKey    = "__COLLATIONS"
	generatedKey     = "delta.generationExpression"
	invariantKey     = "delta.invariants"
	typeChangesKey   = "delta.typeChanges"
	fieldIDKey       = "delta.columnMapping.id"
	physicalNameKey  = "delta.columnMapping.physicalName"
	startKey         = "delta.identity.start"
	stepKey          = "delta.identity.step"
	explicitKey      = "delta.identity.allowExplicitInsert"
	highWaterMarkKey = "delta.identity.highWaterMark"
)

// node is a schema, a field of a STRUCT, an ARRAY's element, or a MAP's key or value.
// The last three are named as ALTER TABLE names them.
type node struct {
	name     string
	kind     types.Kind
	leaf     *types.Type // unless it has parts
	parts    []*node
	nullable bool

	metadata    map[string]json.RawMessage // of a field; nil for the others
	userDefined json.RawMessage            // a type of Spark's, whose parts are those that it is stored as
}

func newField(f types.Field) *node {
	n := newNode(f.Name, f.Type, f.Nullable)
	n.metadata = map[string]json.RawMessage{}
	n.setText(commentKey, f.Comment)
	return n
}

func newNode(name string, t *types.Type, nullable bool) *node {
	n := &node{name: name, kind: t.Kind, nullable: nullable}
	switch t.Kind {
	case types.ArrayKind:
		n.parts = []*node{newNode("element", t.Elem, t.ElemNull)}
	case types.MapKind:
		n.parts = []*node{newNode("key", t.Key, false), newNode("value", t.Elem, t.ElemNull)}
	case types.StructKind:
		for _, f := range t.Fields {
			n.parts = append(n.parts, newField(f))
		}
	default:
		n.leaf = t
	}
	return n
}

func (n *node) isField() bool { return n.metadata != nil }

func (n *node) dataType() *types.Type {
	switch n.kind {
	case types.ArrayKind:
		return types.Array(n.parts[0].dataType(), n.parts[0].nullable)
	case types.MapKind:
		return types.Map(n.parts[0].dataType(), n.parts[1].dataType(), n.parts[1].nullable)
	case types.StructKind:
		fields := make([]types.Field, len(n.parts))
		for i, p := range n.parts {
			fields[i] = types.Field{Name: p.name, Type: p.dataType(), Nullable: p.nullable, Comment: p.text(commentKey)}
		}
		return types.Struct(fields...)
	}
	return n.leaf
}

func (n *node) clone() *node {
	c := *n
	c.metadata = maps.Clone(n.metadata)
	c.parts = make([]*node, len(n.parts))
	for i, p := range n.parts {
		c.parts[i] = p.clone()
	}
	return &c
}

func nameOf(n *node) string { return n.name }

// part returns the named part, or nil.
func (n *node) part(name string) *node {
	if at := types.FindByName(n.parts, name, nameOf); at >= 0 {
		return n.parts[at]
	}
	return nil
}

// along returns the nodes that a path of positions goes through.
func (n *node) along(positions []int) []*node {
	path := make([]*node, len(positions))
	for i, at := range positions {
		n = n.parts[at]
		path[i] = n
	}
	return path
}

// locate returns the positions of a path through STRUCTs, or nil.
func (n *node) locate(path []string, nameOf func(*node) string) []int {
	var positions []int
	for _, name := range path {
		at := types.FindByName(n.parts, name, nameOf)
		if at < 0 || n.kind != types.StructKind {
			return nil
		}
		positions = append(positions, at)
		n = n.parts[at]
	}
	return positions
}

// all yields every node below n, parents first, each with the path that ends in it.
func (n *node) all() iter.Seq2[*node, []*node] {
	return func(yield func(*node, []*node) bool) { n.visit(nil, yield) }
}

func (n *node) visit(above []*node, yield func(*node, []*node) bool) bool {
	for _, p := range n.parts {
		path := append(slices.Clip(above), p)
		if !yield(p, path) || !p.visit(path, yield) {
			return false
		}
	}
	return true
}

// contains reports whether match holds for a node below n.
func (n *node) contains(match func(*node) bool) bool {
	for p := range n.all() {
		if match(p) {
			return true
		}
	}
	return false
}

func names(path []*node) []string {
	names := make([]string, len(path))
	for i, n := range path {
		names[i] = n.name
	}
	return names
}

// get reads an entry of a field's metadata.
func get[T any](n *node, key string) (value T, ok bool) {
	raw, ok := n.metadata[key]
	if !ok {
		return value, false
	}
	err := json.Unmarshal(raw, &value)
	return value, err == nil
}

func (n *node) has(key string) bool { return n.metadata[key] != nil }

func (n *node) text(key string) string {
	text, _ := get[string](n, key)
	return text
}

func (n *node) set(key string, value any) { n.metadata[key] = encode(value) }

// setText removes the entry if the text is empty.
func (n *node) setText(key, text string) {
	if text == "" {
		delete(n.metadata, key)
		return
	}
	n.set(key, text)
}

func (n *node) identity() *table.Identity {
	start, ok := get[int64](n, startKey)
	if !ok {
		return nil
	}
	step, _ := get[int64](n, stepKey)
	byDefault, _ := get[bool](n, explicitKey)
	identity := &table.Identity{Identity: statement.Identity{Start: start, Step: step, ByDefault: byDefault}}
	if mark, ok := get[int64](n, highWaterMarkKey); ok {
		identity.HighWaterMark = &mark
	}
	return identity
}
