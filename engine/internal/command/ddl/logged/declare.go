// Package logged carries out the parts of CREATE and ALTER TABLE that concern a table whose own log defines it.
package logged

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"matchbook/engine/internal/command/resolve"
	"matchbook/engine/internal/compile/coerce"
	"matchbook/engine/internal/compile/plan/statement"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/session/query"
	"matchbook/engine/internal/storage/catalog"
	"matchbook/engine/internal/storage/table"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// Declare returns what a CREATE TABLE says of a table.
// The model is the table after LIKE, or else has the query's columns.
func Declare(scope *query.Scope, s *statement.CreateTable, model *catalog.Table) (*table.Metadata, error) {
	if s.Buckets != nil {
		return nil, sqlerr.New("DELTA_OPERATION_NOT_ALLOWED_DETAIL", "A Delta table cannot have buckets.").
			WithHint("Write CLUSTER BY.").At(s.Table.Span)
	}
	m := imitate(model)
	m.Comment = cmp.Or(s.Comment, m.Comment)
	for key, value := range s.Storage.Options {
		if !strings.EqualFold(key, "path") && s.Query == nil { // with a query, they are options of the write
			setProperty(m, key, value)
			m.Properties["option."+key] = value
		}
	}
	for key, value := range s.Properties {
		setProperty(m, key, value)
	}
	m.PartitionedBy = append(m.PartitionedBy, s.PartitionedBy...)
	for _, column := range s.ClusterBy {
		m.ClusteredBy = append(m.ClusteredBy, column.Parts)
	}

	for _, c := range s.Columns {
		column, err := declareColumn(scope, c)
		if err != nil {
			return nil, err
		}
		m.Columns = append(m.Columns, column)
	}
	if name, ok := resolve.Repeated(scope, columnNames(m)); ok {
		return nil, resolve.RepeatedColumn(name)
	}
	for _, c := range s.Columns {
		if err := checkGenerated(scope, m, c); err != nil {
			return nil, err
		}
	}
	for _, c := range s.Constraints {
		if err := declareConstraint(scope, m, s.Table.Last(), c); err != nil {
			return nil, sqlerr.At(err, c.Span)
		}
	}
	return m, checkConstraintProperties(scope, m)
}

func columnNames(m *table.Metadata) []string {
	return slice.Map(m.Columns, func(c table.Column) string { return c.Name })
}

// imitate returns the definition of a table like a model, which may be nil.
func imitate(model *catalog.Table) *table.Metadata {
	m := &table.Metadata{Properties: map[string]string{}}
	switch {
	case model == nil:
	case model.Logged != nil:
		source := model.Logged
		m.Columns = slice.Map(source.Columns, startAfresh)
		m.PartitionedBy = slices.Clone(source.PartitionedBy)
		m.ClusteredBy = slices.Clone(source.ClusteredBy)
		m.Checks = source.Checks
		m.Comment = source.Comment
		maps.Copy(m.Properties, source.Properties)
	default:
		for i, f := range catalog.Fields(model.Columns) {
			f.Type = coerce.Nullable(f.Type)
			m.Columns = append(m.Columns, table.Column{Field: f, Default: model.Columns[i].Default})
		}
		m.PartitionedBy = catalog.ColumnNames(model.PartitionColumns())
		m.Comment = model.Comment
	}
	return m
}

func startAfresh(c table.Column) table.Column {
	if c.Identity != nil {
		c.Identity = &table.Identity{Identity: c.Identity.Identity}
	}
	return c
}

const formatPrefix = "delta."

// findProperty returns a key as properties spell it. Letter case does not count in the format's own.
func findProperty(properties map[string]string, key string) (spelled string, isSet bool) {
	for other := range properties {
		if other == key || strings.EqualFold(other, key) && hasPrefixFold(key, formatPrefix) {
			return other, true
		}
	}
	return key, false
}

func hasPrefixFold(text, prefix string) bool { return strings.HasPrefix(strings.ToLower(text), prefix) }

func setProperty(m *table.Metadata, key, value string) {
	spelled, _ := findProperty(m.Properties, key)
	m.Properties[spelled] = value
}

// AddDefaults gives a new table the properties that the session's settings have for all new tables.
func AddDefaults(scope *query.Scope, m *table.Metadata) {
	for _, setting := range scope.Settings.Changed() {
		name, isDefault := strings.CutPrefix(setting, "spark.databricks.delta.properties.defaults.")
		if _, isSet := findProperty(m.Properties, formatPrefix+name); isDefault && !isSet {
			m.Properties[formatPrefix+name], _ = scope.Settings.Get(setting)
		}
	}
}

func declareColumn(scope *query.Scope, c statement.Column) (table.Column, error) {
	column := table.Column{Field: c.Field}
	if c.Generated != nil {
		column.Generated = c.Generated.Text
	}
	if c.Identity != nil {
		column.Identity = &table.Identity{Identity: *c.Identity}
	}
	if c.Default == nil {
		return column, nil
	}
	column.Default = c.Default.Text
	return column, resolve.CheckDefault(scope, c.Name, c.Type, c.Default)
}

func declareConstraint(scope *query.Scope, m *table.Metadata, tableName string, c statement.Constraint) error {
	c = named(m, tableName, c)
	if c.Check != nil {
		m.Checks = append(m.Checks, table.Check{Name: c.Name, Condition: c.Check.Text})
		return checkCondition(scope, m, c.Name, c.Check.Expr)
	}

	warnOfKey(scope, c)
	m.Keys = append(m.Keys, table.KeyOf(c))
	for _, name := range c.Columns {
		if at := types.FindField(m.Fields(), name); at >= 0 && c.Kind == "PRIMARY KEY" {
			m.Columns[at].Nullable = false
		}
	}
	return nil
}

func warnOfKey(scope *query.Scope, c statement.Constraint) {
	scope.Warn("A " + c.Kind + " constraint is recorded but not enforced: rows that break it are accepted.")
}

// named gives a constraint that has no name one that the table does not use.
func named(m *table.Metadata, tableName string, c statement.Constraint) statement.Constraint {
	if c.Name != "" {
		return c
	}
	taken := map[string]bool{}
	for _, check := range m.Checks {
		taken[strings.ToLower(check.Name)] = true
	}
	for _, key := range m.Keys {
		taken[strings.ToLower(key.Name)] = true
	}
	if !catalog.IsStorable(tableName) { // it is a path
		tableName = "table"
	}
	endings := map[string]string{"CHECK": "_chk", "PRIMARY KEY": "_pk", "UNIQUE": "_uq", "FOREIGN KEY": "_fk"}
	stem := strings.ToLower(tableName) + endings[c.Kind]
	c.Name = stem
	for n := 2; taken[c.Name]; n++ {
		c.Name = stem + strconv.Itoa(n)
	}
	return c
}

// checkConstraintProperties checks the constraints that a new table is given as properties.
func checkConstraintProperties(scope *query.Scope, m *table.Metadata) error {
	const prefix = formatPrefix + "constraints."
	for key, text := range m.Properties {
		if !hasPrefixFold(key, prefix) {
			continue
		}
		condition, err := scope.Parser().Expression(text)
		if err != nil {
			return err
		}
		name := key[len(prefix):]
		if err := checkCondition(scope, m, name, condition); err != nil {
			return err
		}
		m.Checks = append(slices.Clip(m.Checks), table.Check{Name: name, Condition: text})
		delete(m.Properties, key)
	}
	return nil
}
