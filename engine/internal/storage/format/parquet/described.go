package parquet

import (
	"encoding/json"
	"strings"

	"matchbook/engine/internal/compile/parser/syntax"
	"matchbook/engine/types"
)

// sparkSchemaKey is where Spark records its own schema in a footer. Parquet stores an interval
// as a plain integer and knows no collations, so only that record tells of them.
const sparkSchemaKey = "org.apache.spark.sql.parquet.row.metadata"

type object = map[string]any

var sparkNames = map[types.Kind]string{
	types.ByteKind:   "byte",
	types.ShortKind:  "short",
	types.IntKind:    "integer",
	types.LongKind:   "long",
	types.StringKind: "string",
}

// sparkSchema describes a type as Spark's JSON does.
func sparkSchema(t *types.Type) any {
	switch {
	case t.Kind == types.ArrayKind:
		return object{"type": "array", "elementType": sparkSchema(t.Elem), "containsNull": true}
	case t.Kind == types.MapKind:
		return object{
			"type":              "map",
			"keyType":           sparkSchema(t.Key),
			"valueType":         sparkSchema(t.Elem),
			"valueContainsNull": true,
		}
	case t.Kind == types.StructKind:
		fields := make([]object, len(t.Fields))
		for i, f := range t.Fields {
			metadata, collations := object{}, object{}
			mapStrings(f.Name, f.Type, func(path string, t *types.Type) *types.Type {
				if t.Collation != "" {
					collations[path] = provider(t.Collation) + "." + t.Collation
					metadata[collationsKey] = collations
				}
				return t
			})
			fields[i] = object{"name": f.Name, "type": sparkSchema(f.Type), "nullable": true, "metadata": metadata}
		}
		return object{"type": "struct", "fields": fields}
	case sparkNames[t.Kind] != "":
		return sparkNames[t.Kind]
	case t.IsInterval():
		return t.String()
	default:
		return storageType(t).String()
	}
}

// collationsKey holds, in the metadata of a field, the collations of the strings in it by their paths.
const collationsKey = "__COLLATIONS"

func provider(collation string) string {
	if strings.HasPrefix(collation, "UTF8_") {
		return "spark"
	}
	return "icu"
}

// mapStrings returns t with what change makes of each string in it, short of those in structs.
func mapStrings(path string, t *types.Type, change func(path string, t *types.Type) *types.Type) *types.Type {
	switch {
	case t == nil:
		return nil
	case t.Kind == types.StringKind:
		return change(path, t)
	case t.Kind == types.ArrayKind:
		return types.Array(mapStrings(path+".element", t.Elem, change), true)
	case t.Kind == types.MapKind:
		return types.Map(mapStrings(path+".key", t.Key, change), mapStrings(path+".value", t.Elem, change), true)
	default:
		return t
	}
}

func withCollations(f types.Field, described object) *types.Type {
	metadata, _ := described["metadata"].(object)
	collations, _ := metadata[collationsKey].(object)
	return mapStrings(f.Name, f.Type, func(path string, stored *types.Type) *types.Type {
		qualified, _ := collations[path].(string)
		if _, name, ok := strings.Cut(qualified, "."); ok {
			if t, err := syntax.DataType("STRING COLLATE " + types.QuoteName(name)); err == nil {
				return t
			}
		}
		return stored
	})
}

// readDeclaredFields returns the columns of a file, with the types that its writer says they have.
func (ft *footer) readDeclaredFields() []types.Field {
	fields := make([]types.Field, len(ft.columns))
	for i, c := range ft.columns {
		fields[i] = types.Field{Name: c.name, Nullable: true}
		if c.node != nil {
			fields[i].Type = c.node.Type
		}
	}

	recorded := ft.metadata.KeyValueMetadata().FindValue(sparkSchemaKey)
	var described any
	if recorded == nil || json.Unmarshal([]byte(*recorded), &described) != nil {
		return fields
	}
	return asDescribed(types.Struct(fields...), described).Fields
}

// asDescribed passes over any part of a description that does not fit the stored type.
func asDescribed(stored *types.Type, described any) *types.Type {
	if stored == nil {
		return nil
	}
	if name, _ := described.(string); strings.HasPrefix(name, "interval ") {
		if t, err := syntax.DataType(name); err == nil && storageType(t).Equal(stored) {
			return t
		}
	}
	if described == "variant" && isVariantGroup(stored) {
		return types.Variant
	}
	parts, _ := described.(object)
	fields, _ := parts["fields"].([]any)
	t := *stored
	t.Key = asDescribed(t.Key, parts["keyType"])
	t.Elem = asDescribed(t.Elem, parts["elementType"])
	t.Elem = asDescribed(t.Elem, parts["valueType"])
	if len(fields) == len(stored.Fields) {
		t.Fields = nil
		for i, f := range stored.Fields {
			field, _ := fields[i].(object)
			f.Type = asDescribed(f.Type, field["type"])
			f.Type = withCollations(f, field)
			t.Fields = append(t.Fields, f)
		}
	}
	if !t.IsNested() {
		return stored
	}
	return &t
}
