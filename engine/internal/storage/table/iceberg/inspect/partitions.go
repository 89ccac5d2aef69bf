package inspect

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/internal/storage/table/iceberg/manifest"
	"matchbook/engine/internal/storage/table/iceberg/metadata"
	"matchbook/engine/types"
)

// partitioning is the fields of all the specs that a table has had, but for those whose columns it has dropped.
type partitioning struct {
	table  *metadata.Table
	fields []*metadata.Field // in the order of their ids
}

func (s subject) partitioning() partitioning {
	byID := map[int32]*metadata.Field{}
	specs := slices.SortedFunc(slices.Values(s.Specs), func(a, b metadata.Spec) int { return cmp.Compare(a.ID, b.ID) })
	for _, spec := range specs {
		for _, f := range spec.Fields {
			from := s.Schema().Field(f.SourceID)
			if from == nil {
				continue
			}
			t := cmp.Or(f.Transform.ResultType(from.Type), metadata.Primitive("unknown"))
			if earlier := byID[f.ID]; earlier != nil && f.Transform.Name == metadata.Void {
				t = earlier.Type
			}
			byID[f.ID] = &metadata.Field{ID: f.ID, Name: f.Name, Type: t}
		}
	}
	inOrder := func(a, b *metadata.Field) int { return cmp.Compare(a.ID, b.ID) }
	return partitioning{s.Table, slices.SortedFunc(maps.Values(byID), inOrder)}
}

func (p partitioning) sql() *types.Type { return metadata.StructOf(p.fields...).SQL }

// of returns the partition of a file, boxed. The fields that its spec lacks are NULL.
func (p partitioning) of(file *manifest.File) []any {
	own := p.table.Spec(file.SpecID).Fields
	return slice.Map(p.fields, func(f *metadata.Field) any {
		at := slices.IndexFunc(own, func(o metadata.PartitionField) bool { return o.ID == f.ID })
		if at < 0 {
			return nil
		}
		if value, fits := f.Type.Box(file.Partition[at]); fits {
			return value
		}
		return nil
	})
}

// tally is the files of one partition.
type tally struct {
	partition []any
	rows      [3]int64 // by their manifest.Content
	files     [3]int32
	dataBytes int64

	specID  int32
	updated *metadata.Snapshot // the last that added any, of those which have not expired
}

func partitions(s subject) source.Snapshot {
	p := s.partitioning()
	var columns []column[*tally]
	if len(p.fields) > 0 {
		columns = []column[*tally]{
			{"partition", p.sql(), func(t *tally) any { return t.partition }},
			{"spec_id", types.Int, func(t *tally) any { return t.specID }},
		}
	}

	counts := func(prefix string, c manifest.Content) []column[*tally] {
		return []column[*tally]{
			{prefix + "record_count", types.Long, func(t *tally) any { return t.rows[c] }},
			{prefix + "file_count", types.Int, func(t *tally) any { return t.files[c] }},
		}
	}
	ofUpdate := func(value func(*metadata.Snapshot) any) func(*tally) any {
		return func(t *tally) any {
			if t.updated == nil {
				return nil
			}
			return value(t.updated)
		}
	}
	columns = slices.Concat(columns,
		counts("", manifest.Data),
		[]column[*tally]{{"total_data_file_size_in_bytes", types.Long, func(t *tally) any { return t.dataBytes }}},
		counts("position_delete_", manifest.PositionDeletes),
		counts("equality_delete_", manifest.EqualityDeletes),
		[]column[*tally]{
			{"last_updated_at", types.Timestamp, ofUpdate(func(u *metadata.Snapshot) any { return instant(u.Millis) })},
			{"last_updated_snapshot_id", types.Long, ofUpdate(func(u *metadata.Snapshot) any { return u.ID })},
		})
	return &report[*tally]{s, columns, func() ([]*tally, error) { return s.tallies(p) }}
}

func (s subject) tallies(p partitioning) (all []*tally, _ error) {
	entries, err := s.entries(func(manifest.Content) bool { return true })
	byPartition := map[string]*tally{}
	for _, e := range entries {
		values := p.of(e.File)
		key := fmt.Sprintf("%#v", values)
		if byPartition[key] == nil {
			byPartition[key] = &tally{partition: values, specID: e.SpecID}
			all = append(all, byPartition[key])
		}
		s.count(byPartition[key], e.File)
	}
	return all, err
}

func (s subject) count(t *tally, f *manifest.File) {
	t.rows[f.Content] += f.Rows
	t.files[f.Content]++
	if f.Content == manifest.Data {
		t.dataBytes += f.Size
	}
	if f.SnapshotID == nil {
		return
	}
	if added := s.Snapshot(*f.SnapshotID); added != nil && (t.updated == nil || added.Millis > t.updated.Millis) {
		t.updated, t.specID = added, f.SpecID
	}
}
