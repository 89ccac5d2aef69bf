package inspect

import (
	"cmp"
	"slices"
	"strings"

	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/internal/storage/table/iceberg/manifest"
	"matchbook/engine/internal/storage/table/iceberg/metadata"
	"matchbook/engine/internal/storage/table/iceberg/tree"
	"matchbook/engine/types"
)

type entry = manifest.Entry

// entries returns the snapshot's files that have some contents.
func (s subject) entries(wants func(manifest.Content) bool) ([]entry, error) {
	all, err := s.Manifests(s.snapshot)
	if err != nil {
		return nil, err
	}
	wanted := slice.Keep(all, func(m *manifest.Manifest) bool { return wants(m.Content) })
	return tree.Entries(s.Tree, wanted, func(e entry) (entry, bool) { return e, true })
}

func filesOf(wants func(manifest.Content) bool) func(subject) source.Snapshot {
	return func(s subject) source.Snapshot {
		return &report[entry]{s, s.fileColumns(), func() ([]entry, error) { return s.entries(wants) }}
	}
}

func (s subject) fileColumns() []column[entry] {
	columns := []column[entry]{
		{"content", types.Int, func(e entry) any { return int32(e.Content) }},
		{"file_path", types.String, func(e entry) any { return e.Path }},
		{"file_format", types.String, func(e entry) any { return strings.ToUpper(e.Format) }},
		{"spec_id", types.Int, func(e entry) any { return e.SpecID }},
	}
	if p := s.partitioning(); len(p.fields) > 0 {
		columns = append(columns, column[entry]{"partition", p.sql(), func(e entry) any { return p.of(e.File) }})
	}

	counts, bounds := types.Map(types.Int, types.Long, true), types.Map(types.Int, types.Binary, true)
	return append(columns, []column[entry]{
		{"record_count", types.Long, func(e entry) any { return e.Rows }},
		{"file_size_in_bytes", types.Long, func(e entry) any { return e.Size }},
		{"column_sizes", counts, func(e entry) any { return byField(e.Sizes) }},
		{"value_counts", counts, func(e entry) any { return byField(e.Values) }},
		{"null_value_counts", counts, func(e entry) any { return byField(e.Nulls) }},
		{"nan_value_counts", counts, func(e entry) any { return byField(e.NaNs) }},
		{"lower_bounds", bounds, func(e entry) any { return byField(e.Lower) }},
		{"upper_bounds", bounds, func(e entry) any { return byField(e.Upper) }},
		{"key_metadata", types.Binary, func(e entry) any { return text(string(e.KeyMetadata)) }},
		{"split_offsets", types.Array(types.Long, true), func(e entry) any { return list(e.SplitOffsets) }},
		{"equality_ids", types.Array(types.Int, true), func(e entry) any { return list(e.EqualityIDs) }},
		{"sort_order_id", types.Int, func(e entry) any { return optional(e.SortOrderID) }},
		{"first_row_id", types.Long, func(e entry) any { return optional(e.FirstRowID) }},
		{"referenced_data_file", types.String, func(e entry) any { return optional(e.ReferencedFile) }},
		{"content_offset", types.Long, func(e entry) any { return optional(e.VectorOffset) }},
		{"content_size_in_bytes", types.Long, func(e entry) any { return optional(e.VectorSize) }},
		s.readableMetrics(),
	}...)
}

func byField[T int64 | []byte](values manifest.ByField[T]) any {
	if values == nil {
		return nil
	}
	var boxed vec.Map
	for _, pair := range values {
		var value any = pair.Value
		if bytes, ok := value.([]byte); ok {
			value = string(bytes)
		}
		boxed.Keys = append(boxed.Keys, pair.ID)
		boxed.Values = append(boxed.Values, value)
	}
	return boxed
}

// readableMetrics has those of each primitive field, by its name.
func (s subject) readableMetrics() column[entry] {
	leaves := primitivesIn("", s.Schema().Fields)
	slices.SortFunc(leaves, func(a, b metadata.Field) int { return cmp.Compare(a.Name, b.Name) })
	fields := slice.Map(leaves, func(f metadata.Field) types.Field {
		return field(f.Name, types.Struct(
			field("column_size", types.Long), field("value_count", types.Long),
			field("null_value_count", types.Long), field("nan_value_count", types.Long),
			field("lower_bound", f.Type.SQL), field("upper_bound", f.Type.SQL)))
	})
	return column[entry]{"readable_metrics", types.Struct(fields...), func(e entry) any {
		return slice.Map(leaves, func(f metadata.Field) any {
			return []any{
				optional(e.Sizes.Of(f.ID)), optional(e.Values.Of(f.ID)),
				optional(e.Nulls.Of(f.ID)), optional(e.NaNs.Of(f.ID)),
				f.Type.Bound(e.Lower.Of(f.ID)), f.Type.Bound(e.Upper.Of(f.ID)),
			}
		})
	}}
}

// primitivesIn returns those at every depth, each named by its whole path.
func primitivesIn(prefix string, fields []*metadata.Field) (leaves []metadata.Field) {
	for _, f := range fields {
		if f.Type.SQL.IsNested() {
			leaves = append(leaves, primitivesIn(prefix+f.Name+".", f.Type.Parts)...)
		} else if f.Type.SQL.Kind != types.VariantKind {
			leaves = append(leaves, metadata.Field{ID: f.ID, Name: prefix + f.Name, Type: f.Type})
		}
	}
	return leaves
}
