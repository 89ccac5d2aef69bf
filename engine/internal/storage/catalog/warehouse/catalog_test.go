package warehouse_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"matchbook/engine/backend"
	"matchbook/engine/test/sqltest"
)

func open(t *testing.T, warehouse string) backend.Backend {
	s := sqltest.Open(t, sqltest.Default)
	if _, err := s.Settings.Set("spark.sql.warehouse.dir", warehouse); err != nil {
		t.Fatal(err)
	}
	return s
}

func expect(t *testing.T, s backend.Backend, sql, want string) {
	t.Helper()
	if got := strings.Join(sqltest.Answer(t, s, sql), "\n"); !strings.HasPrefix(got, want) || want == "" && got != "" {
		t.Errorf("%s: got %q, want %q", sql, got, want)
	}
}

// The warehouse in testdata was written by format 1, with the statements in written.sql.
// It must stay readable, and so must never be written again.
func TestFormat1StaysReadable(t *testing.T) {
	s := open(t, "testdata/format1")
	expect(t, s, "SELECT * FROM shop.item ORDER BY id", "1\tnail \t[1.50]\t7\tiron\n2\tnew  \tNULL\t8\tNULL")
	expect(t, s, "SELECT * FROM taxed", "1.20\tNULL")
	expect(t, s, "SELECT * FROM shop.numbers(2)", "0\n1")
	expect(t, s, "SHOW CREATE TABLE shop.item",
		"CREATE TABLE spark_catalog.shop.item (\n  id INT COMMENT 'the key',\n  name CHAR(5) DEFAULT 'new',")
}

func TestSessionsShareAWarehouse(t *testing.T) {
	warehouse := filepath.Join(t.TempDir(), "warehouse")
	first, second := open(t, warehouse), open(t, warehouse)
	expect(t, first, "SHOW TABLES", "")
	if _, err := os.Stat(warehouse); err == nil {
		t.Error("reading created the warehouse")
	}
	expect(t, first, "CREATE TABLE a AS SELECT 1 AS n", "")
	expect(t, second, "CREATE TABLE b AS SELECT n + 1 AS n FROM a", "")
	expect(t, first, "TABLE b", "2")
	expect(t, second, "DROP TABLE a", "")
	expect(t, first, "TABLE a", "error TABLE_OR_VIEW_NOT_FOUND")
	expect(t, first, "TABLE `../tables/b`", "error TABLE_OR_VIEW_NOT_FOUND")
}

func TestAFailedCreationLeavesTheNameFree(t *testing.T) {
	s := open(t, t.TempDir())
	expect(t, s, "CREATE TABLE t AS SELECT 1 / id AS n FROM range(1)", "error DIVIDE_BY_ZERO")
	expect(t, s, "CREATE TABLE t AS SELECT 1 AS n", "")
}

func TestDroppingKeepsFilesThatAreNotTheWarehouses(t *testing.T) {
	s, elsewhere := open(t, t.TempDir()), t.TempDir()
	expect(t, s, "CREATE TABLE t (n INT, p INT) USING csv PARTITIONED BY (p)", "")
	expect(t, s, "ALTER TABLE t ADD PARTITION (p = 1) LOCATION '"+elsewhere+"'", "")
	expect(t, s, "INSERT INTO t VALUES (5, 1), (6, 2)", "")
	expect(t, s, "CREATE TABLE e (n INT) USING csv LOCATION '"+elsewhere+"'", "")
	expect(t, s, "DROP TABLE t", "")
	expect(t, s, "DROP TABLE e", "")
	expect(t, s, "SELECT * FROM csv.`"+elsewhere+"`", "5")
}

func TestADefinitionThatCannotBeReadIsRefused(t *testing.T) {
	warehouse := t.TempDir()
	s := open(t, warehouse)
	expect(t, s, "CREATE TABLE t (n INT)", "")
	for content, want := range map[string]string{
		`{"version": 3, "definition": []}`: "error UNSUPPORTED_CATALOG_VERSION",
		`{"version": 1, "defin`:            "error FAILED_READ_FILE",
	} {
		path := filepath.Join(warehouse, ".catalog/default/tables/t.json")
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		expect(t, s, "TABLE t", want)
		expect(t, s, "CREATE TABLE t (n INT)", want)
	}
}

func TestDefinitionsThatFormat1LeftBelowTheWorkingFolderAreFound(t *testing.T) {
	home, working := t.TempDir(), t.TempDir()
	t.Setenv("HOME", home)
	for _, copied := range [][2]string{
		{"testdata/format1/shop.db", filepath.Join(home, "w/shop.db")},
		{"testdata/format1/.catalog", filepath.Join(working, "~/w/.catalog")},
	} {
		if err := os.CopyFS(copied[1], os.DirFS(copied[0])); err != nil {
			t.Fatal(err)
		}
	}
	t.Chdir(working)
	expect(t, open(t, "~/w"), "SELECT count(*) FROM shop.item", "2")
}

func TestAWarehouseOutOfReachSparesOtherQueries(t *testing.T) {
	s := open(t, "hdfs://cluster/warehouse")
	expect(t, s, "CREATE TEMP VIEW v AS SELECT abs(id) AS n FROM range(2)", "")
	expect(t, s, "SELECT max(n) FROM v", "1")
	expect(t, s, "CREATE TABLE t (n INT)", "error NOT_IMPLEMENTED")
}
