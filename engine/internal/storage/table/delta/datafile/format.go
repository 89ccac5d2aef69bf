package datafile

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"matchbook/engine/internal/run/codec"
	"matchbook/engine/internal/storage/format"
	"matchbook/engine/internal/storage/format/parquet"
	"matchbook/engine/internal/storage/table"
	"matchbook/engine/internal/storage/table/delta/definition"
	"matchbook/engine/types"
)

// Format returns that of a definition's files, which may have further columns under their own names.
func Format(ctx context.Context, host table.Host, d *definition.Definition, further ...types.Field) parquet.Format {
	compression := map[string]string{"compression": strings.ToUpper(cmp.Or(d.Settings.Compression, "snappy"))}
	f := parquet.New(host.Job(ctx), codec.NewOptions(compression), host.Env.Zone)
	row := types.Struct(slices.Concat(d.Fields(), further)...)
	if d.Mapping() == nil && !row.Contains(isVoid) {
		return f
	}
	return f.Mapped(row.Fields, completed(row, format.StoredField{Parts: d.Mapping()}).Parts)
}

func isVoid(t *types.Type) bool { return t.Kind == types.NullKind }

// completed returns how a value of the type t is stored, with a name for each of its fields at every depth.
// A VOID gets one that no reader looks for, so that the field is absent once schema evolution has given it a type.
func completed(t *types.Type, stored format.StoredField) format.StoredField {
	children := t.Children()
	parts := make(format.Mapping, len(children))
	for i, child := range children {
		parts[i] = completed(child, stored.Part(i))
		if t.Kind != types.StructKind {
			continue
		}
		parts[i].Name = cmp.Or(parts[i].Name, t.Fields[i].Name)
		if isVoid(child) {
			parts[i] = format.StoredField{Name: "void (" + parts[i].Name + ")"}
		}
	}
	stored.Parts = parts
	return stored
}
