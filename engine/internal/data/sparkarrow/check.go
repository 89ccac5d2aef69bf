package sparkarrow

import (
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"matchbook/engine/internal/data/vec"
	"matchbook/engine/types"
)

// fitColumns returns the columns as Import must be asked for them, since it finds a struct's fields by name.
func fitColumns(schema *arrow.Schema, columns []types.Field) ([]types.Field, error) {
	if schema.NumFields() != len(columns) {
		return nil, unreadable("it has %d columns, and not %d", schema.NumFields(), len(columns))
	}
	var tr translation
	stored := tr.fields(schema.Fields())
	if tr.Err != nil {
		return nil, tr.Err
	}
	for i, column := range columns {
		fitted := fit(stored[i].Type, column.Type)
		if fitted == nil {
			name := types.QuoteName(column.Name)
			return nil, unreadable("%s is %s, and not %s", name, stored[i].Type, column.Type)
		}
		stored[i].Type = fitted
	}
	return stored, nil
}

// fit returns t with the field names of stored, or nil if a value of stored would not be the same value of t.
func fit(stored, t *types.Type) *types.Type {
	switch {
	case stored.Kind == types.NullKind:
		return t
	case stored.IsIntegral() && t.IsIntegral(), stored.IsFloating() && t.IsFloating():
		if stored.Kind > t.Kind {
			return nil
		}
		return t
	case t.Kind == types.VariantKind && isUnmarkedVariant(stored):
		return t
	case stored.Kind != t.Kind || stored.Scale != t.Scale || len(stored.Fields) != len(t.Fields):
		return nil
	case !t.IsNested():
		return t
	}

	children, wanted := stored.Children(), t.Children()
	for i := range children {
		children[i] = fit(children[i], wanted[i])
	}
	switch {
	case slices.Contains(children, nil):
		return nil
	case t.Kind == types.ArrayKind:
		return types.Array(children[0], true)
	case t.Kind == types.MapKind:
		return types.Map(children[0], children[1], true)
	}
	fields := slices.Clone(stored.Fields)
	for i := range fields {
		fields[i].Type = children[i]
	}
	return types.Struct(fields...)
}

func isUnmarkedVariant(t *types.Type) bool {
	return t.Equal(types.Struct(
		types.Field{Name: "value", Type: types.Binary},
		types.Field{Name: "metadata", Type: types.Binary},
	))
}

// inBounds checks the positions that Import copies without following them. Go checks those that it follows.
// The library's own validation would refuse a string that is not UTF-8, which Spark allows.
func inBounds(a arrow.Array) bool {
	switch a := a.(type) {
	case array.ExtensionArray:
		return inBounds(a.Storage())
	case *array.Dictionary:
		for i := range a.Len() {
			if a.IsValid(i) && uint(a.GetValueIndex(i)) >= uint(a.Dictionary().Len()) {
				return false
			}
		}
		return inBounds(a.Dictionary())
	case array.ListLike:
		members := a.ListValues()
		for i := range a.Len() {
			if start, end := a.ValueOffsets(i); start < 0 || end < start || end > int64(members.Len()) {
				return false
			}
		}
		return inBounds(members)
	case *array.Struct:
		for i := range a.NumField() {
			if a.Field(i).Len() != a.Len() || !inBounds(a.Field(i)) {
				return false
			}
		}
		return true
	default:
		return hasAllValues(a.Data())
	}
}

// hasAllValues reports whether an array of fixed width has a value for each row.
func hasAllValues(data arrow.ArrayData) bool {
	fixed, isFixed := data.DataType().(arrow.FixedWidthDataType)
	if !isFixed || data.Len() == 0 {
		return true
	}
	values := data.Buffers()[1]
	return values != nil && 8*values.Len() >= fixed.BitWidth()*(data.Offset()+data.Len())
}

// checkValues says what a compact vector holds that its type forbids, if anything.
// The hidden rows, which may be nil, are those of a struct that is NULL.
func checkValues(v *vec.Vector, nullable bool, hidden []bool) (fault string) {
	if !nullable && v.Type.Kind != types.NullKind {
		for i, isNull := range v.Nulls {
			if isNull && (hidden == nil || !hidden[i]) {
				return "a NULL where its type allows none"
			}
		}
	}
	if hidden != nil { // so that no operator meets what lies there
		vec.Or(v.MutableNulls(), hidden)
	}

	switch t := v.Type; t.Kind {
	case types.DecimalKind:
		for i := range v.Len() {
			if !v.IsNull(i) && !v.Decimal(i).Fits(t.Precision) {
				return "a number too large for " + t.String()
			}
		}
	case types.ArrayKind:
		return checkValues(v.Kids[0], t.ElemNull, nil)
	case types.MapKind:
		if fault := checkValues(v.Kids[0], false, nil); fault != "" {
			return fault
		}
		return checkValues(v.Kids[1], t.ElemNull, nil)
	case types.StructKind:
		for i, field := range t.Fields {
			if fault := checkValues(v.Kids[i], field.Nullable, v.Nulls); fault != "" {
				return fault
			}
		}
	}
	return ""
}
