package definition

import (
	"slices"
	"strings"

	"matchbook/engine/internal/compile/plan/statement"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// find returns the nodes along the path to a column, a field, or a part of an ARRAY or a MAP.
func (d *draft) find(written []string) ([]*node, error) {
	var path []*node
	n := d.schema
	for _, name := range written {
		part := n.part(name)
		if part == nil && n.kind != types.StructKind {
			return nil, notAStruct(path)
		}
		if part == nil {
			return nil, sqlerr.New("UNRESOLVED_COLUMN.WITH_SUGGESTION",
				"The table has no column %s.", quotePath(written)).
				Suggesting(name, names(n.parts))
		}
		if n.userDefined != nil {
			return nil, sqlerr.NotImplemented("changing a part of %s, whose type is user-defined", spell(path))
		}
		path = append(path, part)
		n = part
	}
	return path, nil
}

func last(path []*node) *node { return path[len(path)-1] }

func spell(path []*node) string { return quotePath(names(path)) }

func (d *draft) parentOf(path []*node) *node {
	if len(path) == 1 {
		return d.schema
	}
	return path[len(path)-2]
}

func (n *node) remove(part *node) {
	n.parts = slices.DeleteFunc(n.parts, func(p *node) bool { return p == part })
}

func notAStruct(path []*node) error {
	err := sqlerr.New("INVALID_FIELD_NAME", "%s is not a STRUCT, so it has no fields.", spell(path))
	if parts := last(path).parts; len(parts) > 0 {
		return err.WithHint("Write %s.%s for what it holds.", spell(path), last(parts).name)
	}
	return err
}

func fieldExists(name string) error {
	return sqlerr.New("FIELD_ALREADY_EXISTS", "There is already a column or field named %s.", types.QuoteName(name))
}

func (d *draft) addColumn(c statement.Column) error {
	above, err := d.find(c.Parent)
	if err != nil {
		return err
	}
	path := slices.Concat(above, []*node{newField(c.Field)})
	parent := d.parentOf(path)
	switch {
	case parent.kind != types.StructKind || parent.userDefined != nil:
		return notAStruct(above)
	case parent.part(c.Name) != nil:
		return fieldExists(c.Name)
	case c.Position.After != "" && parent.part(c.Position.After) == nil:
		return sqlerr.New("FIELD_NOT_FOUND", "There is no column %s to put %s after.",
			types.QuoteName(c.Position.After), spell(path)).Suggesting(c.Position.After, names(parent.parts))
	}
	if err := checkAddedColumn(c, last(path)); err != nil {
		return err
	}
	parent.parts = append(parent.parts, last(path))
	return d.move(path, c.Position)
}

// checkAddedColumn refuses what the rows that are there, in which the column is NULL, would not meet.
func checkAddedColumn(c statement.Column, n *node) error {
	switch {
	case c.Default != nil:
		return sqlerr.New("WRONG_COLUMN_DEFAULTS_FOR_DELTA_ALTER_TABLE_ADD_COLUMN_NOT_SUPPORTED",
			"A column that is added to a Delta table cannot come with a default.").
			WithHint("Add it, and then write ALTER COLUMN %s SET DEFAULT.", types.QuoteName(c.Name))
	case c.Generated != nil || c.Identity != nil:
		return sqlerr.New("DELTA_OPERATION_NOT_ALLOWED",
			"A generated or identity column must be created with its table.")
	}
	return checkAddedField(n)
}

func checkAddedField(n *node) error {
	if !n.nullable || n.contains(isRequired) {
		return sqlerr.New("DELTA_OPERATION_NOT_ALLOWED",
			"%s is NULL in the rows that are there, so it cannot be NOT NULL.",
			types.QuoteName(n.name)).WithHint("Add it, fill it, and then write ALTER COLUMN ... SET NOT NULL.")
	}
	return checkNewField(n)
}

func isRequired(n *node) bool { return n.isField() && !n.nullable }

func (d *draft) needMapping(class, action string) error {
	if askedMode(d.properties) != noMapping {
		return nil
	}
	return sqlerr.New(class, "A column can be %s only in a table that has column mapping.", action).
		WithHint("First write ALTER TABLE ... SET TBLPROPERTIES ('%s' = 'name').", mappingModeKey)
}

func (d *draft) renameColumn(written []string, name string) error {
	path, err := d.find(written)
	if err != nil {
		return err
	}
	n := last(path)
	if !n.isField() {
		return notAStruct(path[:len(path)-1])
	}
	if other := d.parentOf(path).part(name); other != nil && (other != n || name == n.name) {
		return fieldExists(name)
	}
	if err := d.needMapping("DELTA_UNSUPPORTED_RENAME_COLUMN", "renamed"); err != nil {
		return err
	}
	if err := d.checkUnused(path, "DEPENDENT_COLUMN_CHANGE"); err != nil {
		return err
	}
	d.followColumn(names(path), name)
	n.name = name
	return nil
}

func (d *draft) dropColumn(written []string, ifExists bool) error {
	path, err := d.find(written)
	if err != nil && ifExists {
		return nil
	}
	if err != nil {
		return err
	}
	if err := d.needMapping("DELTA_UNSUPPORTED_DROP_COLUMN", "dropped"); err != nil {
		return err
	}
	return d.drop(path)
}

func (d *draft) drop(path []*node) error {
	n, parent := last(path), d.parentOf(path)
	switch {
	case !n.isField():
		return sqlerr.New("DELTA_UNSUPPORTED_DROP_NESTED_COLUMN_FROM_NON_STRUCT_TYPE",
			"%s is a part of an ARRAY or a MAP, so it cannot be dropped.", spell(path))
	case slices.Contains(d.partitioned, n):
		return sqlerr.New("DELTA_UNSUPPORTED_DROP_PARTITION_COLUMN", "The table is partitioned by %s.", spell(path))
	case slices.Contains(slices.Concat(d.clustered...), n):
		return sqlerr.New("DELTA_UNSUPPORTED_DROP_CLUSTERING_COLUMN", "The table is clustered by %s.", spell(path)).
			WithHint("Change its CLUSTER BY first.")
	case len(parent.parts) == 1:
		return sqlerr.New("DELTA_DROP_COLUMN_ON_SINGLE_FIELD_SCHEMA", "%s cannot be dropped, since it stands alone.",
			spell(path))
	case parent == d.schema && len(parent.parts) == len(d.partitioned)+1:
		return sqlerr.New("ALL_PARTITION_COLUMNS_NOT_ALLOWED", "A table needs a column that it is not partitioned by.")
	}
	if err := d.checkUnused(path, "DEPENDENT_COLUMN_CHANGE"); err != nil {
		return err
	}
	d.followColumn(names(path), "")
	parent.remove(n)
	return nil
}

// followColumn brings the properties that name a column up to date. An empty name says that it is dropped.
func (d *draft) followColumn(path []string, name string) {
	d.followInKeys(path, name)
	list, isSet := d.properties[statsColumnsKey]
	columns, isValid := parseColumnList(list)
	if !isSet || !isValid {
		return
	}
	var kept []string
	for _, column := range columns {
		if startsWith(column, path) {
			if name == "" {
				continue
			}
			column[len(path)-1] = name
		}
		kept = append(kept, quotePath(column))
	}
	d.properties[statsColumnsKey] = strings.Join(kept, ",")
}

func startsWith(path, prefix []string) bool {
	return len(path) >= len(prefix) && slices.EqualFunc(path[:len(prefix)], prefix, strings.EqualFold)
}

// replaceColumns matches columns by name, so that the rows keep their values.
func (d *draft) replaceColumns(columns []statement.Column) error {
	if d.schema.contains(func(n *node) bool { return n.has(startKey) }) {
		return sqlerr.New("DELTA_IDENTITY_COLUMNS_REPLACE_COLUMN_NOT_SUPPORTED",
			"REPLACE COLUMNS does not apply to a table with an identity column.")
	}
	wanted := newNode("", types.Struct(), false)
	for _, c := range columns {
		if c.Default != nil || c.Generated != nil || c.Identity != nil {
			return sqlerr.New("DELTA_OPERATION_NOT_ALLOWED", "REPLACE COLUMNS cannot say how a column is filled.")
		}
		wanted.parts = append(wanted.parts, newField(c.Field))
	}
	if err := d.replaceParts(nil, d.schema, wanted); err != nil {
		cause := sqlerr.From(err)
		refusal := sqlerr.New("DELTA_UNSUPPORTED_ALTER_TABLE_REPLACE_COL_OP", "%s", cause.Message)
		refusal.Hint = cause.Hint
		return refusal
	}
	return nil
}

// replaceParts gives n, which a path ends in, the parts of wanted.
func (d *draft) replaceParts(path []*node, n, wanted *node) error {
	var parts []*node
	for _, w := range wanted.parts {
		kept := n.part(w.name)
		if kept == nil {
			if err := checkAddedField(w); err != nil {
				return err
			}
			parts = append(parts, w)
			continue
		}
		if err := d.replace(slices.Concat(path, []*node{kept}), w); err != nil {
			return err
		}
		parts = append(parts, kept)
	}

	adds := slices.ContainsFunc(parts, func(p *node) bool { return !slices.Contains(n.parts, p) })
	for _, p := range slices.Clone(n.parts) {
		if slices.Contains(parts, p) {
			continue
		}
		if adds {
			return sqlerr.New("DELTA_AMBIGUOUS_DATA_TYPE_CHANGE", "It is not clear whether %s is dropped or renamed.",
				types.QuoteName(p.name)).WithHint("Write RENAME COLUMN, or DROP COLUMN and ADD COLUMN.")
		}
		if err := d.needMapping("DELTA_UNSUPPORTED_DROP_COLUMN", "dropped"); err != nil {
			return err
		}
		if err := d.drop(slices.Concat(path, []*node{p})); err != nil {
			return err
		}
	}
	n.parts = parts
	return nil
}

func (d *draft) replace(path []*node, wanted *node) error {
	n := last(path)
	if n.nullable && !wanted.nullable {
		return sqlerr.New("DELTA_CANNOT_CHANGE_DATA_TYPE", "%s may be NULL in the rows that are there.", spell(path)).
			WithHint("Write ALTER COLUMN ... SET NOT NULL.")
	}
	n.nullable = wanted.nullable
	if n.isField() {
		n.setText(commentKey, wanted.text(commentKey))
	}
	if n.leaf == nil && n.kind == wanted.kind && n.userDefined == nil {
		return d.replaceParts(path, n, wanted)
	}
	return d.changeType(path, wanted.dataType())
}
