package format

import (
	"cmp"
	"slices"

	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/storage/store"
	"matchbook/engine/types"
)

// Mapping says how the columns of a table, or the parts of a nested one, are known in its files,
// so that they can be renamed and dropped without a file being written. A nil Mapping goes by their own names.
type Mapping []StoredField

// StoredField is a column, a field of a STRUCT, the element of an ARRAY, or the key or the value of a MAP.
type StoredField struct {
	Name string // in the files; empty for the parts of arrays and maps
	ID   int32  // 0 if it has none
	// ByID has a reader find the field by its ID, whatever its name.
	ByID bool
	// Parts follow the order of types.Type.Children.
	Parts Mapping
}

// Part returns one of Parts, or the zero StoredField if there are none.
func (f StoredField) Part(i int) StoredField {
	if i >= len(f.Parts) {
		return StoredField{}
	}
	return f.Parts[i]
}

// StoredFinder returns a way to the position of a stored field among some, which is -1 if it is not there.
func StoredFinder[T any](items []T, describe func(T) (name string, id int32)) func(StoredField) int {
	byID := make(map[int32]int, len(items))
	for i, item := range items {
		_, id := describe(item)
		byID[id] = i
	}
	byName := types.Finder(items, func(item T) string {
		name, _ := describe(item)
		return name
	})
	return func(f StoredField) int {
		if !f.ByID {
			return byName(f.Name)
		}
		if at, ok := byID[f.ID]; ok {
			return at
		}
		return -1
	}
}

// CheckIDs reports an error if m finds columns by their ids, and those of a file have none.
func (m Mapping) CheckIDs(path string, hasIDs bool) error {
	if !hasIDs && slices.ContainsFunc(m, func(stored StoredField) bool { return stored.ByID }) {
		return store.Unreadable(path, "its table finds columns by their ids, and it has none")
	}
	return nil
}

// Pick returns the part of m for some of the columns that it describes.
func (m Mapping) Pick(all, some []types.Field) Mapping {
	if m == nil {
		return nil
	}
	find := types.FieldFinder(all)
	return slice.Map(some, func(column types.Field) StoredField { return m[find(column.Name)] })
}

// Rename returns some fields, at every depth, under the names that they have in files.
func (m Mapping) Rename(fields []types.Field) []types.Field {
	return StoredField{Parts: m}.rename(types.Struct(fields...)).Fields
}

func (f StoredField) rename(t *types.Type) *types.Type {
	if len(f.Parts) == 0 {
		return t
	}
	renamed := *t
	switch t.Kind {
	case types.ArrayKind:
		renamed.Elem = f.Part(0).rename(t.Elem)
	case types.MapKind:
		renamed.Key = f.Part(0).rename(t.Key)
		renamed.Elem = f.Part(1).rename(t.Elem)
	default:
		renamed.Fields = slices.Clone(t.Fields)
		for i, field := range t.Fields {
			renamed.Fields[i].Name = cmp.Or(f.Part(i).Name, field.Name)
			renamed.Fields[i].Type = f.Part(i).rename(field.Type)
		}
	}
	return &renamed
}

// Identifying is a Format whose files may give their fields ids.
type Identifying interface {
	// Stored returns the columns of a file, and their names and ids at every depth. ByID marks those that have an id.
	// A column that cannot be read has no Type.
	Stored(f File) ([]types.Field, Mapping, error)
}
