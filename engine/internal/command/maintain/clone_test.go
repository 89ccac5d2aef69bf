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
	l.Exec("UPDATE $t SET a = 3", "CREATE OR REPLACE TABLE plain DEEP CLONE plain", "UPDATE plain SET a = 2")
	l.Expect("TABLE plain", "2")
	if commit := l.Read(commitName(0)); !strings.Contains(commit, `"path":"file:/`) {
		t.Errorf("a shallow clone commits %s", commit)
	}
}

const hasClone = "TABLE_HAS_SHALLOW_CLONE"

func TestASourceStaysWhileItsClonesNeedIt(t *testing.T) {
	l := newLake(t, "CREATE TABLE s USING delta PARTITIONED BY (p) AS SELECT 1 AS a, 2 AS p",
		"CREATE TABLE c SHALLOW CLONE s")
	expectKept := func(clone string) {
		t.Helper()
		l.ExpectError("DROP TABLE s", hasClone)
		l.ExpectError("ALTER TABLE s RENAME TO moved", hasClone)
		l.ExpectError("CREATE OR REPLACE TABLE s USING parquet AS SELECT 3 AS a", hasClone)
		l.ExpectError("CREATE OR REPLACE TABLE s USING parquet LOCATION '$d/new' AS SELECT 3 AS a", hasClone)
		l.Expect("TABLE s UNION ALL TABLE "+clone, "1|2", "1|2")
	}
	expectKept("c")
	l.Exec("ALTER TABLE c RENAME TO renamed")
	expectKept("renamed")
	l.Exec("CREATE TABLE second SHALLOW CLONE renamed", "DROP TABLE renamed")
	expectKept("second")
	l.Exec("CREATE TABLE third USING parquet AS SELECT 0 AS z", "CREATE OR REPLACE TABLE third SHALLOW CLONE second",
		"DROP TABLE second")
	expectKept("third")

	l.Exec("UPDATE third SET a = 5", "ALTER TABLE s RENAME TO moved", "DROP TABLE moved")
	l.Expect("TABLE third", "5|2")
}

func TestACascadeDropsAllOrNothing(t *testing.T) {
	l := newLake(t, "CREATE CATALOG k", "CREATE DATABASE k.one", "CREATE DATABASE k.two",
		"CREATE TABLE k.one.a AS SELECT 0 AS a", "CREATE TABLE k.one.s USING delta AS SELECT 1 AS a",
		"CREATE TABLE k.one.t SHALLOW CLONE k.one.s", "CREATE TABLE k.two.c SHALLOW CLONE k.one.s",
		"CREATE TABLE outer_clone SHALLOW CLONE k.two.c")
	l.ExpectError("DROP CATALOG k CASCADE", hasClone)
	l.Exec("DROP TABLE outer_clone")
	l.ExpectError("DROP DATABASE k.one CASCADE", hasClone)
	l.Expect("TABLE k.one.a UNION ALL TABLE k.one.t UNION ALL TABLE k.two.c", "0", "1", "1")
	l.Exec("DROP CATALOG k CASCADE")
}

func TestVacuumKeepsWhatClonesNeed(t *testing.T) {
	l := newLake(t, unguarded, `CREATE TABLE $t USING delta TBLPROPERTIES (delta.enableDeletionVectors = true)
		AS SELECT id FROM range(3)`, "DELETE FROM $t WHERE id = 0", "CREATE TABLE c SHALLOW CLONE $t",
		"INSERT OVERWRITE $t VALUES (7)", "VACUUM $t RETAIN 0 HOURS")
	l.Expect("TABLE c", "1", "2")
	l.expectFiles("t/*.bin", 1)
	l.Exec("DROP TABLE c", "VACUUM $t RETAIN 0 HOURS")
	l.expectFiles("t/*.bin", 0)
	l.expectFiles("t/*.parquet", 1)
}

func TestAPlainSourceKeepsWhatClonesNeed(t *testing.T) {
	l := newLake(t, "CREATE TABLE s USING parquet PARTITIONED BY (p) AS SELECT 1 AS a, 2 AS p",
		"CREATE TABLE c SHALLOW CLONE s", "INSERT INTO s VALUES (3, 4)", "ALTER TABLE s DROP PARTITION (p = 4)")
	for _, sql := range []string{
		"DROP TABLE s", "TRUNCATE TABLE s", "INSERT OVERWRITE s VALUES (5, 6)", "ALTER TABLE s DROP PARTITION (p = 2)",
		"ALTER TABLE s PARTITION (p = 2) RENAME TO PARTITION (p = 3)",
	} {
		l.ExpectError(sql, hasClone)
	}
	l.Expect("TABLE s UNION ALL TABLE c", "1|2", "1|2")
	l.Exec("CONVERT TO DELTA s", "DROP TABLE c", "DROP TABLE s")
}
