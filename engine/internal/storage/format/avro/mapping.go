package avro

import (
	"cmp"
	"slices"

	"matchbook/engine/internal/run/codec/datum"
	"matchbook/engine/internal/storage/format"
	"matchbook/engine/types"
)

// Mapped returns the format of a table whose files know its columns as a mapping says.
// Its readers are format.Numbered, at the price that one worker reads each file.
func (a Format) Mapped(columns []types.Field, mapping format.Mapping) Format {
	a.mapped = columns
	a.mapping = append(format.Mapping{}, mapping...) // which is not nil, even for no columns
	return a
}

// Stored implements format.Identifying. An array of keys and values that is marked as a map is one here.
func (a Format) Stored(f format.File) ([]types.Field, format.Mapping, error) {
	h, err := a.headerOf(f)
	if err != nil {
		return nil, nil, err
	}
	row, err := a.options.Type(h.schema)
	if err != nil {
		return nil, nil, f.Unreadable(err)
	}
	row, mapping := identify(h.schema, row)
	return row.Fields, mapping, nil
}

// identify takes the type that Spark reads a schema as, which is not recursive.
func identify(s *datum.Schema, t *types.Type) (*types.Type, format.Mapping) {
	s = s.NotNull()
	switch s.Kind {
	case datum.Record:
		fields := slices.Clone(t.Fields)
		mapping := make(format.Mapping, len(fields))
		for i, f := range s.Fields {
			mapping[i] = format.StoredField{Name: f.Name, ID: f.ID, ByID: f.ID > 0}
			fields[i].Type, mapping[i].Parts = identify(f.Type, fields[i].Type)
		}
		return types.Struct(fields...), mapping
	case datum.Map:
		values, parts := identify(s.Items, t.Elem)
		return types.Map(t.Key, values, true), format.Mapping{{}, {Parts: parts}}
	case datum.Array:
		items, parts := identify(s.Items, t.Elem)
		if s.Logical == "map" && len(parts) == 2 && items.Kind == types.StructKind {
			return types.Map(items.Fields[0].Type, items.Fields[1].Type, true), parts
		}
		return types.Array(items, true), format.Mapping{{Parts: parts}}
	default:
		return t, nil
	}
}

// renamed returns the schema of a file under the table's names.
func (a Format) renamed(file format.File, record *datum.Schema) (*datum.Schema, error) {
	hasIDs := slices.ContainsFunc(record.Fields, func(f datum.Field) bool { return f.ID > 0 })
	row := format.StoredField{Parts: a.mapping}
	return renamed(record, types.Struct(a.mapped...), row), a.mapping.CheckIDs(file.Path, hasIDs)
}

// droppedField names a stored field that the table no longer has.
const droppedField = "\x00dropped"

// renamed returns a schema whose fields, at every depth, have the names that they have in t.
func renamed(s *datum.Schema, t *types.Type, stored format.StoredField) *datum.Schema {
	r := *s
	r.Fields = slices.Clone(s.Fields)
	switch {
	case s.Kind == datum.Union:
		r.Branches = make([]*datum.Schema, len(s.Branches))
		for i, branch := range s.Branches {
			r.Branches[i] = renamed(branch, t, stored)
		}
	case s.Kind == datum.Record && t.Kind == types.StructKind:
		renameFields(&r, t, stored)
	case s.Kind == datum.Array && t.Kind == types.ArrayKind:
		r.Items = renamed(s.Items, t.Elem, stored.Part(0))
	case s.Kind == datum.Map && t.Kind == types.MapKind:
		r.Items = renamed(s.Items, t.Elem, stored.Part(1))
	case s.Kind == datum.Array && t.Kind == types.MapKind && len(s.Items.Fields) == 2: // of a key and a value
		pair := *s.Items
		pair.Fields = slices.Clone(pair.Fields)
		for i, part := range t.Children() {
			pair.Fields[i].Type = renamed(pair.Fields[i].Type, part, stored.Part(i))
		}
		r.Items, r.Logical = &pair, "map"
	}
	return &r
}

func renameFields(record *datum.Schema, t *types.Type, stored format.StoredField) {
	original := slices.Clone(record.Fields)
	for i := range record.Fields {
		record.Fields[i].Name = droppedField
	}
	find := format.StoredFinder(original, func(f datum.Field) (string, int32) { return f.Name, f.ID })
	for i, field := range t.Fields {
		part := stored.Part(i)
		part.Name = cmp.Or(part.Name, field.Name)
		if at := find(part); at >= 0 {
			record.Fields[at].Name = field.Name
			record.Fields[at].Type = renamed(original[at].Type, field.Type, part)
		}
	}
}
