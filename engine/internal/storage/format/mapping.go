package format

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
