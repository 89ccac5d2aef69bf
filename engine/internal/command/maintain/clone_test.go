package maintain_test

import (
	"os"
	"strings"
	"testing"
)

func TestRestoreNeverGoesBackOnWhatWasGivenOut(t *testing.T) {
	l := newLake(t, `CREATE TABLE $t (id BIGINT GENERATED ALWAYS AS IDENTITY (START WITH -1 INCREMENT BY -1), a INT)
		USING delta TBLPROPERTIES (delta.columnMapping.mode = 'name', delta.enableInCommitTimestamps = true)`,
		"INSERT INTO $t (a) VALUES (1)", "ALTER TABLE $t ADD COLUMN b INT", "ALTER TABLE $t RENAME COLUMN id TO k",
		"ALTER TABLE $t SET TBLPROPERTIES (delta.enableDeletionVectors = true)", "INSERT INTO $t (a) VALUES (2)",
		"RESTORE $t TO VERSION AS OF 1", "INSERT INTO $t (a) VALUES (3)")
	l.Expect("SELECT id, a FROM $t", "-1|1", "-3|3")
	l.Expect("SELECT minReaderVersion, properties['delta.columnMapping.maxColumnId'], "+
		"properties['delta.enableDeletionVectors'] FROM (DESCRIBE DETAIL $t)", "3|3|NULL")
}

func TestRestoreFeedsItsChanges(t *testing.T) {
	l := newLake(t, `CREATE TABLE $t USING delta TBLPROPERTIES (delta.enableDeletionVectors = true,
		delta.enableChangeDataFeed = true) AS SELECT id FROM range(3)`,
		"UPDATE $t SET id = 7 WHERE id = 1", "RESTORE $t TO VERSION AS OF 0", "RESTORE $t TO VERSION AS OF 1")
	l.Expect("SELECT _commit_version, _change_type, id FROM table_changes_by_path('$d/t', 2)",
		"2|delete|7", "2|insert|1", "3|delete|1", "3|insert|7")
}

func TestClonesGoTheirOwnWay(t *testing.T) {
	l := newLake(t, unguarded, `CREATE TABLE $t USING delta PARTITIONED BY (p)
		TBLPROPERTIES (delta.enableDeletionVectors = true) AS SELECT id, 'a b%' AS p FROM range(4)`,
		"DELETE FROM $t WHERE id = 0", "CREATE TABLE shallow SHALLOW CLONE $t LOCATION '$d/s'",
		"CREATE TABLE deep DEEP CLONE shallow TBLPROPERTIES (delta.columnMapping.mode = 'name')",
		"CREATE TABLE early SHALLOW CLONE $t VERSION AS OF 0",
		"DELETE FROM shallow WHERE id = 1", "VACUUM shallow RETAIN 0 HOURS")
	l.Expect("SELECT id FROM $t", "1", "2", "3")
	l.Expect("SELECT count(*) FROM early", "4")
	l.Expect("TABLE shallow", "2|a b%", "3|a b%")
	l.expectFiles("s/*/*.parquet", 0)

	l.Exec("CREATE OR REPLACE TABLE $t SHALLOW CLONE shallow", "VACUUM $t RETAIN 0 HOURS")
	l.Expect("SELECT id FROM $t", "2", "3")
	l.Check(os.RemoveAll(l.Path("t")))
	l.Expect("TABLE deep", "1|a b%", "2|a b%", "3|a b%")
	l.ExpectError("CREATE TABLE broken SHALLOW CLONE early", "FILE_NOT_EXIST")
	l.ExpectError("TABLE broken", "TABLE_OR_VIEW_NOT_FOUND")
}

func TestACloneDestroysNothing(t *testing.T) {
	l := newLake(t, "CREATE TABLE plain AS SELECT 1 AS a", "CREATE TABLE $t SHALLOW CLONE plain")
	l.ExpectError("CREATE OR REPLACE TABLE plain SHALLOW CLONE plain", "REPLACE_SAME_TABLE")
	l.ExpectError("CREATE OR REPLACE TABLE plain SHALLOW CLONE $t", "REPLACE_SAME_TABLE")
	l.ExpectError("CREATE OR REPLACE TABLE $t SHALLOW CLONE $t", "REPLACE_SAME_TABLE")
	l.ExpectError("CREATE TABLE other SHALLOW CLONE plain LOCATION '$d/t'", "NON_EMPTY_LOCATION")
	l.Expect("TABLE plain UNION ALL TABLE $t", "1", "1")
	l.Exec("CREATE OR REPLACE TABLE plain DEEP CLONE plain", "UPDATE plain SET a = 2")
	l.Expect("TABLE plain", "2")
	if commit := l.Read(commitName(0)); !strings.Contains(commit, `"path":"file:/`) {
		t.Errorf("a shallow clone commits %s", commit)
	}
}
