package save

import (
	"maps"
	"slices"
	"strings"

	"matchbook/engine/internal/command/resolve"
	"matchbook/engine/internal/command/write"
	"matchbook/engine/internal/compile/plan/statement"
	"matchbook/engine/internal/run/codec"
	"matchbook/engine/internal/storage/catalog"
	"matchbook/engine/internal/storage/table"
	"matchbook/engine/sqlerr"
)

const deltaFormat = "delta"

// deltaOptions are a writer's options, parted by what acts on them.
type deltaOptions struct {
	ofWrite    map[string]string // those that the table format reads
	properties map[string]string // for a new table

	replaceWhere     *statement.Expression // nil unless it is an overwrite
	overwritesSchema bool                  // likewise false
}

func (s saving) deltaOptions() (d deltaOptions, err error) {
	d = deltaOptions{ofWrite: map[string]string{}, properties: map[string]string{}}
	for key, value := range s.storage.Options {
		switch lower := strings.ToLower(key); {
		case strings.HasPrefix(lower, "delta."):
			d.properties[key] = value
		case lower != "replacewhere" && lower != "overwriteschema":
			d.ofWrite[key] = value
		}
	}
	if s.Mode != statement.Overwrite {
		return d, nil
	}

	o := codec.NewOptions(s.storage.Options)
	d.overwritesSchema = o.Flag(false, "overwriteSchema")
	d.replaceWhere = s.ReplaceWhere
	if text, isGiven := o.Lookup("replaceWhere"); isGiven && s.ReplaceWhere == nil {
		d.replaceWhere = &statement.Expression{Text: text}
		d.replaceWhere.Expr, err = s.scope.Parser().Expression(text)
	}
	mode := o.Choice("partitionOverwriteMode", "", "STATIC", "DYNAMIC")
	switch {
	case err != nil:
		return d, err
	case d.replaceWhere != nil && mode == "DYNAMIC":
		return d, sqlerr.New("DELTA_REPLACE_WHERE_WITH_DYNAMIC_PARTITION_OVERWRITE",
			"Choose replaceWhere or a dynamic partitionOverwriteMode.")
	case d.overwritesSchema && (mode == "DYNAMIC" || mode == "" && s.scope.Settings.DynamicOverwrite):
		return d, sqlerr.New("DELTA_OVERWRITE_SCHEMA_WITH_DYNAMIC_PARTITION_OVERWRITE",
			"overwriteSchema replaces every partition, so the overwrite cannot be dynamic.")
	}
	d.overwritesSchema = d.overwritesSchema && d.replaceWhere == nil // the rows that stay need their columns
	return d, o.Err()
}

func (s saving) applyDeltaOptions(c *statement.CreateTable) error {
	d, err := s.deltaOptions()
	if err != nil {
		return err
	}
	c.Storage.Options = d.ofWrite
	c.ReplaceWhere = d.replaceWhere
	c.Properties = maps.Collect(maps.All(c.Properties))
	maps.Copy(c.Properties, d.properties)
	return nil
}

func (s saving) toDeltaPath() error {
	path := s.storage.Location
	s.Table = statement.Name{Parts: []string{deltaFormat, path}}
	t := &catalog.Table{Storage: &catalog.Storage{Format: deltaFormat, Location: path}}
	opened, err := resolve.OpenAs[table.Versioned](s.scope, t, nil, "DataFrame.write")
	if err != nil {
		return err
	}
	found, err := opened.Metadata(s.scope.Context)
	switch {
	case err != nil:
		return err
	case found == nil:
		c := s.creation()
		c.SavedAs = string(s.Mode)
		return s.create(c)
	case s.Mode == statement.Ignore:
		return nil
	case s.Mode == statement.ErrorIfExists:
		return sqlerr.New("DELTA_PATH_EXISTS", "There is a Delta table at %s already.", path).
			WithHint(`Write mode("overwrite") to replace its rows, or mode("append") to add to them.`)
	default:
		return s.intoTable()
	}
}

func (s saving) intoDelta(t *catalog.Table, insert *statement.Insert) error {
	d, err := s.deltaOptions()
	if err != nil {
		return err
	}
	if d.overwritesSchema && insert.ByName {
		return s.overwriteSchema(t)
	}
	if err := s.checkSameDeltaLayout(t); err != nil {
		return err
	}
	insert.Options = d.ofWrite
	insert.ReplaceWhere = d.replaceWhere
	insert.Overwrite = insert.Overwrite && d.replaceWhere == nil
	insert.KeepsTypes = s.Method == statement.SaveToPath || // as in Delta, which casts for the other methods
		s.Method == statement.SaveAsTable && s.Mode == statement.Overwrite
	_, err = write.Insert(s.scope, insert)
	return err
}

// checkSameDeltaLayout lets a writer leave out what the table has.
func (s saving) checkSameDeltaLayout(t *catalog.Table) error {
	m := t.Logged
	isColumn := func(asked statement.Name, own []string) bool { return sameNames(asked.Parts, own) }
	switch {
	case s.Buckets != nil:
		return sqlerr.New("DELTA_OPERATION_NOT_ALLOWED_DETAIL", "A Delta table cannot have buckets.")
	case len(s.PartitionedBy) > 0 && !sameNames(s.PartitionedBy, m.PartitionedBy):
		return sqlerr.New("DELTA_METADATA_MISMATCH", "%s is partitioned by %q, not by %q.",
			t.Name, m.PartitionedBy, s.PartitionedBy).WithHint("An overwrite with overwriteSchema can change that.")
	case len(s.ClusterBy) > 0 && !slices.EqualFunc(s.ClusterBy, m.ClusteredBy, isColumn):
		return sqlerr.New("DELTA_CLUSTERING_COLUMNS_MISMATCH", "%s is not clustered by those columns.", t.Name).
			WithHint("ALTER TABLE ... CLUSTER BY changes them.")
	default:
		return nil
	}
}

// overwriteSchema replaces a table's columns and partitions, and keeps the rest of its definition.
func (s saving) overwriteSchema(t *catalog.Table) error {
	m := t.Logged
	c := s.creation()
	c.Storage.Format = deltaFormat
	c.Comment = m.Comment
	c.Properties = m.Properties
	if t.ByPath {
		c.SavedAs = string(s.Mode)
	}
	if len(c.ClusterBy) == 0 && len(c.PartitionedBy) == 0 {
		for _, path := range m.ClusteredBy {
			c.ClusterBy = append(c.ClusterBy, statement.Name{Parts: path})
		}
	}
	for _, check := range m.Checks {
		if check.Name == "" { // it belongs to one of the old columns
			continue
		}
		condition, err := s.scope.Parser().Expression(check.Condition)
		if err != nil {
			return err
		}
		kept := &statement.Expression{Expr: condition, Text: check.Condition}
		c.Constraints = append(c.Constraints, statement.Constraint{Name: check.Name, Kind: "CHECK", Check: kept})
	}
	return s.create(c)
}
