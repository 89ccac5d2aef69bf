package document

import (
	"slices"
	"strings"

	"matchbook/engine/internal/compile/parser/syntax"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/json"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// schemaArg reads argument i as the type to parse into.
func schemaArg(s *fn.Site, i int) *types.Type {
	var written any
	if s.Type(i).Kind == types.StringKind && plan.Foldable(s.Args[i]) {
		written = s.Value(i)
	}
	if written == nil {
		s.Fail(sqlerr.New("INVALID_SCHEMA.NON_STRING_LITERAL",
			"The schema must be a constant string, such as 'id INT, name STRING'."))
		return types.Struct()
	}

	t, err := parseSchema(written.(string))
	if err != nil {
		s.Fail(err)
		return types.Struct()
	}
	if t.Contains(func(t *types.Type) bool { return t.Bound != types.Unbounded }) {
		s.Fail(sqlerr.New("UNSUPPORTED_CHAR_OR_VARCHAR_AS_STRING", "Only a table's columns can be CHAR or VARCHAR.").
			WithHint("Write STRING."))
	}
	return fn.Nullable(t)
}

func structSchemaArg(s *fn.Site) *types.Type {
	t := schemaArg(s, 1)
	if t.Kind != types.StructKind {
		s.Fail(sqlerr.New("INVALID_SCHEMA.NON_STRUCT_TYPE", "The schema must list columns, but is %s.", t.SQL()))
	}
	return t
}

// parseSchema reads SQL, or the JSON in which Spark's programs save a schema.
func parseSchema(text string) (*types.Type, error) {
	t, err := syntax.Schema(text)
	if err == nil {
		return t, nil
	}
	described, _, isJSON := json.Syntax{}.Parse(text)
	if !isJSON || described.Kind() != json.Object && described.Kind() != json.String {
		return nil, err
	}
	return describedType(described, "", json.Missing)
}

// describedType reads a type in Spark's JSON. A field lists the collations of its strings by their paths in it.
func describedType(v json.Value, path string, collations json.Value) (*types.Type, error) {
	part := func(key, step string) (*types.Type, error) {
		return describedType(v.Field(key), path+step, collations)
	}
	switch kind := v.Field("type").Text(); {
	case v.Kind() == json.String:
		return namedType(v.Text(), collations.Field(path).Text())
	case kind == "struct" && v.Field("fields").Kind() == json.Array:
		return describedStruct(slices.Collect(v.Field("fields").Members()))
	case kind == "array":
		element, err := part("elementType", ".element")
		if err != nil {
			return nil, err
		}
		return types.Array(element, true), nil
	case kind == "map":
		key, err := part("keyType", ".key")
		if err != nil {
			return nil, err
		}
		value, err := part("valueType", ".value")
		if err != nil {
			return nil, err
		}
		return types.Map(key, value, true), nil
	default:
		return nil, notAType(v.String())
	}
}

func describedStruct(described []json.Value) (*types.Type, error) {
	fields := make([]types.Field, len(described))
	for i, field := range described {
		name := field.Field("name")
		if name.Kind() != json.String {
			return nil, notAType(field.String())
		}
		t, err := describedType(field.Field("type"), name.Text(), field.Field("metadata").Field("__COLLATIONS"))
		if err != nil {
			return nil, err
		}
		fields[i] = types.Field{Name: name.Text(), Type: t, Nullable: true}
	}
	return types.Struct(fields...), nil
}

// namedType reads a name such as long or decimal(9,2), and a collation such as icu.UNICODE if there is one.
func namedType(name, collation string) (*types.Type, error) {
	if _, short, given := strings.Cut(collation, "."); given {
		name += " COLLATE " + types.QuoteName(short)
	}
	t, err := syntax.DataType(name)
	if err != nil {
		return nil, notAType(name)
	}
	return t, nil
}

func notAType(text string) error {
	return sqlerr.New("PARSE_SYNTAX_ERROR", "The schema is JSON, in which %.200s does not describe a type.", text)
}
