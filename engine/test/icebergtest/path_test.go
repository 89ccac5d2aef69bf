package icebergtest

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"matchbook/engine/test/laketest"
)

const (
	story         = "lake/shop/story"
	storyMetadata = story + "/metadata/"
	hint          = storyMetadata + "version-hint.text"
	readStory     = "SELECT id FROM iceberg.`$d/" + story + "`"
)

func TestATableIsReadByItsPath(t *testing.T) {
	l := newLake(t)
	l.Exec("USE spark_catalog", "CREATE TABLE named USING iceberg LOCATION '$d/"+story+"'",
		"CREATE TEMP VIEW viewed USING iceberg OPTIONS (path '$d/"+story+"')")
	for _, table := range []string{
		"iceberg.`$d/" + story + "`", "ICEBERG.`file://$d/" + story + "/`", "'$d/" + story + "'", "named", "viewed",
		"read_files('$d/" + story + "', format => 'iceberg')", "'$d/" + storyMetadata + "v9.metadata.json'",
	} {
		l.Expect("SELECT id FROM "+table, "1", "4")
	}
	l.Expect("SELECT id FROM iceberg.`$d/"+storyMetadata+"v2.metadata.json`", "1")
	l.Expect("SELECT id FROM iceberg.`$d/lake/shop/kinds/metadata/v2.gz.metadata.json`", "1", "2")
	for _, table := range []string{
		"named.SNAPSHOTS", "default.named.snapshots", "spark_catalog.default.named.snapshots",
		"iceberg.`$d/" + story + "`.snapshots", "'$d/" + story + "#snapshots'",
	} {
		l.Expect("SELECT count(*) FROM "+table, "5")
	}
	l.Expect("SELECT count(DISTINCT _metadata.file_name) FROM named WHERE input_file_name() LIKE '%.parquet'", "2")
	l.Expect("SHOW COLUMNS IN named", "id", "word")

	l.Exec("DROP TABLE named")
	l.Expect(readStory, "1", "4")
	l.ExpectError("SELECT * FROM iceberg.`$d/nothing`", "PATH_NOT_FOUND")
	l.ExpectError("SELECT * FROM iceberg.`$d/lake`", "ICEBERG_TABLE_NOT_FOUND")
	l.ExpectError("CREATE TABLE t USING iceberg LOCATION '$d/nothing'", "PATH_NOT_FOUND")
	l.ExpectError("SELECT * FROM parquet.`$d/"+story+"/data`", "NOT_IMPLEMENTED", "iceberg.`")
}

func TestTheHintMayBeStaleOrAbsent(t *testing.T) {
	l := newLake(t)
	for _, content := range []string{"3\n", "", "99", "nonsense"} {
		l.Write(hint, content)
		l.Expect(readStory, "1", "4")
	}
	l.Check(os.Remove(l.Path(hint)))
	l.Expect(readStory, "1", "4")
}

// nameAsACatalog gives the metadata files of story the names that a catalog would, and takes away the hint.
func nameAsACatalog(l laketest.Lake) {
	l.Check(os.Remove(l.Path(hint)))
	for version := range 9 {
		former := fmt.Sprintf("%sv%d.metadata.json", storyMetadata, version+1)
		l.Check(os.Rename(l.Path(former), l.Path(fmt.Sprintf("%s%05d-aa.metadata.json", storyMetadata, version))))
	}
}

func TestRivalMetadataFilesAreAmbiguous(t *testing.T) {
	l := newLake(t)
	nameAsACatalog(l)
	l.Write(storyMetadata+"00004-bb.metadata.json", l.Read(storyMetadata+"00001-aa.metadata.json"))
	l.Expect(readStory, "1", "4")

	l.Write(storyMetadata+"00008-bb.metadata.json", l.Read(storyMetadata+"00001-aa.metadata.json"))
	l.ExpectError(readStory, "ICEBERG_AMBIGUOUS_METADATA", "00008-aa.metadata.json and 00008-bb.metadata.json")
	for _, content := range []string{"00008-bb", "00008-bb.metadata.json", "1"} {
		l.Write(hint, content)
		l.Expect(readStory, "1")
	}
}

func TestATableThatWasMadeAgainIsAmbiguous(t *testing.T) {
	l := newLake(t)
	nameAsACatalog(l)
	l.Write(storyMetadata+"00000-bb.metadata.json", l.Read("lake/shop/empty/metadata/v1.metadata.json"))
	l.ExpectError(readStory, "ICEBERG_AMBIGUOUS_METADATA", "different tables")
}

func TestACopyNeverReadsTheOriginal(t *testing.T) {
	l := newLake(t)
	// The manifests name files under warehouse, where this session could reach nothing.
	l.Check(os.Remove(l.Path(fileOf(l, "SELECT min(file_path) FROM story.files"))))
	l.ExpectError(readStory, "FILE_NOT_EXIST", "was written at "+warehouse+"/shop/story")
}

func TestWritesAreRefusedAndChangeNothing(t *testing.T) {
	l := newLake(t)
	const path = "iceberg.`$d/" + story + "`"
	l.Exec("USE spark_catalog", "CREATE TABLE named USING iceberg LOCATION '$d/"+story+"'",
		"CREATE TABLE plain USING parquet AS SELECT 1 AS id")
	before := contentsOf(l)

	for _, table := range []string{"lake.shop.story", "lake.shop.story.branch_draft", "named", path} {
		for statement, name := range map[string]string{
			"INSERT INTO ? VALUES (5, 'five')":      "INSERT",
			"INSERT OVERWRITE ? VALUES (5, 'five')": "INSERT",
			"UPDATE ? SET id = 0":                   "UPDATE",
			"DELETE FROM ?":                         "DELETE",
			"TRUNCATE TABLE ?":                      "TRUNCATE",
			"ALTER TABLE ? ADD COLUMN n INT":        "ALTER TABLE",
			"ALTER TABLE ? DROP PARTITION (id = 1)": "ALTER TABLE",
			"COMMENT ON TABLE ? IS 'changed'":       "ALTER TABLE",
			"OPTIMIZE ?":                            "OPTIMIZE",
			"VACUUM ?":                              "VACUUM",
			"RESTORE TABLE ? TO VERSION AS OF 1":    "RESTORE",
			"DESCRIBE HISTORY ?":                    "DESCRIBE HISTORY",

			"COPY INTO ? FROM '$d/warehouse/plain' FILEFORMAT = PARQUET":           "COPY INTO",
			"MERGE INTO ? t USING plain s ON t.id = s.id WHEN MATCHED THEN DELETE": "MERGE",
		} {
			l.ExpectError(strings.Replace(statement, "?", table, 1), "NOT_IMPLEMENTED", name)
		}
	}
	for _, statement := range []string{
		"CREATE TABLE lake.shop.t (id INT)", "CREATE TABLE lake.shop.t USING iceberg AS SELECT 1",
		"CREATE VIEW lake.shop.v AS SELECT 1", "CREATE DATABASE lake.other", "DROP DATABASE lake.shop CASCADE",
		"DROP TABLE lake.shop.story", "DROP TABLE named.snapshots", "ALTER TABLE lake.shop.story RENAME TO tale",
		"ALTER TABLE lake.shop.story SET LOCATION '$d/lake/shop/empty'",
		"CREATE OR REPLACE TABLE lake.shop.story USING parquet LOCATION '$d/new' AS SELECT 1",
		"CREATE OR REPLACE TABLE named USING delta AS SELECT 1",
		"CREATE OR REPLACE TABLE plain USING iceberg AS SELECT 1",
		"CREATE TABLE t (id INT) USING iceberg", "CREATE TABLE t (id INT) USING iceberg LOCATION '$d/new'",
		"CREATE TABLE t USING iceberg LOCATION '$d/" + story + "' AS SELECT 1",
		"CREATE TABLE t (id INT) USING iceberg PARTITIONED BY (bucket(2, id))",
		"CREATE STREAM s USING iceberg OPTIONS (path '$d/" + story + "')",
		"INSERT OVERWRITE DIRECTORY '$d/new' USING iceberg SELECT 1",
		"INSERT OVERWRITE DIRECTORY '$d/" + story + "' USING parquet SELECT 1",
		"CALL lake.system.expire_snapshots('shop.story')",
		"ALTER TABLE lake.shop.story CREATE BRANCH other", "ALTER TABLE lake.shop.story DROP TAG `V1.0`",
		"ALTER TABLE lake.shop.story ADD PARTITION FIELD bucket(2, id)",
		"ALTER TABLE lake.shop.story WRITE ORDERED BY id",
	} {
		l.ExpectError(statement, "NOT_IMPLEMENTED")
	}
	l.ExpectError("DROP TABLE lake.shop.story", "DROP TABLE in the catalog lake")
	l.ExpectError("CREATE TABLE lake.shop.t (id INT)", "CREATE TABLE in the catalog lake")
	l.ExpectError("DROP DATABASE lake.shop CASCADE", "DROP DATABASE in the catalog lake")
	if after := contentsOf(l); after != before {
		t.Errorf("the files were\n%s\nand are\n%s", before, after)
	}
}

// contentsOf lists the files in $d, with their sizes and times.
func contentsOf(l laketest.Lake) string {
	var listed strings.Builder
	l.Check(filepath.Walk(l.Folder, func(path string, info os.FileInfo, err error) error {
		if err == nil && !info.IsDir() {
			fmt.Fprintln(&listed, path, info.Size(), info.ModTime())
		}
		return err
	}))
	return listed.String()
}
