package maintain_test

import (
	"os"
	"testing"
)

func TestConvertChangesNoAnswer(t *testing.T) {
	l := newLake(t, unguarded, `CREATE TABLE t (a INT COMMENT 'first', c CHAR(3), p STRING) USING parquet
		OPTIONS (partitionOverwriteMode 'dynamic', compression 'zstd') PARTITIONED BY (p) COMMENT 'all'
		TBLPROPERTIES (k = 'v')`,
		"INSERT INTO t VALUES (1, 'x', 'a b/%'), (2, 'y', NULL)", "ALTER TABLE t ADD COLUMN d INT DEFAULT 7",
		"ALTER TABLE t ADD PARTITION (p = 'far') LOCATION '$d/far'",
		"INSERT INTO t (a, c, d, p) VALUES (3, 'x', NULL, 'far')")
	const query = "SELECT *, c = 'x' FROM t"
	before := l.Rows(query)
	l.Exec("CONVERT TO DELTA t", "CONVERT TO DELTA t", "VACUUM t RETAIN 0 HOURS")
	l.Expect(query, before...)
	l.Expect("SELECT format, description, properties.k, numFiles FROM (DESCRIBE DETAIL t)", "delta|all|v|3")
	l.Expect("DESCRIBE t a", "col_name|a", "data_type|int", "comment|first")
	if skipped, _ := l.SkippedFiles("SELECT * FROM t WHERE a = 3"); skipped != 2 {
		t.Errorf("%d files are skipped, want 2", skipped)
	}
	l.Exec("INSERT OVERWRITE t (a, p) VALUES (4, 'far')")
	l.Expect("SELECT a, d FROM t", "1|7", "2|7", "4|7")
}

func TestConvertAPath(t *testing.T) {
	l := newLake(t, "CREATE TABLE plain USING parquet PARTITIONED BY (p) LOCATION '$d/t' AS SELECT 1 AS a, '01' AS p")
	l.ExpectError("CONVERT TO DELTA parquet.`$d/t`", "DELTA_UNEXPECTED_NUM_PARTITION_COLUMNS_FROM_FILE_NAME")
	l.ExpectError("CONVERT TO DELTA parquet.`$d/t` PARTITIONED BY (q INT)", "UNEXPECTED_PARTITION_COLUMN_FROM_FILE")
	l.ExpectError("CONVERT TO DELTA parquet.`$d/none`", "PATH_NOT_FOUND")
	for range 2 {
		l.Exec("CONVERT TO DELTA parquet.`$d/t` NO STATISTICS PARTITIONED BY (p STRING)")
	}
	l.Expect("SELECT a, p FROM $t", "1|01")
	if skipped, _ := l.SkippedFiles("SELECT * FROM $t WHERE a = 3"); skipped != 0 {
		t.Error("a file without statistics is skipped")
	}
	l.Exec("CONVERT TO DELTA plain")
	l.Expect("SELECT count(*) FROM (DESCRIBE HISTORY plain)", "1")
}

func TestConvertRefusesWhatItWouldLose(t *testing.T) {
	l := newLake(t, "CREATE TABLE t LOCATION '$d/t' AS SELECT 1 AS a",
		"CREATE TABLE some (a INT) USING parquet OPTIONS (pathGlobFilter 'x*') LOCATION '$d/t'")
	l.ExpectError("CONVERT TO DELTA some", "pathGlobFilter")
	for name, text := range map[string]string{"_stream-q.json": "checkpoint", "notes/a.txt": "a.txt"} {
		l.Write("t/"+name, "{}")
		l.ExpectError("CONVERT TO DELTA t", text)
		l.Check(os.Remove(l.Path("t/" + name)))
	}
	l.expectFiles("t/_delta_log", 0)
	l.Expect("TABLE t", "1")
}

func TestTheNextKernelSettlesAConversionThatWasKilled(t *testing.T) {
	const pending = `{"version": 1, "definition": {"table": {"database": "default", "object": "t"}, "conversion": {
		"becomes": {"name": {"database": "default", "object": "t"}, "storage": {"format": "delta"}},
		"folder": "$d/warehouse/t", "log": "$d/warehouse/t/_delta_log"}}}`
	l := newLake(t, "CREATE TABLE t AS SELECT 1 AS a")
	l.Write("warehouse/.catalog/.pending/table.json", pending)
	l.Expect("SELECT format FROM (DESCRIBE DETAIL t)", "parquet")
	l.Exec("CONVERT TO DELTA parquet.`$d/warehouse/t`")
	l.Write("warehouse/.catalog/.pending/table.json", pending)
	l.Expect("SELECT format, a FROM (DESCRIBE DETAIL t), t", "delta|1")
}
