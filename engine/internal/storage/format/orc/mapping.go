package orc

import (
	"matchbook/engine/internal/storage/format"
	"matchbook/engine/internal/storage/format/orc/column"
	"matchbook/engine/internal/storage/format/orc/meta"
	"matchbook/engine/types"
)

// Mapped returns the format of a table whose files know its columns as a mapping says.
// Its dates are in today's calendar, whatever the files say: Iceberg's writer leaves that mark at its default.
func (o Format) Mapped(columns []types.Field, mapping format.Mapping) Format {
	o.mapped = columns
	o.mapping = append(format.Mapping{}, mapping...) // which is not nil, even for no columns
	return o
}

// Stored implements format.Identifying. A timestamp that is what a clock showed is a TIMESTAMP_NTZ here.
func (o Format) Stored(f format.File) ([]types.Field, format.Mapping, error) {
	t, err := readTail(o.job.Context, f)
	if err != nil {
		return nil, nil, err
	}
	columns := t.root.Fields()
	mapping := make(format.Mapping, len(columns))
	for i, c := range t.root.Kids {
		columns[i].Type, mapping[i] = identify(c)
	}
	return columns, mapping, nil
}

func identify(n *column.Node) (*types.Type, format.StoredField) {
	stored := format.StoredField{Name: n.Name, ID: n.FieldID, ByID: n.FieldID > 0}
	if n.Type == nil {
		return nil, stored
	}
	fields := n.Fields()
	for i, kid := range n.Kids {
		var part format.StoredField
		fields[i].Type, part = identify(kid)
		stored.Parts = append(stored.Parts, part)
	}
	switch n.Stored.Kind {
	case meta.Timestamp:
		return types.TimestampNTZ, stored
	case meta.List:
		return types.Array(fields[0].Type, true), stored
	case meta.Map:
		return types.Map(fields[0].Type, fields[1].Type, true), stored
	case meta.Struct:
		return types.Struct(fields...), stored
	default:
		return n.Type, stored
	}
}
