package datafile

import (
	"slices"

	"matchbook/engine/internal/data/vec"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

func nullViolation(name string) error {
	return sqlerr.New("DELTA_NOT_NULL_CONSTRAINT_VIOLATED", "`%s` is NOT NULL, and a row has no value for it.", name)
}

// CheckNotNull reports an error if flat rows have NULL where their columns forbid it.
func CheckNotNull(columns []types.Field, b *vec.Batch) error {
	for i, column := range columns {
		if err := checkField(column, column.Name, b.Cols[i], vec.Identity(b.Len)); err != nil {
			return err
		}
	}
	return nil
}

// checkField does so for some rows of a column, or of a part of one.
func checkField(f types.Field, name string, v *vec.Vector, rows []int32) error {
	isNull := func(row int32) bool { return v.IsNull(int(row)) }
	if !f.Nullable && v.Nulls != nil && slices.ContainsFunc(rows, isNull) {
		return nullViolation(name)
	}
	if !f.Type.Contains(forbidsNullPart) {
		return nil
	}

	rows = slices.DeleteFunc(slices.Clone(rows), isNull)
	parts := f.Type.Fields
	if f.Type.Kind != types.StructKind {
		rows = membersOf(v, rows)
		parts = []types.Field{{Name: "element", Type: f.Type.Elem, Nullable: f.Type.ElemNull}}
	}
	if f.Type.Kind == types.MapKind {
		parts[0].Name = "value"
		parts = slices.Insert(parts, 0, types.Field{Name: "key", Type: f.Type.Key})
	}
	for i, part := range parts {
		if err := checkField(part, name+"."+part.Name, v.Kids[i], rows); err != nil {
			return err
		}
	}
	return nil
}

func forbidsNullPart(t *types.Type) bool {
	isRequired := func(f types.Field) bool { return !f.Nullable }
	return t.Elem != nil && !t.ElemNull || slices.ContainsFunc(t.Fields, isRequired)
}

// membersOf returns where the members of some arrays or maps are.
func membersOf(v *vec.Vector, rows []int32) (members []int32) {
	for _, row := range rows {
		span := vec.Values[vec.Span](v)[row]
		for member := span.Off; member < span.Off+span.Len; member++ {
			members = append(members, int32(member))
		}
	}
	return members
}
