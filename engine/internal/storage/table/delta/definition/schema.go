package definition

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"strings"

	"matchbook/engine/internal/compile/parser/syntax"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// jsonType is a nested type in a schemaString. Any other type is a string.
type jsonType struct {
	Type              string          `json:"type"`
	Fields            []jsonField     `json:"fields,omitzero"`
	ElementType       json.RawMessage `json:"elementType,omitempty"`
	ContainsNull      *bool           `json:"containsNull,omitempty"`
	KeyType           json.RawMessage `json:"keyType,omitempty"`
	ValueType         json.RawMessage `json:"valueType,omitempty"`
	ValueContainsNull *bool           `json:"valueContainsNull,omitempty"`
	SQLType           json.RawMessage `json:"sqlType,omitempty"`
}

type jsonField struct {
	Name     string                     `json:"name"`
	Type     json.RawMessage            `json:"type"`
	Nullable *bool                      `json:"nullable"`
	Metadata map[string]json.RawMessage `json:"metadata"`
}

var primitives = map[string]*types.Type{
	"void": types.Null, "boolean": types.Boolean, "byte": types.Byte, "short": types.Short, "integer": types.Int,
	"long": types.Long, "float": types.Float, "double": types.Double, "string": types.String, "binary": types.Binary,
	"date": types.Date, "timestamp": types.Timestamp, "timestamp_ntz": types.TimestampNTZ, "variant": types.Variant,
}

// maxDepth bounds the nesting of a schema, which is read once for each level.
const maxDepth = 200

// ParseSparkSchema returns the fields of a struct in Spark's JSON, which other catalogs keep too.
func ParseSparkSchema(text string) ([]types.Field, error) {
	schema, err := parseSchema(text)
	if err != nil {
		return nil, err
	}
	return schema.dataType().Fields, nil
}

// ParseSparkType returns any type in Spark's JSON, with the metadata of its fields.
func ParseSparkType(text string) (*types.Type, error) {
	n, err := parseNode("", json.RawMessage(text), nil, 0)
	if err != nil {
		return nil, err
	}
	t := n.dataType()
	return t, n.attachMetadata(t)
}

// attachMetadata completes t, which dataType has just made of n.
func (n *node) attachMetadata(t *types.Type) error {
	if n.userDefined != nil {
		return sqlerr.NotImplemented("user-defined types")
	}
	for i, child := range t.Children() {
		part := n.parts[i]
		delete(part.metadata, collationsKey)
		if len(part.metadata) > 0 {
			metadata, _ := json.Marshal(part.metadata) // which was just read
			t.Fields[i].Metadata = string(metadata)
		}
		if err := part.attachMetadata(child); err != nil {
			return err
		}
	}
	return nil
}

func parseSchema(text string) (*node, error) {
	if text == "" {
		return newNode("", types.Struct(), false), nil
	}
	schema, err := parseNode("", json.RawMessage(text), nil, 0)
	if err != nil {
		return nil, err
	}
	if schema.kind != types.StructKind {
		return nil, errors.New("it is not a struct")
	}
	return schema, nil
}

func parseNode(name string, raw json.RawMessage, nullable *bool, depth int) (*node, error) {
	if depth > maxDepth {
		return nil, fmt.Errorf("types are nested more than %d deep", maxDepth)
	}
	n := &node{name: name, nullable: nullable == nil || *nullable}
	if bytes.HasPrefix(raw, []byte(`"`)) {
		return n, n.parseLeaf(raw)
	}
	var t jsonType
	if err := json.Unmarshal(raw, &t); err != nil {
		return nil, err
	}

	var parts []jsonField
	switch t.Type {
	case "struct":
		n.kind = types.StructKind
		parts = t.Fields
	case "array":
		n.kind = types.ArrayKind
		parts = []jsonField{{Name: "element", Type: t.ElementType, Nullable: t.ContainsNull}}
	case "map":
		n.kind = types.MapKind
		parts = []jsonField{
			{Name: "key", Type: t.KeyType, Nullable: new(false)},
			{Name: "value", Type: t.ValueType, Nullable: t.ValueContainsNull},
		}
	case "udt":
		stored, err := parseNode(name, t.SQLType, nullable, depth+1)
		if err != nil {
			return nil, err
		}
		stored.userDefined = raw
		return stored, nil
	default:
		return nil, fmt.Errorf("%q is not a type", t.Type)
	}

	for _, f := range parts {
		part, err := parseNode(f.Name, f.Type, f.Nullable, depth+1)
		if err != nil {
			return nil, err
		}
		if n.kind == types.StructKind {
			if err := part.adoptMetadata(f.Metadata); err != nil {
				return nil, err
			}
		}
		n.parts = append(n.parts, part)
	}
	return n, nil
}

func (n *node) parseLeaf(raw json.RawMessage) error {
	var name string
	if err := json.Unmarshal(raw, &name); err != nil {
		return err
	}
	t, err := parseLeafType(name)
	if err != nil {
		return err
	}
	n.leaf, n.kind = t, t.Kind
	return nil
}

func parseLeafType(name string) (*types.Type, error) {
	if t := primitives[name]; t != nil {
		return t, nil
	}
	// Decimals are common, and the SQL parser is slow to start.
	var precision, scale int
	_, err := fmt.Sscanf(name, "decimal(%d,%d)", &precision, &scale)
	if err == nil && 0 <= scale && scale <= precision && 0 < precision && precision <= types.MaxPrecision {
		return types.Decimal(precision, scale), nil
	}
	t, err := syntax.DataType(name)
	if err != nil || t.IsNested() {
		return nil, fmt.Errorf("%q is not a type", name)
	}
	return t, nil
}

// adoptMetadata makes a field of n. The metadata has the lengths and collations of its strings.
func (n *node) adoptMetadata(metadata map[string]json.RawMessage) error {
	n.metadata = map[string]json.RawMessage{}
	maps.Copy(n.metadata, metadata)
	if text := n.text(boundsKey); text != "" {
		// Spark does not quote the names in this text, so some cannot be read. The strings are then unbounded.
		if t, err := syntax.DataType(text); err == nil {
			n.bound(newNode(n.name, t, true))
		}
	}
	collations, _ := get[map[string]string](n, collationsKey)
	return n.collate(n.name, collations)
}

// bound gives strings the lengths of their counterparts.
func (n *node) bound(like *node) {
	if like == nil || like.kind != n.kind {
		return
	}
	if n.kind == types.StringKind && like.leaf.Bound != types.Unbounded {
		n.leaf = like.leaf
	}
	for _, p := range n.parts {
		p.bound(like.part(p.name))
	}
}

func (n *node) collate(path string, collations map[string]string) error {
	if len(collations) == 0 || n.kind == types.StructKind {
		return nil
	}
	if qualified := strings.Split(collations[path], "."); n.kind == types.StringKind && len(qualified) > 1 {
		t, err := syntax.DataType("STRING COLLATE " + types.QuoteName(qualified[1]))
		n.leaf = t
		return err
	}
	for _, p := range n.parts {
		if err := p.collate(path+"."+p.name, collations); err != nil {
			return err
		}
	}
	return nil
}

// schemaString is the reverse of parseSchema.
func (n *node) schemaString() string {
	schema := n.clone()
	for field := range schema.all() {
		delete(field.metadata, boundsKey)
	}
	for _, column := range schema.parts {
		t := column.dataType()
		if t.Contains(func(t *types.Type) bool { return t.Bound != types.Unbounded }) {
			column.set(boundsKey, spellBounded(t))
		}
	}
	return string(schema.encodeType())
}

func spellBounded(t *types.Type) string {
	if !t.IsNested() {
		return t.String()
	}
	var parts []string
	for _, child := range t.Children() {
		parts = append(parts, spellBounded(child))
	}
	for i, f := range t.Fields {
		parts[i] = types.QuoteName(f.Name) + ":" + parts[i]
	}
	kind, _, _ := strings.Cut(t.String(), "<")
	return kind + "<" + strings.Join(parts, ",") + ">"
}

func (n *node) encodeType() json.RawMessage {
	switch {
	case n.userDefined != nil:
		return n.userDefined
	case n.kind == types.ArrayKind:
		element := n.parts[0]
		return encode(jsonType{Type: "array", ElementType: element.encodeType(), ContainsNull: &element.nullable})
	case n.kind == types.MapKind:
		key, value := n.parts[0], n.parts[1]
		return encode(jsonType{
			Type: "map", KeyType: key.encodeType(), ValueType: value.encodeType(), ValueContainsNull: &value.nullable,
		})
	case n.kind == types.StructKind:
		fields := make([]jsonField, len(n.parts))
		for i, p := range n.parts {
			fields[i] = jsonField{Name: p.name, Type: p.encodeType(), Nullable: &p.nullable, Metadata: p.metadata}
		}
		return encode(jsonType{Type: "struct", Fields: fields})
	}
	return encode(leafName(n.leaf))
}

func leafName(t *types.Type) string {
	for name, primitive := range primitives {
		if primitive.Kind == t.Kind {
			return name
		}
	}
	return t.String()
}

// encode returns the JSON of a value that is sure to have one.
func encode(value any) json.RawMessage {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(err)
	}
	return bytes.TrimSpace(text.Bytes())
}
