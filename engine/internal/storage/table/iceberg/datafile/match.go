package datafile

import (
	"slices"

	"matchbook/engine/internal/storage/format"
	"matchbook/engine/internal/storage/table/iceberg/metadata"
	"matchbook/engine/types"
)

// matcher finds a table's fields among those of one file.
type matcher struct {
	identities map[int32]any // as contents.identities yields them
}

// storedField is a column of the file, or a part of one.
type storedField struct {
	t *types.Type // nil if it cannot be read
	format.StoredField
	mapping metadata.NameMapping // of its parts; nil in a file that has ids
}

func (s storedField) parts() (parts []storedField) {
	for i, t := range s.t.Children() {
		parts = append(parts, storedField{t: t, StoredField: s.Part(i)})
	}
	return parts
}

// fields returns those of a struct, by their ids in the table.
func (s storedField) fields() map[int32]storedField {
	fields := map[int32]storedField{}
	for _, field := range s.parts() {
		if field.ByID {
			fields[field.ID] = field
		} else if mapped := s.mapping.Find(field.Name); mapped.ID != nil {
			field.mapping = mapped.Parts
			fields[*mapped.ID] = field
		}
	}
	return fields
}

// reading is how a field is got from the file.
type reading struct {
	readAs  *types.Type
	names   format.StoredField
	convert converter // from readAs to the field's own type; nil if they are the same
}

// absentName is that of no stored field, so the format gives NULL for it.
const absentName = "\x00absent"

func (m matcher) match(f *metadata.Field, s storedField) (reading, error) {
	t := f.Type.SQL
	r := reading{readAs: t, names: format.StoredField{Name: s.Name}}
	switch {
	case s.t == nil: // which the format reports if the field is read
	case t.IsNested() && t.Kind == s.t.Kind:
		return m.matchNested(f, s)
	case f.Type.Name == metadata.UUIDType && s.t.Kind == types.BinaryKind:
		r.readAs, r.convert = s.t, spellUUIDs
	case t.Kind == types.VariantKind && s.t.Kind == types.StructKind:
		r.readAs, r.convert = s.t, assembleVariants
	case t.Kind == types.TimestampNTZKind && s.t.Kind == types.TimestampKind: // the table says what the count means
		r.readAs, r.convert = s.t, relabel(t)
	}
	return r, nil
}

func (m matcher) matchNested(f *metadata.Field, s storedField) (reading, error) {
	parts, err := m.matchParts(f, s)
	if err != nil {
		return reading{}, err
	}
	readAs := *f.Type.SQL
	readAs.Fields = slices.Clone(readAs.Fields)
	r := reading{readAs: &readAs, names: format.StoredField{Name: s.Name}}
	converters := make([]converter, len(parts))
	for i, part := range parts {
		switch {
		case readAs.Kind == types.StructKind:
			readAs.Fields[i].Type = part.readAs
		case readAs.Kind == types.MapKind && i == 0:
			readAs.Key = part.readAs
		default:
			readAs.Elem = part.readAs
		}
		r.names.Parts = append(r.names.Parts, part.names)
		converters[i] = part.convert
	}
	r.convert = convertParts(f.Type.SQL, converters)
	return r, nil
}

func (m matcher) matchParts(f *metadata.Field, s storedField) (parts []reading, err error) {
	var stored map[int32]storedField
	if f.Type.Name == metadata.StructType {
		stored = s.fields()
	} else {
		stored = map[int32]storedField{}
		for i, part := range s.parts() {
			part.mapping = s.mapping.Find(f.Type.Parts[i].Name).Parts
			stored[f.Type.Parts[i].ID] = part
		}
	}

	parts = make([]reading, len(f.Type.Parts))
	for i, part := range f.Type.Parts {
		if held, isHeld := stored[part.ID]; isHeld {
			parts[i], err = m.match(part, held)
		} else {
			parts[i], err = m.supply(part)
		}
		if err != nil {
			return nil, err
		}
	}
	return parts, nil
}

// supply returns the reading of a field that the file lacks, in a struct that it has.
func (m matcher) supply(f *metadata.Field) (reading, error) {
	value, err := f.Initial()
	if identity, isPartition := m.identities[f.ID]; isPartition {
		value, err = boxIdentity(f, identity)
	}
	r := reading{readAs: f.Type.SQL, names: format.StoredField{Name: absentName}}
	if value != nil {
		r.convert = fill(f.Type.SQL, value)
	}
	return r, err
}
