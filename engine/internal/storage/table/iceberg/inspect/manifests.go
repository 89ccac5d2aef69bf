package inspect

import (
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/internal/storage/table/iceberg/manifest"
	"matchbook/engine/internal/storage/table/iceberg/metadata"
	"matchbook/engine/internal/storage/table/iceberg/partition"
	"matchbook/engine/types"
)

func manifests(s subject) source.Snapshot {
	type row = *manifest.Manifest
	columns := []column[row]{
		{"content", types.Int, func(m row) any { return int32(m.Content) }},
		{"path", types.String, func(m row) any { return m.Path }},
		{"length", types.Long, func(m row) any { return m.Size }},
		{"partition_spec_id", types.Int, func(m row) any { return optional(m.SpecID) }},
		{"added_snapshot_id", types.Long, func(m row) any { return optional(m.SnapshotID) }},
	}
	for _, kind := range []string{"data", "delete"} {
		count := func(status string, files func(row) *int32) column[row] {
			return column[row]{status + "_" + kind + "_files_count", types.Int, func(m row) any {
				if (m.Content == manifest.Data) != (kind == "data") {
					return int32(0)
				}
				return optional(files(m))
			}}
		}
		columns = append(columns,
			count("added", func(m row) *int32 { return m.AddedFiles }),
			count("existing", func(m row) *int32 { return m.ExistingFiles }),
			count("deleted", func(m row) *int32 { return m.DeletedFiles }))
	}
	summary := types.Struct(
		field("contains_null", types.Boolean), field("contains_nan", types.Boolean),
		field("lower_bound", types.String), field("upper_bound", types.String))
	columns = append(columns, column[row]{"partition_summaries", types.Array(summary, true), s.summariesOf})
	return &report[row]{s, columns, func() ([]row, error) { return s.Manifests(s.snapshot) }}
}

func (s subject) summariesOf(m *manifest.Manifest) any {
	if m.Partitions == nil || m.SpecID == nil {
		return nil
	}
	spec := s.Spec(*m.SpecID)
	if spec == nil || len(spec.Fields) != len(m.Partitions) {
		return nil
	}
	boxed := make([]any, len(m.Partitions))
	for i, summary := range m.Partitions {
		lower, upper := s.spell(spec.Fields[i], summary.Lower), s.spell(spec.Fields[i], summary.Upper)
		boxed[i] = []any{summary.HasNull, optional(summary.HasNaN), lower, upper}
	}
	return boxed
}

func (s subject) spell(f metadata.PartitionField, bound *[]byte) any {
	path := s.LatestPath(f.SourceID)
	if path == nil {
		return nil
	}
	t := f.Transform.ResultType(path[len(path)-1].Type)
	if t == nil || t.SQL == nil {
		return nil
	}
	return partition.Spell(f.Transform, t.SQL, t.Bound(bound))
}
