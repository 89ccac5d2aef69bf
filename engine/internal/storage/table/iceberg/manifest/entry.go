package manifest

import (
	"cmp"
	"errors"
	"strconv"

	"github.com/twmb/avro"
	"github.com/twmb/avro/ocf"

	"matchbook/engine/internal/storage/table/iceberg/metadata"
)

// Content is what a file holds.
type Content int32

// The contents. A deletion vector counts as PositionDeletes.
const (
	Data Content = iota
	PositionDeletes
	EqualityDeletes
)

// File is a data file or a delete file.
type File struct {
	Content      Content `avro:"content"`
	Path         string  `avro:"file_path"`
	Format       string  `avro:"file_format"`
	Rows         int64   `avro:"record_count"`
	Size         int64   `avro:"file_size_in_bytes"`
	KeyMetadata  []byte  `avro:"key_metadata"`
	SplitOffsets []int64 `avro:"split_offsets"`
	SortOrderID  *int32  `avro:"sort_order_id"`
	FirstRowID   *int64  `avro:"first_row_id"`

	EqualityIDs    []int32 `avro:"equality_ids"`
	ReferencedFile *string `avro:"referenced_data_file"`
	VectorOffset   *int64  `avro:"content_offset"`
	VectorSize     *int64  `avro:"content_size_in_bytes"`

	SpecID int32 `avro:"-"`
	// Partition has a value for each field of that spec, as metadata.Type.Box takes it.
	Partition []any `avro:"-"`
	// SequenceNumber orders the commits. A delete file does not apply to rows that came later.
	SequenceNumber int64  `avro:"-"`
	SnapshotID     *int64 `avro:"-"`
}

// Metrics describe the columns of a file. Each list may lack any column.
type Metrics struct {
	Sizes  ByField[int64]  `avro:"column_sizes"`
	Values ByField[int64]  `avro:"value_counts"`
	Nulls  ByField[int64]  `avro:"null_value_counts"`
	NaNs   ByField[int64]  `avro:"nan_value_counts"`
	Lower  ByField[[]byte] `avro:"lower_bounds"`
	Upper  ByField[[]byte] `avro:"upper_bounds"`
}

// ByField has a value for some of the fields of a schema.
type ByField[T any] []struct {
	ID    int32 `avro:"key"`
	Value T     `avro:"value"`
}

// Of returns the value of a field, or nil.
func (values ByField[T]) Of(id int32) *T {
	for i := range values {
		if values[i].ID == id {
			return &values[i].Value
		}
	}
	return nil
}

// Entry is a file that belongs to a snapshot.
type Entry struct {
	*File
	*Metrics
}

// record is an entry as it is stored.
type record struct {
	Status         int32  `avro:"status"`
	SnapshotID     *int64 `avro:"snapshot_id"`
	SequenceNumber *int64 `avro:"sequence_number"`
	Stored         struct {
		File
		Metrics
		PartitionByName map[string]any `avro:"partition"`
	} `avro:"data_file"`
}

// The statuses.
const existing, added, deleted = 0, 1, 2

// Read decodes a manifest. It leaves out the files that it lists only to record their removal.
func (m *Manifest) Read(content []byte) (entries []Entry, _ error) {
	file, err := open(content)
	if err != nil {
		return nil, err
	}
	defer file.Close()

	specID := m.specID(file)
	partitionFields := fieldType(fieldType(*file.Schema().Root().ExpandReferences(), "data_file"), "partition").Fields
	err = each(file, func(r *record) error {
		if r.Status == deleted {
			return nil
		}
		f, metrics := r.Stored.File, r.Stored.Metrics // copies, so that a scan can keep the one without the other
		f.SpecID = specID
		f.Partition = partitionOf(r.Stored.PartitionByName, partitionFields)
		entries = append(entries, Entry{&f, &metrics})
		return m.inherit(&f, r)
	})
	m.numberRows(entries)
	return entries, err
}

func (m *Manifest) specID(file *ocf.Reader) int32 {
	if m.SpecID != nil {
		return *m.SpecID
	}
	id, _ := strconv.ParseInt(string(file.Metadata()["partition-spec-id"]), 10, 32) // the first spec, if it has none
	return int32(id)
}

// inherit completes a file with what was not yet known when its manifest was written.
func (m *Manifest) inherit(f *File, r *record) error {
	f.SnapshotID = cmp.Or(r.SnapshotID, m.SnapshotID)
	f.SequenceNumber = *cmp.Or(r.SequenceNumber, &m.SequenceNumber)
	switch {
	case f.Path == "":
		return errNoPath
	case r.Status != added && r.Status != existing:
		return errors.New("it has an entry of an unknown status")
	case r.SequenceNumber == nil && r.Status == existing && m.SequenceNumber != 0:
		return errors.New("it has a file from an earlier commit, but not that commit's sequence number")
	case (f.Content == Data) != (m.Content == Data) || f.Content < Data || f.Content > EqualityDeletes:
		return errors.New("it has a file of another kind than its list says")
	default:
		return nil
	}
}

// numberRows gives the files the ids of their first rows, which go on from that of the manifest.
func (m *Manifest) numberRows(entries []Entry) {
	if m.FirstRowID == nil {
		return
	}
	next := *m.FirstRowID
	for _, e := range entries {
		if e.FirstRowID == nil {
			e.FirstRowID = new(next)
			next += e.Rows
		}
	}
}

// partitionOf widens the values, so that they are equal in the files from before and after a type was promoted.
func partitionOf(byName map[string]any, fields []avro.SchemaField) []any {
	values := make([]any, len(fields))
	for i, f := range fields {
		switch value := byName[f.Name].(type) {
		case int32:
			values[i] = int64(value)
		case float32:
			values[i] = float64(value)
		case []byte:
			values[i] = string(value)
			if required(f.Type).LogicalType == "decimal" {
				values[i] = metadata.Unscaled(value)
			}
		default:
			values[i] = value
		}
	}
	return values
}
