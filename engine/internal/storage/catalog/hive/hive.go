// Package hive is the catalog of a Hive metastore, for reading.
package hive

import (
	"context"
	"slices"
	"strings"

	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/storage/catalog"
	"matchbook/engine/internal/storage/catalog/fileio"
	"matchbook/engine/internal/storage/catalog/hive/thrift"
	"matchbook/engine/internal/storage/store"
	"matchbook/engine/internal/storage/table"
)

// Type is the value of spark.sql.catalog.NAME for such a catalog.
const Type = "hive"

// Open implements catalog.Provider. It asks the metastore nothing.
func Open(_ context.Context, name string, options map[string]string, stores store.Router) (catalog.Catalog, error) {
	c, err := newClient(name, options)
	if err != nil {
		return nil, err
	}
	settings, err := fileio.Settings(options)
	if err != nil {
		return nil, err
	}
	handout := &table.Handout{Settings: map[string]store.Settings{"": settings}}
	return &metastore{client: c, name: name, stores: stores, handout: handout}, nil
}

type metastore struct {
	client
	name    string
	stores  store.Router
	handout *table.Handout
}

func (m *metastore) Databases(ctx context.Context) ([]string, error) {
	return m.names(ctx, "get_all_databases", nil)
}

func (m *metastore) Database(ctx context.Context, name string) (*catalog.Database, error) {
	const noSuchObject = 1
	result, err := m.call(ctx, "get_database", thrift.Record{1: name})
	if isThrown(err, noSuchObject) {
		return nil, nil
	}
	if err != nil {
		return nil, explain(err)
	}
	d := result.Record(0)
	return &catalog.Database{
		Catalog: m.name, Name: name, Comment: d.Text(2), Location: m.pathOf(d.Text(3)), Properties: d.Map(4),
	}, nil
}

// pathOf leaves a location as it is if no store has it. Reading there says so.
func (m *metastore) pathOf(location string) string {
	if path, err := m.stores.Resolve(location); err == nil {
		return path
	}
	return location
}

func (m *metastore) Tables() catalog.Definitions[catalog.Table] { return m }

func (m *metastore) Get(ctx context.Context, name catalog.Name) (*catalog.Table, error) {
	record, err := m.table(ctx, name.Database, name.Object)
	if record == nil || err != nil {
		return nil, err
	}
	stored := tableOf(record)
	if stored.hasAvroSchema() { // behind which the columns that the metastore keeps may lag
		result, err := m.call(ctx, "get_fields", thrift.Record{1: stored.database, 2: stored.name})
		if err == nil {
			stored.columns = result.Records(0)
		} else if len(stored.columns) == 0 || ctx.Err() != nil { // not every server has the SerDe that would tell
			return nil, explain(err)
		}
	}
	return m.describe(stored), nil
}

func (m *metastore) List(ctx context.Context, database string) ([]catalog.Name, error) {
	names, err := m.names(ctx, "get_all_tables", thrift.Record{1: database})
	return slice.Map(names, catalog.Namespace{Catalog: m.name, Database: database}.Name), err
}

// batch is how many tables or partitions one call asks for.
const batch = 300

// Outlines implements catalog.Outlining.
func (m *metastore) Outlines(ctx context.Context, database string) (all []*catalog.Table, _ error) {
	names, err := m.names(ctx, "get_all_tables", thrift.Record{1: database})
	if err != nil {
		return nil, err
	}
	for some := range slices.Chunk(names, batch) {
		records, err := m.tables(ctx, database, some)
		if err != nil {
			return nil, err
		}
		for _, record := range records {
			all = append(all, m.describe(tableOf(record)))
		}
	}
	slices.SortFunc(all, func(a, b *catalog.Table) int { return strings.Compare(a.Name.Object, b.Name.Object) })
	return all, nil
}
