package datafile

import (
	"maps"
	"slices"
	"strings"
	"time"

	"matchbook/engine/internal/run/codec"
	"matchbook/engine/internal/storage/format"
	"matchbook/engine/internal/storage/format/avro"
	"matchbook/engine/internal/storage/format/orc"
	"matchbook/engine/internal/storage/format/parquet"
	"matchbook/engine/internal/storage/table/iceberg/metadata"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// mixedFormat reads each file in the format that its manifest gives it.
type mixedFormat struct {
	format.Format // nil: a fileset only opens files
	*contents
}

// NumbersRows implements format.Numbering.
func (mixedFormat) NumbersRows() bool { return true }

// mappable is a format whose files can be read under other names.
type mappable[F format.Format] interface {
	format.Identifying
	Mapped([]types.Field, format.Mapping) F
}

// Open takes every clock for one in UTC, so that no value depends on the session.
func (m mixedFormat) Open(f format.File, wanted []types.Field) (format.Part, error) {
	job, options := m.tree.Job, codec.NewOptions(nil)
	switch name := m.byPath[f.Path].Format; strings.ToLower(name) {
	case "parquet":
		return open(m.contents, parquet.New(job, options, time.UTC), f, wanted)
	case "orc":
		return open(m.contents, orc.New(job, options, time.UTC), f, wanted)
	case "avro":
		return open(m.contents, avro.New(job, options, time.UTC), f, wanted)
	default:
		return nil, sqlerr.NotImplemented("Iceberg's files in the format %s, such as %s", name, f.Path)
	}
}

func open[F format.Format](c *contents, in mappable[F], f format.File, wanted []types.Field) (format.Part, error) {
	columns, mapping, err := in.Stored(f)
	if err != nil {
		return nil, err
	}
	row := storedField{t: types.Struct(columns...), StoredField: format.StoredField{Parts: mapping}}
	if !slices.ContainsFunc(mapping, func(column format.StoredField) bool { return column.ByID }) {
		row.mapping = c.tree.NameMapping
		if row.mapping == nil {
			return nil, f.Unreadable("it has no field ids, and its table no " + metadata.NameMappingProperty)
		}
	}
	stored := row.fields()
	m := matcher{identities: maps.Collect(c.identities(c.byPath[f.Path]))}

	opened := &part{file: f}
	var read []types.Field
	var names format.Mapping
	find := types.FieldFinder(c.fields)
	for _, field := range wanted {
		column := c.columns[find(field.Name)]
		held, isHeld := stored[column.ID]
		if !isHeld || field.Type.Kind == types.NullKind {
			continue
		}
		r, err := m.match(column, held)
		if err != nil {
			return nil, f.Unreadable(err)
		}
		opened.schema = append(opened.schema, field)
		opened.converters = append(opened.converters, r.convert)
		read = append(read, types.Field{Name: field.Name, Type: r.readAs, Nullable: true})
		names = append(names, r.names)
	}
	opened.Part, err = in.Mapped(read, names).Open(f, read)
	return opened, err
}
