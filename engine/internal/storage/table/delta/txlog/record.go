package txlog

import (
	"reflect"
	"slices"
	"strings"

	"matchbook/engine/internal/data/vec"
	"matchbook/engine/types"
)

// A checkpoint has the same actions as JSON has, in columns. So the tags of their structs also give its schema.

// typeOf returns the type of the column that holds values of t.
func typeOf(t reflect.Type) *types.Type {
	switch t.Kind() {
	case reflect.Pointer:
		return typeOf(t.Elem())
	case reflect.Bool:
		return types.Boolean
	case reflect.Int, reflect.Int32:
		return types.Int
	case reflect.Int64:
		return types.Long
	case reflect.Slice:
		return types.Array(typeOf(t.Elem()), true)
	case reflect.Map:
		return types.Map(types.String, typeOf(t.Elem()), true)
	case reflect.Struct:
		var fields []types.Field
		for field := range t.Fields() {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			fields = append(fields, types.Field{Name: name, Type: typeOf(field.Type), Nullable: true})
		}
		return types.Struct(fields...)
	default:
		return types.String
	}
}

// decode sets a value from a row of a flat vector.
func decode(into reflect.Value, v *vec.Vector, row int) {
	if v.IsNull(row) {
		return
	}
	switch into.Kind() {
	case reflect.Pointer:
		into.Set(reflect.New(into.Type().Elem()))
		decode(into.Elem(), v, row)
	case reflect.Bool:
		into.SetBool(vec.Values[bool](v)[row])
	case reflect.Int, reflect.Int32:
		into.SetInt(int64(vec.Values[int32](v)[row]))
	case reflect.Int64:
		into.SetInt(vec.Values[int64](v)[row])
	case reflect.Slice:
		span := vec.Values[vec.Span](v)[row]
		into.Set(reflect.MakeSlice(into.Type(), int(span.Len), int(span.Len)))
		for i := range int(span.Len) {
			decode(into.Index(i), v.Kids[0], int(span.Off)+i)
		}
	case reflect.Map:
		decodeMap(into, v, vec.Values[vec.Span](v)[row])
	case reflect.Struct:
		for i := range into.NumField() {
			decode(into.Field(i), v.Kids[i], row)
		}
	default:
		into.SetString(textAt(v, row))
	}
}

func decodeMap(into reflect.Value, v *vec.Vector, span vec.Span) {
	into.Set(reflect.MakeMap(into.Type()))
	for entry := int(span.Off); entry < int(span.Off+span.Len); entry++ {
		value := reflect.New(into.Type().Elem()).Elem()
		decode(value, v.Kids[1], entry)
		into.SetMapIndex(reflect.ValueOf(textAt(v.Kids[0], entry)), value)
	}
}

func textAt(v *vec.Vector, row int) string {
	if v.Dict != nil { // which never changes, so its text need not be copied
		return v.Dict.Str(int(vec.Values[int32](v)[row]))
	}
	return strings.Clone(v.Str(row))
}

// boxed returns a value as package vec boxes it.
func boxed(value reflect.Value) any {
	switch value.Kind() {
	case reflect.Pointer:
		if value.IsNil() {
			return nil
		}
		return boxed(value.Elem())
	case reflect.Int, reflect.Int32:
		return int32(value.Int())
	case reflect.Slice:
		elements := make([]any, value.Len())
		for i := range elements {
			elements[i] = boxed(value.Index(i))
		}
		return elements
	case reflect.Map:
		return boxedMap(value)
	case reflect.Struct:
		return boxedFields(value)
	default:
		return value.Interface()
	}
}

func boxedMap(value reflect.Value) (m vec.Map) {
	keys := value.MapKeys()
	slices.SortFunc(keys, func(a, b reflect.Value) int { return strings.Compare(a.String(), b.String()) })
	for _, key := range keys {
		m.Keys = append(m.Keys, key.String())
		m.Values = append(m.Values, boxed(value.MapIndex(key)))
	}
	return m
}

// boxedFields leaves NULL those that JSON would omit.
func boxedFields(value reflect.Value) []any {
	fields := make([]any, value.NumField())
	for i := range fields {
		isOmitted := value.Field(i).IsZero() && strings.Contains(value.Type().Field(i).Tag.Get("json"), ",omit")
		if !isOmitted {
			fields[i] = boxed(value.Field(i))
		}
	}
	return fields
}
