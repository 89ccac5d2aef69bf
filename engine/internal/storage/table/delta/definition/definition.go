// Package definition is what the protocol and metaData actions of a Delta table mean, and how statements change them.
// It reads and writes no file.
package definition

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"matchbook/engine/internal/storage/format"
	"matchbook/engine/internal/storage/table"
	"matchbook/engine/types"
)

// Metadata is the metaData action.
type Metadata struct {
	ID               string            `json:"id"`
	Name             string            `json:"name,omitempty"`
	Description      string            `json:"description,omitempty"`
	Format           Format            `json:"format"`
	SchemaString     string            `json:"schemaString"`
	PartitionColumns []string          `json:"partitionColumns"`
	Configuration    map[string]string `json:"configuration"`
	CreatedTime      *int64            `json:"createdTime,omitempty"`
}

// Format is that of a table's data files.
type Format struct {
	Provider string            `json:"provider"`
	Options  map[string]string `json:"options"`
}

// Definition is one version of all that a table is, but for its rows. It is immutable, as is all that it returns.
type Definition struct {
	Protocol   Protocol
	Metadata   Metadata
	Clustering string // the configuration of ClusteringDomain, or ""
	Settings   Settings

	schema      *node
	fields      []types.Field
	mapping     format.Mapping
	partitioned []int
	clustered   [][]int
	checks      []table.Check
}

// Parse refuses a table that needs a reader feature that we lack. Damage is a plain error.
func Parse(p Protocol, m Metadata, clustering string) (*Definition, error) {
	if err := p.checkReadable(); err != nil {
		return nil, err
	}
	if err := m.Format.check(); err != nil {
		return nil, err
	}
	schema, err := parseSchema(m.SchemaString)
	if err != nil {
		return nil, fmt.Errorf("its schema is not valid: %w", err)
	}

	if p.has(TypeWidening) {
		if err := checkTypeChanges(schema); err != nil {
			return nil, err
		}
	}
	d := &Definition{Protocol: p, Metadata: m.withoutNulls(), Clustering: clustering, schema: schema}
	d.Settings = readSettings(p, m.Configuration)
	d.fields = schema.dataType().Fields
	if mode := mappingMode(p, m.Configuration); mode != noMapping {
		d.mapping, err = readMapping(schema, mode)
		if err != nil {
			return nil, err
		}
	}
	for _, name := range m.PartitionColumns {
		at := types.FindField(d.fields, name)
		if at < 0 {
			return nil, fmt.Errorf("its schema lacks the partition column %s", name)
		}
		d.partitioned = append(d.partitioned, at)
	}
	d.clustered, err = d.readClustering()
	if err != nil {
		return nil, err
	}
	d.checks, err = readChecks(schema, m.Configuration)
	if err != nil {
		return nil, err
	}
	return d, nil
}

// withoutNulls returns m with every list and map that the protocol requires.
func (m Metadata) withoutNulls() Metadata {
	if m.PartitionColumns == nil {
		m.PartitionColumns = []string{}
	}
	if m.Configuration == nil {
		m.Configuration = map[string]string{}
	}
	if m.Format.Options == nil {
		m.Format.Options = map[string]string{}
	}
	return m
}

// Fields returns the columns, in the table's order and by the names that queries use.
func (d *Definition) Fields() []types.Field { return slices.Clip(d.fields) }

// Mapping is parallel to Fields, or nil if files use the same names.
func (d *Definition) Mapping() format.Mapping { return slices.Clip(d.mapping) }

// PartitionColumns returns positions in Fields.
func (d *Definition) PartitionColumns() []int { return slices.Clip(d.partitioned) }

// Describe returns the definition as the rest of the engine knows it. The caller may change the result.
func (d *Definition) Describe() *table.Metadata {
	m := &table.Metadata{
		Checks:     slices.Clone(d.checks),
		Keys:       readKeys(d.Metadata.Configuration),
		Comment:    d.Metadata.Description,
		Properties: map[string]string{},
		Derived:    map[string]string{},
	}
	for i, n := range d.schema.parts {
		m.Columns = append(m.Columns, table.Column{
			Field:     d.fields[i],
			Default:   n.text(defaultKey),
			Generated: n.text(generatedKey),
			Identity:  n.identity(),
		})
	}
	for _, at := range d.partitioned {
		m.PartitionedBy = append(m.PartitionedBy, d.fields[at].Name)
	}
	for _, path := range d.clustered {
		m.ClusteredBy = append(m.ClusteredBy, names(d.schema.along(path)))
	}

	properties := maps.Clone(d.Metadata.Configuration)
	maps.Copy(properties, d.Protocol.properties())
	for _, key := range m.Keys {
		delete(properties, keyPrefix+key.Name)
	}
	for key, value := range properties {
		if isDerived(key) {
			m.Derived[key] = value
		} else {
			m.Properties[key] = value
		}
	}
	if len(d.clustered) > 0 {
		m.Derived["clusteringColumns"] = string(encode(m.ClusteredBy))
	}
	return m
}

// WithProperties sets properties unchecked. They must not bear on the protocol or the schema.
func (d *Definition) WithProperties(set map[string]string) *Definition {
	changed := *d
	changed.Metadata.Configuration = maps.Clone(d.Metadata.Configuration)
	maps.Copy(changed.Metadata.Configuration, set)
	changed.Settings = readSettings(d.Protocol, changed.Metadata.Configuration)
	return &changed
}

// WithHighWaterMarks records, by column, the last number that identity columns have given out.
func (d *Definition) WithHighWaterMarks(marks map[string]int64) *Definition {
	changed := *d
	changed.schema = d.schema.clone()
	for name, mark := range marks {
		if column := changed.schema.part(name); column != nil {
			column.set(highWaterMarkKey, mark)
		}
	}
	changed.Metadata.SchemaString = changed.schema.schemaString()
	return &changed
}

// quotePath spells the path to a field as SQL does.
func quotePath(path []string) string {
	quoted := make([]string, len(path))
	for i, name := range path {
		quoted[i] = types.QuoteName(name)
	}
	return strings.Join(quoted, ".")
}
