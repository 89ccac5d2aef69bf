package translate

import (
	"cmp"
	"encoding/json"
	"errors"

	"matchbook/engine/connect/internal/pb"
	"matchbook/engine/connect/internal/rows"
	"matchbook/engine/internal/compile/coerce"
	"matchbook/engine/internal/compile/parser/syntax"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/storage"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// literal builds a nested value from its members, so that analysis checks them against its type.
func (t *Translator) literal(l *pb.Literal) plan.Expr {
	t.enter()
	defer t.leave()
	switch v := l.GetValue().(type) {
	case *pb.Literal_Array:
		element := cmp.Or(v.Array.ElementType, l.Type.GetArray().GetElement())
		return typed("array", slice.Map(v.Array.Elements, t.literal), types.Array(dataType(element), true))
	case *pb.Literal_Map:
		key := cmp.Or(v.Map.KeyType, l.Type.GetMap().GetKey())
		value := cmp.Or(v.Map.ValueType, l.Type.GetMap().GetValue())
		arrays := []plan.Expr{
			plan.Builtin(plan.Origin{}, "array", slice.Map(v.Map.Keys, t.literal)...),
			plan.Builtin(plan.Origin{}, "array", slice.Map(v.Map.Values, t.literal)...),
		}
		return typed("map_from_arrays", arrays, types.Map(dataType(key), dataType(value), true))
	case *pb.Literal_Struct:
		return typed("struct", slice.Map(v.Struct.Fields, t.literal), dataType(cmp.Or(v.Struct.Type, l.Type)))
	default:
		return t.scalar(l)
	}
}

func typed(constructor string, members []plan.Expr, t *types.Type) plan.Expr {
	return &plan.Cast{Child: plan.Builtin(plan.Origin{}, constructor, members...), To: t}
}

func (t *Translator) scalar(l *pb.Literal) *plan.Literal {
	value, kind, err := rows.Value(l)
	check(err)
	return &plan.Literal{Value: value, T: coerce.Unbounded(kind), Zone: t.scope.Settings.Zone}
}

func dataType(given *pb.DataType) *types.Type {
	if unparsed := given.GetUnparsed(); unparsed != nil {
		return must(ParseSchema(unparsed.Text))
	}
	return must(rows.Type(given))
}

// ParseSchema reads a type or a list of columns, as SQL or as Spark's JSON.
func ParseSchema(text string) (*types.Type, error) {
	if !json.Valid([]byte(text)) {
		return parseDDL(text)
	}
	t, err := storage.ParseSparkType(text)
	if err != nil && !errors.Is(err, &sqlerr.Error{Class: sqlerr.NotImplementedClass}) {
		return nil, sqlerr.New("INVALID_JSON_DATA_TYPE", "The schema cannot be read: %v.", err)
	}
	return t, err
}

// parseDDL also takes the fields of a STRUCT alone, which may have colons.
func parseDDL(text string) (*types.Type, error) {
	t, err := syntax.Schema(text)
	if err == nil {
		return t, nil
	}
	whole, wholeErr := syntax.DataType("STRUCT<" + text + ">")
	if errors.Is(wholeErr, &sqlerr.Error{Class: "PARSE_SYNTAX_ERROR"}) {
		return nil, err
	}
	return whole, wholeErr
}

// fieldsOf returns the columns of a schema. Any other type than a STRUCT is one column.
func fieldsOf(schema *types.Type) []types.Field {
	schema = coerce.Unbounded(schema)
	if schema.Kind != types.StructKind {
		return []types.Field{{Name: "value", Type: schema, Nullable: true}}
	}
	return schema.Fields
}
