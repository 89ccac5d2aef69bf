// Package metadata reads a table's metadata file, which holds its schemas, its partition specs and its snapshots.
package metadata

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"matchbook/engine/sqlerr"
)

// latestVersion is that of the newest format which can be read.
const latestVersion = 3

// MainBranch is the name of the current snapshot.
const MainBranch = "main"

// Table is one metadata file. It is never changed.
type Table struct {
	FormatVersion int               `json:"format-version"`
	UUID          string            `json:"table-uuid"`
	Location      string            `json:"location"`
	UpdatedMillis int64             `json:"last-updated-ms"`
	Properties    map[string]string `json:"properties"`

	Schemas         []Schema `json:"schemas"`
	CurrentSchemaID int32    `json:"current-schema-id"`
	Specs           []Spec   `json:"partition-specs"`
	DefaultSpecID   int32    `json:"default-spec-id"`

	Snapshots         []Snapshot      `json:"snapshots"`
	CurrentSnapshotID *int64          `json:"current-snapshot-id"`
	Refs              map[string]Ref  `json:"refs"`
	SnapshotLog       []SnapshotEntry `json:"snapshot-log"`
	MetadataLog       []FileEntry     `json:"metadata-log"`

	// NameMapping is nil if the table has none.
	NameMapping NameMapping `json:"-"`

	snapshots map[int64]*Snapshot
}

// Snapshot is the table's files after one commit.
type Snapshot struct {
	ID             int64             `json:"snapshot-id"`
	ParentID       *int64            `json:"parent-snapshot-id"`
	SequenceNumber int64             `json:"sequence-number"`
	Millis         int64             `json:"timestamp-ms"`
	SchemaID       *int32            `json:"schema-id"`
	Summary        map[string]string `json:"summary"`
	KeyID          string            `json:"key-id"` // set if the manifest list is encrypted

	ManifestList string   `json:"manifest-list"`
	Manifests    []string `json:"manifests"` // which the first format may have in the place of a list
}

// Ref is a branch or a tag.
type Ref struct {
	SnapshotID           int64  `json:"snapshot-id"`
	Type                 string `json:"type"`
	MaxAgeMillis         *int64 `json:"max-ref-age-ms"`
	MinSnapshots         *int32 `json:"min-snapshots-to-keep"`
	MaxSnapshotAgeMillis *int64 `json:"max-snapshot-age-ms"`
}

const branch = "branch"

// IsBranch reports whether r moves on with commits.
func (r Ref) IsBranch() bool { return r.Type == branch }

// SnapshotEntry says when a snapshot became the current one.
type SnapshotEntry struct {
	SnapshotID int64 `json:"snapshot-id"`
	Millis     int64 `json:"timestamp-ms"`
}

// FileEntry is an earlier metadata file.
type FileEntry struct {
	Path   string `json:"metadata-file"`
	Millis int64  `json:"timestamp-ms"`
}

// document is a Table, with the one schema and the one spec that the first format may have instead of lists.
type document struct {
	Table
	OnlySchema *Schema          `json:"schema"`
	OnlySpec   []PartitionField `json:"partition-spec"`
}

// Parse reads the JSON of a metadata file.
func Parse(content []byte) (*Table, error) {
	var d document
	err := json.Unmarshal(content, &d)
	switch {
	case d.FormatVersion > latestVersion:
		return nil, sqlerr.NotImplemented("version %d of Iceberg's format", d.FormatVersion)
	case err != nil:
		return nil, err
	case d.FormatVersion < 1 || d.Location == "":
		return nil, errors.New("it is not the metadata of an Iceberg table")
	}

	t := &d.Table
	if t.Schemas == nil && d.OnlySchema != nil {
		t.Schemas = []Schema{*d.OnlySchema}
		t.CurrentSchemaID = d.OnlySchema.ID
	}
	if t.Specs == nil {
		t.Specs = []Spec{{Fields: d.OnlySpec}}
	}
	for _, spec := range t.Specs {
		spec.numberFields()
	}
	t.indexSnapshots()
	t.NameMapping, err = parseNameMapping(t.Properties)
	if err != nil {
		return nil, err
	}
	return t, t.check()
}

func (t *Table) indexSnapshots() {
	t.snapshots = make(map[int64]*Snapshot, len(t.Snapshots))
	for i := range t.Snapshots {
		t.snapshots[t.Snapshots[i].ID] = &t.Snapshots[i]
	}

	const noSnapshot = -1
	refs := map[string]Ref{}
	if id := t.CurrentSnapshotID; id != nil && *id != noSnapshot {
		refs[MainBranch] = Ref{SnapshotID: *id, Type: branch}
	}
	maps.Copy(refs, t.Refs)
	t.Refs = refs
}

func (t *Table) check() error {
	if t.Schema() == nil {
		return fmt.Errorf("it lacks its current schema, %d", t.CurrentSchemaID)
	}
	if t.Spec(t.DefaultSpecID) == nil {
		return fmt.Errorf("it lacks its current partition spec, %d", t.DefaultSpecID)
	}
	for name, ref := range t.Refs {
		if t.Snapshot(ref.SnapshotID) == nil {
			return fmt.Errorf("it lacks the snapshot %d, which %s refers to", ref.SnapshotID, name)
		}
	}
	return nil
}

// Schema returns the current one.
func (t *Table) Schema() *Schema { return t.schema(t.CurrentSchemaID) }

// SchemaOf returns the one that a snapshot was written with. Where that is not recorded, it is the current one.
func (t *Table) SchemaOf(s *Snapshot) *Schema {
	if s.SchemaID == nil {
		return t.Schema()
	}
	return cmp.Or(t.schema(*s.SchemaID), t.Schema())
}

func (t *Table) schema(id int32) *Schema {
	for i := range t.Schemas {
		if t.Schemas[i].ID == id {
			return &t.Schemas[i]
		}
	}
	return nil
}

// LatestPath is Schema.Path in the newest schema that has a field, which the current one may have dropped.
func (t *Table) LatestPath(id int32) []*Field {
	if path := t.Schema().Path(id); path != nil {
		return path
	}
	for _, schema := range slices.Backward(t.Schemas) {
		if path := schema.Path(id); path != nil {
			return path
		}
	}
	return nil
}

// Spec returns nil if there is none of that id.
func (t *Table) Spec(id int32) *Spec {
	for i := range t.Specs {
		if t.Specs[i].ID == id {
			return &t.Specs[i]
		}
	}
	return nil
}

// Snapshot returns nil if there is none of that id.
func (t *Table) Snapshot(id int64) *Snapshot { return t.snapshots[id] }

// Current returns nil for a table that has never had rows.
func (t *Table) Current() *Snapshot {
	main, exists := t.Refs[MainBranch]
	if !exists {
		return nil
	}
	return t.Snapshot(main.SnapshotID)
}

// SnapshotAt returns the one that was current at a time, or nil if there was none or it has expired.
func (t *Table) SnapshotAt(millis int64) *Snapshot {
	for _, entry := range slices.Backward(t.SnapshotLog) {
		if entry.Millis <= millis {
			return t.Snapshot(entry.SnapshotID)
		}
	}
	return nil
}
