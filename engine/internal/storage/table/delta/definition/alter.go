package definition

import (
	"math/big"
	"slices"
	"strings"

	"matchbook/engine/internal/compile/plan/statement"
	"matchbook/engine/internal/storage/table"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// Alter returns the definition after an ALTER TABLE. Whether the rows agree with it is for the caller to check.
func (d *Definition) Alter(a table.Alteration) (*Definition, error) {
	e := d.edit()
	if err := e.apply(a); err != nil {
		return nil, err
	}
	altered, err := e.finish()
	if err != nil {
		return nil, err
	}
	// A table that came without them can still be changed in other ways.
	_, clusters := a.Change.(statement.SetClustering)
	_, setsProperties := a.Change.(statement.SetProperties)
	hadStats := d.checkClusteringHasStats() == nil
	if err := altered.checkClusteringHasStats(); err != nil && (clusters || setsProperties && hadStats) {
		return nil, err
	}
	return altered, nil
}

func (d *draft) apply(a table.Alteration) error {
	switch c := a.Change.(type) {
	case statement.SetProperties:
		return d.alterProperties(c.Properties)
	case statement.UnsetProperties:
		return d.unsetProperties(c.Keys)
	case statement.AddColumns:
		return each(c.Columns, d.addColumn)
	case statement.AlterColumns:
		return each(c.Columns, func(change statement.ColumnChange) error {
			return sqlerr.At(d.alterColumn(change, a.Reached), change.Column.Span)
		})
	case statement.ReplaceColumns:
		return d.replaceColumns(c.Columns)
	case statement.RenameColumn:
		return sqlerr.At(d.renameColumn(c.Column.Parts, c.To), c.Column.Span)
	case statement.DropColumns:
		return each(c.Columns, func(name statement.Name) error {
			return sqlerr.At(d.dropColumn(name.Parts, c.IfExists), name.Span)
		})
	case statement.AddConstraint:
		if c.Constraint.Check == nil {
			return d.addKey(table.KeyOf(c.Constraint))
		}
		return d.addCheck(c.Constraint.Name, c.Constraint.Check.Text)
	case statement.DropConstraint:
		return d.dropConstraint(c.Name, c.IfExists)
	case statement.SetClustering:
		return d.alterClustering(c.Columns)
	}
	return sqlerr.NotImplemented("this change to a Delta table")
}

func each[T any](items []T, change func(T) error) error {
	for _, item := range items {
		if err := change(item); err != nil {
			return err
		}
	}
	return nil
}

// commentProperty stands for the table's comment.
const commentProperty = "comment"

func (d *draft) alterProperties(set map[string]string) error {
	for key := range set {
		if strings.HasPrefix(normalKey(key), constraintPrefix) {
			return sqlerr.New("DELTA_ADD_CONSTRAINTS",
				"A property cannot add a constraint, which the rows may not meet.").
				WithHint("Write ALTER TABLE ... ADD CONSTRAINT.")
		}
	}
	former := askedMode(d.properties)
	formerStats := d.properties[statsColumnsKey]
	if err := d.setProperties(set); err != nil {
		return err
	}
	if d.properties[statsColumnsKey] != formerStats {
		if err := d.checkStatsColumns(); err != nil {
			return err
		}
	}
	return d.followProperties(former)
}

func (d *draft) unsetProperties(keys []string) error {
	former := askedMode(d.properties)
	for _, written := range keys {
		key := normalKey(written)
		switch key {
		case maxColumnIDKey, timestampsSinceKey, timestampsFromKey:
			return reserved(key, "")
		case commentProperty:
			d.comment = ""
		}
		delete(d.properties, key)
	}
	return d.followProperties(former)
}

// followProperties makes the changes that those of properties bring with them.
func (d *draft) followProperties(formerMode string) error {
	if !isOn(d.properties, inCommitTimestampsKey) {
		delete(d.properties, timestampsSinceKey)
		delete(d.properties, timestampsFromKey)
	}
	switch mode := askedMode(d.properties); {
	case mode == formerMode:
		return nil
	case mode == noMapping:
		return sqlerr.NotImplemented("turning off column mapping, which rewrites every file").
			WithHint("Write CREATE OR REPLACE TABLE ... AS SELECT.")
	case formerMode != noMapping || mode != nameMapping:
		return sqlerr.New("DELTA_UNSUPPORTED_COLUMN_MAPPING_MODE_CHANGE",
			"The column mapping of a table cannot change from '%s' to '%s'.", formerMode, mode)
	case d.schema.contains(func(n *node) bool { return n.has(physicalNameKey) || n.has(fieldIDKey) }):
		return sqlerr.New("DELTA_ENABLING_COLUMN_MAPPING_DISALLOWED_WHEN_COLUMN_MAPPING_METADATA_ALREADY_EXISTS",
			"Column mapping cannot be turned on, since the schema has physical names that the files do not use.")
	}
	d.mapColumns(nameOf) // as the files that are there have them
	return nil
}

func (d *draft) alterClustering(columns []statement.Name) error {
	if len(d.partitioned) > 0 {
		return sqlerr.New("DELTA_ALTER_TABLE_CLUSTER_BY_ON_PARTITIONED_TABLE_NOT_ALLOWED",
			"A partitioned table cannot be clustered.")
	}
	var paths [][]string
	for _, column := range columns {
		paths = append(paths, column.Parts)
	}
	return d.setClustering(paths)
}

func (d *draft) alterColumn(c statement.ColumnChange, reached map[string]int64) error {
	path, err := d.find(c.Column.Parts)
	if err != nil {
		return err
	}
	n := last(path)
	if c.SyncIdentity {
		return syncIdentity(n, reached)
	}
	if n.has(startKey) && (c.Default != nil || c.DropDefault || c.Type != nil && !c.Type.Equal(n.dataType())) {
		return sqlerr.New("DELTA_IDENTITY_COLUMNS_ALTER_COLUMN_NOT_SUPPORTED",
			"The identity column %s cannot have a default, or another type.", spell(path))
	}
	if c.Type != nil {
		if err := d.changeType(path, c.Type); err != nil {
			return err
		}
	}
	if c.Nullable != nil {
		if !*c.Nullable && isInCollection(path) {
			return nestedNotNull(path)
		}
		n.nullable = *c.Nullable
	}
	if c.Comment != nil {
		if !n.isField() {
			return sqlerr.New("DELTA_UNSUPPORTED_COMMENT_MAP_ARRAY",
				"%s is a part of an ARRAY or a MAP, so it cannot have a comment.", spell(path))
		}
		n.setText(commentKey, *c.Comment)
	}
	if err := changeDefault(path, c); err != nil {
		return err
	}
	return d.move(path, c.Position)
}

func changeDefault(path []*node, c statement.ColumnChange) error {
	n := last(path)
	switch {
	case c.DropDefault:
		delete(n.metadata, defaultKey)
	case c.Default == nil:
	case len(path) > 1:
		return sqlerr.NotImplemented("a default for a nested field")
	case n.has(generatedKey):
		return sqlerr.New("GENERATED_COLUMN_WITH_DEFAULT_VALUE", "%s is generated, so it cannot have a default.",
			spell(path))
	default:
		n.setText(defaultKey, c.Default.Text)
	}
	return nil
}

// syncIdentity moves the high-water mark to the first number of the column's series that no value lies beyond.
// It never moves back, since earlier versions may hold what this one lacks.
func syncIdentity(n *node, reached map[string]int64) error {
	identity := n.identity()
	if identity == nil {
		return sqlerr.New("DELTA_IDENTITY_COLUMNS_ALTER_NON_IDENTITY_COLUMN", "%s is not an identity column.",
			types.QuoteName(n.name))
	}
	furthest, ok := reached[n.name]
	isBefore := func(a, b int64) bool { return a != b && a < b == (identity.Step > 0) }
	if !ok || identity.Step == 0 || isBefore(furthest, identity.Start) {
		return nil
	}
	if mark := identity.HighWaterMark; mark != nil && !isBefore(*mark, furthest) {
		return nil
	}

	// The distance from the start may not fit in 64 bits.
	mark := big.NewInt(furthest)
	distance := new(big.Int).Sub(mark, big.NewInt(identity.Start))
	if past := distance.Rem(distance, big.NewInt(identity.Step)); past.Sign() != 0 {
		mark.Sub(mark, past)
		mark.Add(mark, big.NewInt(identity.Step))
	}
	if !mark.IsInt64() {
		return sqlerr.New("ARITHMETIC_OVERFLOW", "The identity column %s has no number after %d.",
			types.QuoteName(n.name), furthest)
	}
	n.set(highWaterMarkKey, mark.Int64())
	return nil
}

func (d *draft) changeType(path []*node, to *types.Type) error {
	n := last(path)
	from := n.dataType()
	switch {
	case from.Equal(to):
		return nil
	case from.IsNested():
		kind, _, _ := strings.Cut(from.SQL(), "<")
		return sqlerr.New("CANNOT_UPDATE_FIELD."+kind+"_TYPE", "%s is a %s, whose type changes part by part.",
			spell(path), kind).WithHint("Name a field, or an array's element, or a map's key or value.")
	case from.Kind == types.StringKind && to.Kind == types.StringKind && to.Collation == from.Collation:
		if to.Bound == types.CharBound || to.Bound == types.VarcharBound && !fitsIn(from, to.Length) {
			return sqlerr.New("NOT_SUPPORTED_CHANGE_COLUMN", "%s is a %s, whose values may not fit a %s.",
				spell(path), from.SQL(), to.SQL())
		}
		n.leaf = to
		return nil
	case from.Kind == types.NullKind:
		return n.become(newNode(n.name, to, true))
	}

	refusal := sqlerr.New("DELTA_UNSUPPORTED_ALTER_TABLE_CHANGE_COL_OP", "%s is stored as %s, and cannot become %s.",
		spell(path), from.SQL(), to.SQL())
	switch {
	case !isWidening(from, to):
		return refusal
	case !d.canWiden():
		return refusal.WithHint("It can once the table has TBLPROPERTIES ('%s' = 'true').", typeWideningKey)
	case path[0].has(generatedKey):
		return sqlerr.New("DELTA_GENERATED_COLUMNS_EXPR_TYPE_MISMATCH", "%s must keep the type of its expression.",
			spell(path))
	}
	if err := d.checkUnused(path, "DEPENDENT_COLUMN_CHANGE"); err != nil {
		return err
	}
	widen(path, to)
	return nil
}

func fitsIn(t *types.Type, length int) bool { return t.Bound != types.Unbounded && t.Length <= length }

// move applies FIRST or AFTER.
func (d *draft) move(path []*node, position statement.Position) error {
	if position == (statement.Position{}) {
		return nil
	}
	n, parent := last(path), d.parentOf(path)
	if !n.isField() {
		return notAStruct(path[:len(path)-1])
	}
	var after *node
	if !position.First {
		anchor, err := d.find(append(names(path[:len(path)-1]), position.After))
		if err != nil {
			return err
		}
		after = last(anchor)
	}
	if after != n {
		parent.remove(n)
		parent.parts = slices.Insert(parent.parts, slices.Index(parent.parts, after)+1, n)
	}
	return nil
}
