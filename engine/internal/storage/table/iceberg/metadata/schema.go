package metadata

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"matchbook/engine/internal/data/slice"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// Schema is the columns of a table at some time.
type Schema struct {
	ID          int32    `json:"schema-id"`
	Fields      []*Field `json:"fields"`
	Identifiers []int32  `json:"identifier-field-ids"`

	paths map[int32][]*Field
}

// Field is a column, or a part of one. Files know it by its id, so that its name can change.
type Field struct {
	ID       int32  `json:"id"`
	Name     string `json:"name"`
	Type     *Type  `json:"type"`
	Required bool   `json:"required"`
	Doc      string `json:"doc"`

	InitialDefault json.RawMessage `json:"initial-default"`
	WriteDefault   json.RawMessage `json:"write-default"`
}

// Type is one of Iceberg's.
type Type struct {
	Name string
	// SQL is the type that Spark reads it as, or nil if Spark has none for it or for one of its parts.
	SQL *types.Type
	// Parts are the fields of a struct, the element of a list, or the key and the value of a map.
	Parts []*Field
}

// The names of the types that SQL does not tell apart from others.
const (
	StructType = "struct"
	UUIDType   = "uuid"
)

// Int is the type of most transforms' results, and Date that of a day.
var (
	Int  = Primitive("int")
	Date = Primitive("date")
)

var primitives = map[string]*types.Type{
	"unknown": types.Null, "boolean": types.Boolean, "int": types.Int, "long": types.Long,
	"float": types.Float, "double": types.Double,
	"date": types.Date, "timestamp": types.TimestampNTZ, "timestamptz": types.Timestamp,
	"string": types.String, UUIDType: types.String, "binary": types.Binary, "variant": types.Variant,
}

// Primitive returns the type of a name such as long or decimal(9, 2).
func Primitive(name string) *Type {
	name = strings.ReplaceAll(strings.ToLower(name), " ", "")
	t := &Type{Name: name, SQL: primitives[name]}
	if strings.HasPrefix(name, "fixed[") {
		t.SQL = types.Binary
	}
	var precision, scale int
	_, err := fmt.Sscanf(name, "decimal(%d,%d)", &precision, &scale)
	if err == nil && 0 <= scale && scale <= precision && 0 < precision && precision <= types.MaxPrecision {
		t.SQL = types.Decimal(precision, scale)
	}
	return t
}

// StructOf returns the type that has some fields.
func StructOf(fields ...*Field) *Type {
	t := &Type{Name: StructType, Parts: fields}
	if t.hasSQLParts() {
		t.SQL = types.Struct(slice.Map(fields, (*Field).SQL)...)
	}
	return t
}

func (t *Type) hasSQLParts() bool {
	return slice.All(t.Parts, func(part *Field) bool { return part.Type.SQL != nil })
}

// nestedType is the JSON of a struct, a list or a map.
type nestedType struct {
	Name   string   `json:"type"`
	Fields []*Field `json:"fields"`

	Element   *Type `json:"element"`
	ElementID int32 `json:"element-id"`
	Key       *Type `json:"key"`
	KeyID     int32 `json:"key-id"`
	Value     *Type `json:"value"`
	ValueID   int32 `json:"value-id"`
}

var errNoType = errors.New("a field has no type")

func haveTypes(fields []*Field) bool {
	return slice.All(fields, func(f *Field) bool { return f != nil && f.Type != nil })
}

// UnmarshalJSON implements json.Unmarshaler.
func (t *Type) UnmarshalJSON(content []byte) error {
	var name string
	if content[0] == '"' {
		err := json.Unmarshal(content, &name)
		*t = *Primitive(name)
		return err
	}

	var nested nestedType
	if err := json.Unmarshal(content, &nested); err != nil {
		return err
	}
	*t = Type{Name: nested.Name, Parts: nested.parts()}
	switch {
	case !haveTypes(t.Parts):
		return errNoType
	case !t.hasSQLParts():
	case t.Name == StructType:
		*t = *StructOf(t.Parts...)
	case t.Name == "list":
		t.SQL = types.Array(nested.Element.SQL, true)
	case t.Name == "map":
		t.SQL = types.Map(nested.Key.SQL, nested.Value.SQL, true)
	}
	return nil
}

func (n nestedType) parts() []*Field {
	switch n.Name {
	case "list":
		return []*Field{{ID: n.ElementID, Name: "element", Type: n.Element}}
	case "map":
		return []*Field{{ID: n.KeyID, Name: "key", Type: n.Key}, {ID: n.ValueID, Name: "value", Type: n.Value}}
	default:
		return n.Fields
	}
}

// SQL returns f as Spark has it. A reader does not rely on a field being required, since an old file may lack it.
func (f *Field) SQL() types.Field {
	return types.Field{Name: f.Name, Type: f.Type.SQL, Nullable: true, Comment: f.Doc}
}

// CheckReadable refuses a field that Spark has no type for.
func (f *Field) CheckReadable() error {
	for _, part := range f.Type.Parts {
		if err := part.CheckReadable(); err != nil {
			return err
		}
	}
	if f.Type.SQL == nil {
		return sqlerr.NotImplemented("Iceberg's type %s, which `%s` has", f.Type.Name, f.Name)
	}
	return nil
}

// UnmarshalJSON implements json.Unmarshaler.
func (s *Schema) UnmarshalJSON(content []byte) error {
	type plain Schema
	if err := json.Unmarshal(content, (*plain)(s)); err != nil {
		return err
	}
	if !haveTypes(s.Fields) {
		return errNoType
	}
	s.paths = map[int32][]*Field{}
	s.index(nil, s.Fields)
	return nil
}

func (s *Schema) index(above, fields []*Field) {
	for _, f := range fields {
		path := append(slices.Clip(above), f)
		s.paths[f.ID] = path
		if f.Type.Name == StructType {
			s.index(path, f.Type.Parts)
		}
	}
}

// Path returns a field, after the column and the structs that it lies in.
// It is nil if there is no such field, or if a list or a map is on the way.
func (s *Schema) Path(id int32) []*Field { return s.paths[id] }

// Field returns the last of Path, or nil.
func (s *Schema) Field(id int32) *Field {
	path := s.Path(id)
	if path == nil {
		return nil
	}
	return path[len(path)-1]
}

// Columns returns the schema as Spark has it.
func (s *Schema) Columns() ([]types.Field, error) {
	for _, f := range s.Fields {
		if err := f.CheckReadable(); err != nil {
			return nil, err
		}
	}
	return slice.Map(s.Fields, (*Field).SQL), nil
}
