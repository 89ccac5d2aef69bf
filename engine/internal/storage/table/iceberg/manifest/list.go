package manifest

import "cmp"

// Manifest is what a manifest list says of a manifest. The first format may leave out what is a pointer here.
type Manifest struct {
	Path           string         `avro:"manifest_path"`
	Size           int64          `avro:"manifest_length"`
	SpecID         *int32         `avro:"partition_spec_id"`
	Content        Content        `avro:"content"` // Data, or else it lists delete files of any kind
	SequenceNumber int64          `avro:"sequence_number"`
	SnapshotID     *int64         `avro:"added_snapshot_id"`
	Partitions     []FieldSummary `avro:"partitions"` // in the order of its spec's fields
	KeyMetadata    []byte         `avro:"key_metadata"`
	FirstRowID     *int64         `avro:"first_row_id"`

	AddedFiles    *int32 `avro:"added_files_count"`
	ExistingFiles *int32 `avro:"existing_files_count"`
	DeletedFiles  *int32 `avro:"deleted_files_count"`
	AddedRows     *int64 `avro:"added_rows_count"`
	ExistingRows  *int64 `avro:"existing_rows_count"`
}

// FieldSummary describes the values that a partition field has in a manifest's files.
type FieldSummary struct {
	HasNull bool    `avro:"contains_null"`
	HasNaN  *bool   `avro:"contains_nan"`
	Lower   *[]byte `avro:"lower_bound"` // nil if they are all NULL or NaN
	Upper   *[]byte `avro:"upper_bound"`
}

// listed is a Manifest, with the names that early writers gave to its counts.
type listed struct {
	Manifest
	AddedDataFiles    *int32 `avro:"added_data_files_count"`
	ExistingDataFiles *int32 `avro:"existing_data_files_count"`
	DeletedDataFiles  *int32 `avro:"deleted_data_files_count"`
}

// ReadList decodes a manifest list.
func ReadList(content []byte) (manifests []*Manifest, _ error) {
	file, err := open(content)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	err = each(file, func(m *listed) error {
		if m.Path == "" {
			return errNoPath
		}
		m.AddedFiles = cmp.Or(m.AddedFiles, m.AddedDataFiles)
		m.ExistingFiles = cmp.Or(m.ExistingFiles, m.ExistingDataFiles)
		m.DeletedFiles = cmp.Or(m.DeletedFiles, m.DeletedDataFiles)
		manifests = append(manifests, &m.Manifest)
		return nil
	})
	return manifests, err
}

// Files returns how many of those in the manifest count, if the list says.
func (m *Manifest) Files() (count int64, isKnown bool) { return sum(m.AddedFiles, m.ExistingFiles) }

// Rows returns how many those files hold, if the list says.
func (m *Manifest) Rows() (count int64, isKnown bool) { return sum(m.AddedRows, m.ExistingRows) }

func sum[T int32 | int64](a, b *T) (int64, bool) {
	if a == nil || b == nil {
		return 0, false
	}
	return int64(*a) + int64(*b), true
}
