package hive

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"matchbook/engine/internal/compile/parser/serde"
	"matchbook/engine/internal/run/codec"
	"matchbook/engine/internal/storage/catalog"
	"matchbook/engine/internal/storage/catalog/hive/thrift"
	"matchbook/engine/sqlerr"
)

// storedTable is the metastore's Table.
type storedTable struct {
	descriptor
	database, name string
	created        time.Time
	partitionKeys  []thrift.Record
	parameters     map[string]string
	viewText       string
	isView         bool
}

// descriptor is its StorageDescriptor, which a partition has too.
type descriptor struct {
	columns       []thrift.Record
	location      string
	classes       serde.Classes
	ofSerDe       map[string]string
	hasSubfolders bool
}

func tableOf(r thrift.Record) storedTable {
	return storedTable{
		descriptor:    descriptorOf(r.Record(7)),
		name:          r.Text(1),
		database:      r.Text(2),
		created:       time.Unix(r.Number(4), 0),
		partitionKeys: r.Records(8),
		parameters:    r.Map(9),
		viewText:      cmp.Or(r.Text(11), r.Text(10)), // with its names qualified, or else as it was written
		isView:        r.Text(12) == "VIRTUAL_VIEW",
	}
}

func descriptorOf(r thrift.Record) descriptor {
	serDe := r.Record(7)
	return descriptor{
		columns:       r.Records(1),
		location:      r.Text(2),
		classes:       serde.Classes{SerDe: serDe.Text(2), Input: r.Text(3), Output: r.Text(4)},
		ofSerDe:       serDe.Map(3),
		hasSubfolders: r.Flag(12),
	}
}

func (t storedTable) hasAvroSchema() bool {
	return slices.ContainsFunc([]string{"avro.schema.literal", "avro.schema.url"}, func(key string) bool {
		return t.parameters[key] != "" || t.ofSerDe[key] != ""
	})
}

// The parameters in which Spark keeps what Hive has no place for.
const (
	sparkPrefix = "spark.sql."
	providerKey = "spark.sql.sources.provider"
)

// describe returns a table that can be listed and described even if it cannot be read. Opening it then says why.
func (m *metastore) describe(stored storedTable) *catalog.Table {
	t := &catalog.Table{
		Name:       catalog.Namespace{Catalog: m.name, Database: strings.ToLower(stored.database)}.Name(stored.name),
		Created:    stored.created,
		Comment:    stored.parameters["comment"],
		Properties: maps.Clone(stored.parameters),
	}
	maps.DeleteFunc(t.Properties, func(key, _ string) bool {
		isSparks := strings.HasPrefix(key, sparkPrefix) || stored.isView && strings.HasPrefix(key, viewPrefix)
		return isSparks || key == "comment" || key == "EXTERNAL"
	})

	var err error
	if stored.isView {
		err = m.describeView(t, stored)
	} else {
		err = m.describeFiles(t, stored)
	}
	if err != nil {
		t.View = nil
		t.Storage = &catalog.Storage{Format: Type, Location: cmp.Or(m.pathOf(stored.location), "?"), Unreadable: err}
	}
	return t
}

func (m *metastore) describeFiles(t *catalog.Table, stored storedTable) (err error) {
	s := &catalog.Storage{IsFrozen: true, Handout: m.handout}
	t.Storage = s
	provider := strings.ToLower(stored.parameters[providerKey])
	// For a format that Hive lacks, Spark gives the table a placeholder for its location.
	location := stored.location
	if provider != "" && provider != Type {
		location = codec.NewOptions(stored.ofSerDe).Text(location, "path")
	}

	handler := stored.parameters["storage_handler"]
	switch log := serde.Log(handler, stored.parameters); {
	case log == "iceberg": // whose current version only the metastore knows
		s.Format, location = log, cmp.Or(stored.parameters["metadata_location"], location)
	case log != "":
		s.Format = log
	case handler != "":
		err = sqlerr.NotImplemented("the storage handler %s", handler)
	default:
		err = m.describePlain(t, stored, provider)
	}
	if err != nil {
		return err
	}
	s.Location, err = m.stores.Resolve(location)
	return err
}

func (m *metastore) describePlain(t *catalog.Table, stored storedTable, provider string) (err error) {
	s := t.Storage
	s.Hive = provider == "" || provider == Type
	s.Format, s.Options, err = stored.formatOf(stored.descriptor, provider)
	if err != nil {
		return err
	}
	t.Columns, s.Partitioned, err = stored.allColumns(s.Format, s.Hive)
	if err != nil {
		return err
	}
	// Without that parameter, the partitions of Spark's own tables are their folders.
	if s.Partitioned > 0 && (s.Hive || stored.parameters["spark.sql.partitionProvider"] == "catalog") {
		s.Register = register{client: m.client, table: stored, provider: provider, columns: t.Columns}
	}
	return serde.CheckProperties(stored.parameters)
}

// sparkFormats has the longer names by which Spark knows some formats.
var sparkFormats = map[string]string{
	"org.apache.spark.sql.parquet": "parquet", "org.apache.spark.sql.json": "json",
	"org.apache.spark.sql.hive.orc": "orc", "org.apache.spark.sql.avro": "avro",
	"org.apache.spark.sql.avro.avrofileformat": "avro", "com.databricks.spark.avro": "avro",
	"com.databricks.spark.csv": "csv",
}

// formatOf returns that of the table's files, or of one partition's.
func (t storedTable) formatOf(d descriptor, provider string) (name string, options map[string]string, err error) {
	isSparks := provider != "" && provider != Type
	if isSparks {
		d = t.descriptor // Spark goes by the table alone
	}
	options = map[string]string{}
	if d.classes.SerDe == t.classes.SerDe {
		maps.Copy(options, t.ofSerDe)
	}
	maps.Copy(options, d.ofSerDe)
	maps.DeleteFunc(options, func(key, _ string) bool {
		return strings.EqualFold(key, "path") || isSparks && key == "serialization.format"
	})
	if d.hasSubfolders { // as those of a skewed table
		options["recursiveFileLookup"] = "true"
	}
	if isSparks {
		return cmp.Or(sparkFormats[provider], provider), options, nil
	}
	name, err = serde.Classes{SerDe: d.classes.SerDe, Input: d.classes.Input}.Format()
	return name, options, err
}
