package warehouse_test

import (
	"os"
	"path/filepath"
	"testing"
)

// The warehouse in testdata was written by format 1, with the statements in catalogs.sql, and is never written again.
func TestCatalogsOfFormat1StayReadable(t *testing.T) {
	s := open(t, "testdata/catalogs1")
	expect(t, s, "SHOW CATALOGS", "main\nspark_catalog")
	expect(t, s, "DESCRIBE CATALOG main", "Catalog Name\tmain\nComment\tthe lake")
	expect(t, s, "TABLE main.bronze.orders", "1\tnorth")
	expect(t, s, "TABLE main.default.shops", "north")
}

func TestSessionsShareCatalogs(t *testing.T) {
	warehouse := t.TempDir()
	first, second := open(t, warehouse), open(t, warehouse)
	expect(t, first, "CREATE CATALOG Main", "")
	expect(t, second, "CREATE TABLE main.default.t AS SELECT 1 AS n", "")
	expect(t, first, "TABLE MAIN.default.t", "1")
	expect(t, second, "USE CATALOG main", "")
	expect(t, first, "DROP CATALOG main CASCADE", "")
	expect(t, second, "CREATE TABLE t (n INT)", "error CATALOG_NOT_FOUND")
	expect(t, second, "USE CATALOG spark_catalog", "")
	if _, err := os.Stat(filepath.Join(warehouse, "main.catalog")); err == nil {
		t.Error("the catalog's folder is left")
	}
}

func TestDroppingACatalogKeepsFilesThatAreNotItsOwn(t *testing.T) {
	warehouse := t.TempDir()
	s, inside := open(t, warehouse), filepath.Join(warehouse, "main.catalog", "stray")
	expect(t, s, "CREATE CATALOG main", "")
	expect(t, s, "CREATE TABLE guest LOCATION '"+inside+"' AS SELECT 5 AS n", "")
	expect(t, s, "CREATE TABLE main.default.external USING parquet LOCATION '"+inside+"'", "")
	expect(t, s, "CREATE TABLE main.default.own AS SELECT 6 AS n", "")
	expect(t, s, "DROP CATALOG main CASCADE", "")
	expect(t, s, "TABLE guest", "5")
	expect(t, s, "CREATE CATALOG main", "")
	expect(t, s, "SHOW TABLES IN main.default", "")
	expect(t, s, "CREATE TABLE main.default.own AS SELECT 7 AS n", "")
}

func TestACatalogDoesNotTakeOverAnotherWarehouse(t *testing.T) {
	warehouse := t.TempDir()
	expect(t, open(t, filepath.Join(warehouse, "main.catalog")), "CREATE TABLE t (n INT)", "")
	expect(t, open(t, warehouse), "CREATE CATALOG main", "error LOCATION_ALREADY_EXISTS")
	expect(t, open(t, warehouse), "CREATE CATALOG `../up`", "error INVALID_SCHEMA_OR_RELATION_NAME")
}
