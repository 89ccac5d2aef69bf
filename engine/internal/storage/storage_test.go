package storage_test

import (
	"context"
	"slices"
	"strings"
	"testing"

	"matchbook/engine/backend"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/storage"
	"matchbook/engine/internal/storage/catalog"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/internal/storage/store"
	"matchbook/engine/internal/storage/table"
	"matchbook/engine/test/sqltest"
	"matchbook/engine/types"
)

// ledgers is a table format that keeps its tables, which only grow, in memory by their locations.
type ledgers map[string]*ledger

func (ledgers) Claims(_ context.Context, _ table.Host, d table.Definition) bool {
	return d.Format == "ledger"
}

func (all ledgers) Open(_ context.Context, _ table.Host, d table.Definition) (table.Table, error) {
	if all[d.Location] == nil {
		all[d.Location] = &ledger{definition: d}
	}
	return all[d.Location], nil
}

func (all ledgers) Infer(ctx context.Context, host table.Host, d table.Definition) (table.Table, error) {
	return all.Open(ctx, host, d)
}

// ledger is its own sink and transaction.
type ledger struct {
	definition         table.Definition
	committed, pending []*vec.Batch
}

func (l *ledger) Definition() table.Definition { return l.definition }
func (*ledger) Check(context.Context) error    { return nil }

func (l *ledger) Snapshot(context.Context) (source.Snapshot, error) {
	return source.NewMemory(l.definition.Schema, l.committed), nil
}

func (l *ledger) Sink(context.Context, table.Change) (source.Sink, error) { return l, nil }
func (*ledger) Truncate(context.Context, table.PartitionSpec) error       { return context.Canceled }
func (*ledger) Operation() string                                         { return "AppendToLedger" }
func (l *ledger) Begin(context.Context) (source.Transaction, error)       { return l, nil }
func (*ledger) Flush() error                                              { return nil }
func (l *ledger) Close()                                                  { l.pending = nil }

func (l *ledger) Write(b *vec.Batch) error {
	l.pending = append(l.pending, b.Clone())
	return nil
}

func (l *ledger) Commit() error {
	l.committed = slices.Concat(l.committed, l.pending)
	return nil
}

// directory is a catalog that cannot be changed. It has one table of CSV files, files.numbers.
type directory struct{ numbers *catalog.Table }

func openDirectory(_ context.Context, name string, options map[string]string, _ store.Router) (catalog.Catalog, error) {
	return directory{&catalog.Table{
		Name:    catalog.Name{Catalog: name, Database: "files", Object: "numbers"},
		Columns: catalog.Columns([]types.Field{{Name: "n", Type: types.Int}}),
		Storage: &catalog.Storage{Format: "csv", Location: options["path"]},
	}}, nil
}

func (directory) Databases(context.Context) ([]string, error)  { return []string{"files"}, nil }
func (d directory) Tables() catalog.Definitions[catalog.Table] { return d }

func (d directory) Database(_ context.Context, name string) (*catalog.Database, error) {
	if name != "files" {
		return nil, nil
	}
	return &catalog.Database{Catalog: d.numbers.Name.Catalog, Name: name}, nil
}

func (d directory) Get(_ context.Context, name catalog.Name) (*catalog.Table, error) {
	if name != d.numbers.Name {
		return nil, nil
	}
	return d.numbers, nil
}

func (d directory) List(context.Context, string) ([]catalog.Name, error) {
	return []catalog.Name{d.numbers.Name}, nil
}

// run runs pairs of a statement and the start of its answer.
func run(t *testing.T, s backend.Backend, pairs ...string) {
	t.Helper()
	for pair := range slices.Chunk(pairs, 2) {
		got := strings.Join(sqltest.Answer(t, s, pair[0]), "\n")
		if !strings.HasPrefix(got, pair[1]) || pair[1] == "" && got != "" {
			t.Errorf("%s: got %q, want %q", pair[0], got, pair[1])
		}
	}
}

func TestATableFormatNeedsOnlyItsRegistration(t *testing.T) {
	register := func(r *storage.Registry) {
		r.TableFormats = slices.Insert(r.TableFormats, 0, table.Provider(ledgers{}))
	}
	s := sqltest.Open(t, sqltest.Condition{Register: register})
	run(t, s,
		"CREATE TABLE t USING ledger LOCATION '/books/t' AS SELECT id FROM range(3)", "",
		"INSERT INTO t VALUES (10), (20)", "",
		"INSERT INTO t SELECT 1 DIV (2 - id) FROM range(5)", "error DIVIDE_BY_ZERO",
		"SELECT count(*), sum(id) FROM t", "5\t33",
		"SELECT max(id) FROM ledger.`/books/t`", "20",
		"EXPLAIN INSERT INTO t VALUES (1)", "== Physical Plan ==\nAppendToLedger spark_catalog.default.t, ledger",
		"ALTER TABLE t ADD PARTITION (id = 1)", "error NOT_IMPLEMENTED",
	)
}

func TestACatalogNeedsOnlyItsRegistration(t *testing.T) {
	folder := t.TempDir()
	s := sqltest.Open(t, sqltest.Condition{
		Register: func(r *storage.Registry) { r.Catalogs["directory"] = openDirectory },
		Settings: map[string]string{"spark.sql.catalog.far": "directory", "spark.sql.catalog.far.path": folder},
	})
	run(t, s,
		"INSERT OVERWRITE DIRECTORY '"+folder+"' USING csv VALUES (1), (2)", "",
		"SELECT sum(far.files.numbers.n) FROM far.files.numbers", "3",
		"USE far.files", "",
		"SHOW TABLES", "numbers",
		"CREATE TEMP VIEW v AS SELECT abs(-n) AS n FROM numbers", "",
		"CREATE TABLE spark_catalog.default.copy AS TABLE v", "",
		"SELECT sum(n) FROM spark_catalog.default.copy", "3",
	)
	for _, change := range []string{
		"CREATE TABLE t AS SELECT 1 AS n",
		"CREATE DATABASE d",
		"CREATE VIEW w AS SELECT 1 AS n",
		"CREATE FUNCTION f() RETURN 1",
		"ALTER TABLE numbers RENAME TO other",
		"ALTER TABLE numbers ADD COLUMN m INT",
		"DROP TABLE numbers",
		"DROP DATABASE files CASCADE",
	} {
		run(t, s, change, "error NOT_IMPLEMENTED")
	}
}

func TestASecondWarehouseIsACatalog(t *testing.T) {
	folder := t.TempDir()
	named := func(name string) backend.Backend {
		key := "spark.sql.catalog." + name
		settings := map[string]string{key: "warehouse", key + ".warehouse": folder}
		return sqltest.Open(t, sqltest.Condition{Settings: settings})
	}
	run(t, named("lake"),
		"SHOW CATALOGS", "lake\nspark_catalog",
		"CREATE TABLE t AS SELECT 'home' AS place", "",
		"CREATE TABLE lake.default.t AS SELECT 'lake' AS place", "",
		"CREATE VIEW lake.default.of_home AS TABLE t", "",
		"USE CATALOG lake", "",
		"CREATE VIEW of_lake AS TABLE t", "",
		"CREATE DATABASE d", "",
		"CREATE FUNCTION d.twice(n INT) RETURN 2 * n", "",
		"SELECT current_catalog(), current_schema(), place, d.twice(2) FROM t", "lake\tdefault\tlake\t4",
		"TABLE of_home", "home",
		"SHOW DATABASES", "d\ndefault",
		"SHOW DATABASES IN spark_catalog", "default",
		"SHOW CREATE TABLE t", "CREATE TABLE lake.default.t (",
		"ALTER TABLE t RENAME TO spark_catalog.default.u", "error _LEGACY_ERROR_TEMP_1073",
		"USE CATALOG pond", "error CATALOG_NOT_FOUND",
		"SET CATALOG spark_catalog", "",
		"SELECT * FROM t, lake.default.of_lake", "home\tlake",
		"SET spark.sql.catalog.jdbc = org.example.Jdbc", "spark.sql.catalog.jdbc",
		"TABLE jdbc.d.t", "error NOT_IMPLEMENTED",
	)
	run(t, named("renamed"), "TABLE renamed.default.of_lake", "lake")
}
