// Package datum reads and writes Avro's values, for files and for functions alike.
//
// A value, or datum, is bytes that only its schema explains. A schema and a type of SQL's are compiled
// together into closures, which go between those bytes and a row of a vector.
package datum

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"

	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/run/codec"
)

// Kind is that of a Schema, as Avro spells it.
type Kind string

// The kinds.
const (
	Null    Kind = "null"
	Boolean Kind = "boolean"
	Int     Kind = "int"
	Long    Kind = "long"
	Float   Kind = "float"
	Double  Kind = "double"
	Bytes   Kind = "bytes"
	String  Kind = "string"
	Record  Kind = "record"
	Enum    Kind = "enum"
	Fixed   Kind = "fixed"
	Array   Kind = "array"
	Map     Kind = "map"
	Union   Kind = "union"
)

var primitives = []Kind{Null, Boolean, Int, Long, Float, Double, Bytes, String}

// Schema is a type of Avro's. That of a recursive record contains itself.
type Schema struct {
	Kind    Kind
	Name    string // of a record, an enum or a fixed, without its namespace
	Aliases []string

	Logical          string // what the value stands for
	Precision, Scale int
	Mark             string // the type that Spark has recorded

	Size          int // of a fixed
	Symbols       []string
	DefaultSymbol string
	Fields        []Field
	Items         *Schema // of an array; the values of a map
	Branches      []*Schema

	isEmpty bool // a value takes no bytes
}

// Field is one of a record.
type Field struct {
	Name       string
	Aliases    []string
	Doc        string
	ID         int32 // Iceberg's; 0 if it has none
	Type       *Schema
	Default    any // as JSON
	HasDefault bool
}

func (s *Schema) String() string {
	switch {
	case s.Kind == Union:
		return "[" + strings.Join(slice.Map(s.Branches, (*Schema).String), ", ") + "]"
	case s.Name != "":
		return string(s.Kind) + " " + s.Name
	case s.Logical != "":
		return string(s.Kind) + " (" + s.Logical + ")"
	default:
		return string(s.Kind)
	}
}

// members returns the branches of a union but for null.
func (s *Schema) members() []*Schema {
	return slice.Keep(s.Branches, func(branch *Schema) bool { return branch.Kind != Null })
}

// NotNull returns the other branch of a union of null and one more, and otherwise s.
func (s *Schema) NotNull() *Schema {
	if members := s.members(); len(members) == 1 {
		return members[0]
	}
	return s
}

// nullBranch returns the position of null in a union, or -1.
func (s *Schema) nullBranch() int {
	return slices.IndexFunc(s.Branches, func(branch *Schema) bool { return branch.Kind == Null })
}

// Parse reads a schema. Like Java's reader of files, it checks neither names nor defaults, which are often wrong.
func Parse(text string) (*Schema, error) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	var described any
	if err := decoder.Decode(&described); err != nil {
		return nil, fmt.Errorf("it is not JSON: %w", err)
	}
	p := parser{named: map[string]*Schema{}}
	return p.schema(described, "")
}

type parser struct{ named map[string]*Schema }

type object map[string]any

func (o object) text(key string) string {
	text, _ := o[key].(string)
	return text
}

// whole returns -1 unless the key has a whole number that is not negative.
func (o object) whole(key string) int {
	number, _ := o[key].(json.Number)
	n, err := number.Int64()
	if err != nil || n < 0 || n > math.MaxInt32 {
		return -1
	}
	return int(n)
}

func (o object) texts(key string) []string {
	list, _ := o[key].([]any)
	return slice.Map(list, func(member any) string { return fmt.Sprint(member) })
}

func (p parser) schema(described any, namespace string) (*Schema, error) {
	switch described := described.(type) {
	case string:
		return p.reference(described, namespace)
	case []any:
		return p.union(described, namespace)
	case map[string]any:
		return p.definition(described, namespace)
	default:
		return nil, fmt.Errorf("%v is not a type", described)
	}
}

func (p parser) reference(name, namespace string) (*Schema, error) {
	if kind := Kind(name); slices.Contains(primitives, kind) {
		return &Schema{Kind: kind, isEmpty: kind == Null}, nil
	}
	for _, full := range []string{namespace + "." + name, name, "." + name} {
		if s := p.named[full]; s != nil {
			return s, nil
		}
	}
	return nil, fmt.Errorf("there is no type %q", name)
}

func (p parser) union(branches []any, namespace string) (*Schema, error) {
	s := &Schema{Kind: Union}
	for _, described := range branches {
		branch, err := p.schema(described, namespace)
		if err != nil {
			return nil, err
		}
		if branch.Kind == Union {
			return nil, fmt.Errorf("the union %s is a branch of another", branch)
		}
		s.Branches = append(s.Branches, branch)
	}
	return s, nil
}

func (p parser) definition(o object, namespace string) (s *Schema, err error) {
	s = &Schema{Kind: Kind(o.text("type")), Mark: o.text(codec.SparkTypeKey)}
	switch s.Kind {
	case Record, "error":
		s.Kind = Record
		err = p.addFields(s, o, p.define(s, o, namespace))
	case Enum:
		p.define(s, o, namespace)
		s.Symbols = o.texts("symbols")
		s.DefaultSymbol = o.text("default")
	case Fixed:
		p.define(s, o, namespace)
		s.Size = o.whole("size")
		s.isEmpty = s.Size == 0
		if s.Size < 0 {
			err = fmt.Errorf("%s has no size", s)
		}
	case Array:
		s.Items, err = p.schema(o["items"], namespace)
	case Map:
		s.Items, err = p.schema(o["values"], namespace)
	default:
		if !slices.Contains(primitives, s.Kind) {
			return p.schema(o["type"], namespace)
		}
		s.isEmpty = s.Kind == Null
	}
	s.setLogical(o)
	return s, err
}

// define names a schema, and returns its namespace.
func (p parser) define(s *Schema, o object, enclosing string) (namespace string) {
	namespace = enclosing
	if own, isGiven := o["namespace"].(string); isGiven {
		namespace = own
	}
	full := o.text("name")
	if dot := strings.LastIndex(full, "."); dot >= 0 {
		namespace = full[:dot]
	}
	s.Name = unqualified(full)
	s.Aliases = slice.Map(o.texts("aliases"), unqualified)
	p.named[namespace+"."+s.Name] = s
	return namespace
}

func unqualified(name string) string { return name[strings.LastIndex(name, ".")+1:] }

func (p parser) addFields(s *Schema, record object, namespace string) error {
	fields, isList := record["fields"].([]any)
	if !isList {
		return fmt.Errorf("%s has no fields", s)
	}
	for _, described := range fields {
		properties, _ := described.(map[string]any)
		o := object(properties)
		f := Field{Name: o.text("name"), Aliases: o.texts("aliases"), Doc: o.text("doc")}
		f.ID = int32(max(0, o.whole("field-id")))
		f.Default, f.HasDefault = o["default"]
		var err error
		f.Type, err = p.schema(o["type"], namespace)
		if err != nil {
			return err
		}
		s.Fields = append(s.Fields, f)
	}
	s.isEmpty = slice.All(s.Fields, func(f Field) bool { return f.Type.isEmpty })
	return nil
}

// setLogical passes over a logical type that does not fit its schema, as the specification asks.
func (s *Schema) setLogical(o object) {
	logical := o.text("logicalType")
	var fits bool
	switch logical {
	case "decimal", "custom-decimal":
		s.Precision, s.Scale = o.whole("precision"), max(0, o.whole("scale"))
		isStored := s.Kind == Bytes || s.Kind == Fixed && s.Size >= bytesForDigits(s.Precision)
		if logical == "custom-decimal" { // Spark's own
			isStored = s.Kind == Long
		}
		fits = isStored && s.Precision > 0 && s.Scale <= s.Precision
		logical = "decimal"
	case "date", "time-millis":
		fits = s.Kind == Int
	case "map": // Iceberg's, whose keys need not be strings
		fits = s.Kind == Array
	default:
		_, isTimestamp := timestampUnits[strings.TrimPrefix(logical, localPrefix)]
		fits = s.Kind == Long && (isTimestamp || logical == "time-micros")
	}
	if fits {
		s.Logical = logical
	}
}

// localPrefix begins the logical type of a timestamp without a zone.
const localPrefix = "local-"

// timestampUnits are in nanoseconds.
var timestampUnits = map[string]int64{"timestamp-millis": 1e6, "timestamp-micros": 1e3, "timestamp-nanos": 1}

// bytesForDigits returns how many hold every decimal of a precision.
func bytesForDigits(precision int) int {
	return int(math.Ceil((float64(precision)*math.Log2(10) + 1) / 8))
}
