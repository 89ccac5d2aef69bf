package parquet

import (
	"slices"

	"matchbook/engine/internal/storage/format"
	"matchbook/engine/internal/storage/format/parquet/column"
	"matchbook/engine/types"
)

// Mapped returns the format of a table whose files know its columns as a mapping says.
func (p Format) Mapped(columns []types.Field, mapping format.Mapping) Format {
	p.mapped = columns
	p.mapping = mapping
	return p
}

// storedAs returns some of the mapped columns as files have them, and their part of the mapping.
func (p Format) storedAs(columns []types.Field) ([]types.Field, format.Mapping) {
	if p.mapping == nil {
		return columns, nil
	}
	mapping := p.mapping.Pick(p.mapped, columns)
	return mapping.Rename(columns), mapping
}

// columnsOf returns those of a file under the table's names. It leaves out those that the table no longer has.
func (p Format) columnsOf(ft *footer) ([]*storedColumn, error) {
	if p.mapping == nil {
		return ft.columns, nil
	}
	hasIDs := slices.ContainsFunc(ft.columns, func(c *storedColumn) bool { return c.id > 0 })
	if err := p.mapping.CheckIDs(ft.path, hasIDs); err != nil {
		return nil, err
	}

	var columns []*storedColumn
	find := format.StoredFinder(ft.columns, func(c *storedColumn) (string, int32) { return c.name, c.id })
	for i, field := range p.mapped {
		at := find(p.mapping[i])
		if at < 0 {
			continue
		}
		c := *ft.columns[at]
		c.name = field.Name
		if c.node != nil {
			c.node = renamed(c.node, field.Type, p.mapping[i])
		}
		columns = append(columns, &c)
	}
	return columns, nil
}

// droppedField names a stored field that the table no longer has. It stays, since its levels may tell of its STRUCT.
const droppedField = "\x00dropped"

// renamed returns a node whose fields, at every depth, have the names that they have in t.
func renamed(node *column.Node, t *types.Type, stored format.StoredField) *column.Node {
	if !t.IsNested() || node.Type.Kind != t.Kind {
		return node
	}
	n := *node
	n.Kids = slices.Clone(node.Kids)
	if t.Kind == types.StructKind {
		renameFields(&n, t, stored)
		return &n
	}

	for i, part := range t.Children() {
		n.Kids[i] = renamed(node.Kids[i], part, stored.Part(i))
	}
	n.Type = types.Array(n.Kids[0].Type, true)
	if t.Kind == types.MapKind {
		n.Type = types.Map(n.Kids[0].Type, n.Kids[1].Type, true)
	}
	return &n
}

func renameFields(n *column.Node, t *types.Type, stored format.StoredField) {
	original := slices.Clone(n.Kids)
	named := func(kid column.Node, name string) *column.Node {
		kid.Name = name
		return &kid
	}
	for i, kid := range original {
		n.Kids[i] = named(*kid, droppedField)
	}
	find := format.StoredFinder(original, func(kid *column.Node) (string, int32) { return kid.Name, kid.ID })
	for i, field := range t.Fields {
		if at := find(stored.Part(i)); at >= 0 {
			n.Kids[at] = named(*renamed(original[at], field.Type, stored.Part(i)), field.Name)
		}
	}
	n.Type = n.GroupType()
}

// Stored implements format.Identifying.
func (p Format) Stored(f format.File) ([]types.Field, format.Mapping, error) {
	ft, err := readFooter(p.job.Context, f)
	if err != nil {
		return nil, nil, err
	}
	columns := make([]types.Field, len(ft.columns))
	mapping := make(format.Mapping, len(ft.columns))
	for i, c := range ft.columns {
		columns[i].Name = c.name
		mapping[i] = format.StoredField{Name: c.name, ID: max(c.id, 0), ByID: c.id >= 0}
		if c.node != nil {
			columns[i].Type = c.node.Type
			mapping[i].Parts = storedParts(c.node)
		}
	}
	return columns, mapping, nil
}

func storedParts(node *column.Node) (parts format.Mapping) {
	for _, kid := range node.Kids {
		part := format.StoredField{Parts: storedParts(kid)}
		if node.Type.Kind == types.StructKind {
			part.Name, part.ID, part.ByID = kid.Name, max(kid.ID, 0), kid.ID >= 0
		}
		parts = append(parts, part)
	}
	return parts
}
