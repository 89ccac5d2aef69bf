package iceberg

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"strings"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/storage/table"
	"matchbook/engine/internal/storage/table/iceberg/metadata"
	"matchbook/engine/internal/storage/table/iceberg/partition"
	"matchbook/engine/types"
)

// Metadata implements table.Versioned.
func (t *Table) Metadata(ctx context.Context) (*table.Metadata, error) {
	if err := t.load(ctx); err != nil || t.root == nil {
		return nil, err
	}
	v, rows, err := t.rows(ctx)
	if err != nil {
		return nil, err
	}
	m := &table.Metadata{Location: t.root.Folder(), Properties: map[string]string{}, HidesPartitions: true}
	m.Columns = slice.Map(rows.Schema(), func(f types.Field) table.Column { return table.Column{Field: f} })
	if t.selection.metadataTable == "" {
		v.describeColumns(m)
		v.describePartitioning(m)
		v.describeProperties(m)
	}
	return m, nil
}

func (v version) describeColumns(m *table.Metadata) {
	for i, f := range v.schema.Fields {
		m.Columns[i].Nullable = !f.Required
		value, _ := f.Type.Parse(f.WriteDefault) // no reader needs one that is damaged
		switch t := f.Type.SQL; {
		case value == nil || t.IsNested():
		case t.Kind == types.StringKind:
			m.Columns[i].Default = "'" + strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace(value.(string)) + "'"
		default:
			m.Columns[i].Default = plan.SQL(&plan.Literal{Value: value, T: t, Zone: v.Host.Env.Zone})
		}
	}
}

func (v version) describePartitioning(m *table.Metadata) {
	isPlain := true
	for _, field := range v.Spec(v.DefaultSpecID).Fields {
		path := v.schema.Path(field.SourceID)
		if path == nil || field.Transform.Name == metadata.Void {
			continue
		}
		isPlain = isPlain && field.Transform.Name == metadata.Identity && len(path) == 1
		m.PartitionedBy = append(m.PartitionedBy, path[0].Name)
		m.Transforms = append(m.Transforms, partition.Clause(field.Transform, path))
	}
	if isPlain {
		m.Transforms = nil
	} else {
		m.PartitionedBy = nil
	}
}

func (v version) describeProperties(m *table.Metadata) {
	maps.Copy(m.Properties, v.Properties)
	m.Comment = m.Properties["comment"]
	delete(m.Properties, "comment")
	delete(m.Properties, "owner")

	m.Properties["format"] = FormatName + "/" + cmp.Or(v.Properties["write.format.default"], "parquet")
	m.Properties["format-version"] = fmt.Sprint(v.FormatVersion)
	m.Properties["current-snapshot-id"] = "none"
	if current := v.Current(); current != nil {
		m.Properties["current-snapshot-id"] = fmt.Sprint(current.ID)
	}
	var identifiers []string
	for _, id := range v.schema.Identifiers {
		names := slice.Map(v.schema.Path(id), func(f *metadata.Field) string { return f.Name })
		identifiers = append(identifiers, strings.Join(names, "."))
	}
	if identifiers != nil {
		m.Properties["identifier-fields"] = "[" + strings.Join(identifiers, ",") + "]"
	}
}
