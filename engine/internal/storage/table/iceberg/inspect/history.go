package inspect

import (
	"maps"
	"slices"
	"strings"

	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/internal/storage/table/iceberg/metadata"
	"matchbook/engine/types"
)

func snapshots(s subject) source.Snapshot {
	type row = metadata.Snapshot
	return listed(s, s.Snapshots, []column[row]{
		{"committed_at", types.Timestamp, func(r row) any { return instant(r.Millis) }},
		{"snapshot_id", types.Long, func(r row) any { return r.ID }},
		{"parent_id", types.Long, func(r row) any { return optional(r.ParentID) }},
		{"operation", types.String, func(r row) any { return text(r.Summary[operationKey]) }},
		{"manifest_list", types.String, func(r row) any { return text(r.ManifestList) }},
		{"summary", types.Map(types.String, types.String, true), summaryOf},
	})
}

const operationKey = "operation"

func summaryOf(s metadata.Snapshot) any {
	if s.Summary == nil {
		return nil
	}
	var boxed vec.Map
	for _, key := range slices.Sorted(maps.Keys(s.Summary)) {
		if key != operationKey {
			boxed.Keys = append(boxed.Keys, key)
			boxed.Values = append(boxed.Values, s.Summary[key])
		}
	}
	return boxed
}

func history(s subject) source.Snapshot {
	parentOf := func(id int64) *int64 {
		if snapshot := s.Snapshot(id); snapshot != nil {
			return snapshot.ParentID
		}
		return nil
	}
	isAncestor := map[int64]bool{}
	if current := s.Current(); current != nil {
		for id := &current.ID; id != nil && !isAncestor[*id] && s.Snapshot(*id) != nil; id = parentOf(*id) {
			isAncestor[*id] = true
		}
	}

	type row = metadata.SnapshotEntry
	return listed(s, s.SnapshotLog, []column[row]{
		{"made_current_at", types.Timestamp, func(r row) any { return instant(r.Millis) }},
		{"snapshot_id", types.Long, func(r row) any { return r.SnapshotID }},
		{"parent_id", types.Long, func(r row) any { return optional(parentOf(r.SnapshotID)) }},
		{"is_current_ancestor", types.Boolean, func(r row) any { return isAncestor[r.SnapshotID] }},
	})
}

func refs(s subject) source.Snapshot {
	all := s.Refs
	return listed(s, slices.Sorted(maps.Keys(all)), []column[string]{
		{"name", types.String, func(name string) any { return name }},
		{"type", types.String, func(name string) any { return strings.ToUpper(all[name].Type) }},
		{"snapshot_id", types.Long, func(name string) any { return all[name].SnapshotID }},
		{"max_reference_age_in_ms", types.Long, func(name string) any { return optional(all[name].MaxAgeMillis) }},
		{"min_snapshots_to_keep", types.Int, func(name string) any { return optional(all[name].MinSnapshots) }},
		{"max_snapshot_age_in_ms", types.Long, func(name string) any {
			return optional(all[name].MaxSnapshotAgeMillis)
		}},
	})
}

func metadataLog(s subject) source.Snapshot {
	type row = metadata.FileEntry
	ofLatest := func(value func(*metadata.Snapshot) any) func(row) any {
		return func(r row) any {
			if latest := s.SnapshotAt(r.Millis); latest != nil {
				return value(latest)
			}
			return nil
		}
	}
	files := append(slices.Clip(s.MetadataLog), row{Path: s.MetadataPath, Millis: s.UpdatedMillis})
	return listed(s, files, []column[row]{
		{"timestamp", types.Timestamp, func(r row) any { return instant(r.Millis) }},
		{"file", types.String, func(r row) any { return r.Path }},
		{"latest_snapshot_id", types.Long, ofLatest(func(l *metadata.Snapshot) any { return l.ID })},
		{"latest_schema_id", types.Int, ofLatest(func(l *metadata.Snapshot) any { return optional(l.SchemaID) })},
		{"latest_sequence_number", types.Long, ofLatest(func(l *metadata.Snapshot) any { return l.SequenceNumber })},
	})
}
