package folder_test

import (
	"os"
	"strings"
	"testing"
)

func TestWhichPartitionsAnOverwriteReplaces(t *testing.T) {
	const (
		hive    = "CREATE TABLE t (n INT) PARTITIONED BY (k INT) STORED AS PARQUET"
		plain   = "CREATE TABLE t (n INT, k INT) USING parquet PARTITIONED BY (k)"
		dynamic = plain + "; SET spark.sql.sources.partitionOverwriteMode = dynamic"
		refused = "UNSUPPORTED_OVERWRITE.TABLE"
	)
	for _, c := range []struct{ create, overwrite, want string }{
		{hive, "SELECT 9, 2", "1|1\n9|2"},
		{hive, "PARTITION (k) SELECT n + 10, k FROM t WHERE k = 1", "11|1\n2|2"},
		{hive, "PARTITION (k = 1) SELECT 9 WHERE false", "2|2"},
		{hive, "PARTITION (k = 1) SELECT n FROM t", refused},
		{strings.Replace(hive, "PARQUET", "TEXTFILE", 1), "PARTITION (k = 1) SELECT sum(n) FROM t", "3|1\n2|2"},
		{strings.Replace(hive, " t ", " model ", 1) + "; CREATE TABLE t LIKE model", "SELECT 9, 2", "1|1\n9|2"},
		{plain, "SELECT 9, 2", "9|2"},
		{plain, "SELECT * FROM t", refused},
		{plain + " LOCATION 'd'", "SELECT * FROM parquet.d", refused},
		{plain + " OPTIONS (partitionOverwriteMode 'dynamic')", "SELECT 9, 2", "1|1\n9|2"},
		{
			plain + "; ALTER TABLE t SET SERDEPROPERTIES ('partitionOverwriteMode' = 'dynamic')",
			"SELECT 9, 2",
			"1|1\n9|2",
		},
		{dynamic, "SELECT n + 10, k FROM t WHERE k = 2", "1|1\n12|2"},
		{dynamic, "PARTITION (k = 1) SELECT 9 WHERE false", "2|2"},
		{dynamic, "PARTITION (k = 1) SELECT n FROM t", refused},
	} {
		statements := append(
			strings.Split(c.create, "; "),
			"INSERT INTO t VALUES (1, 1), (2, 2)",
			"INSERT OVERWRITE t "+c.overwrite,
			"SELECT * FROM t ORDER BY k",
		)
		table, _ := read(t, nil, statements...)
		check(t, c.create+c.overwrite, strings.TrimPrefix(table, "n int, k int\n"), "", c.want, "")
	}
}

func TestAnOverwriteFindsAPartitionThatIsSpelledOtherwise(t *testing.T) {
	for _, overwrite := range []string{"PARTITION (k = 7) VALUES (9)", "VALUES (9, 7)"} {
		table, told := read(t, map[string]string{"d/K=07/a": "1\n", "d/k=8/a": "2\n"},
			"CREATE TABLE t (n INT) PARTITIONED BY (k INT) STORED AS TEXTFILE LOCATION 'd'",
			"INSERT OVERWRITE t "+overwrite,
			"SELECT * FROM t ORDER BY k",
		)
		check(t, overwrite, table, told, "n int, k int\n9|7\n2|8", "")
	}
}

func TestAPartitionKeepsItsLocation(t *testing.T) {
	for _, overwrite := range []string{"PARTITION (k = 1) VALUES (9)", "VALUES (9, 1)"} {
		table, told := read(t, map[string]string{"far/a": "1\n"},
			"CREATE TABLE t (n INT, k INT) USING csv PARTITIONED BY (k) LOCATION 'd'",
			"ALTER TABLE t ADD PARTITION (k = 1) LOCATION 'file:far'",
			"INSERT OVERWRITE t "+overwrite,
			"SELECT * FROM csv.far, t",
		)
		check(t, overwrite, table, told, "_c0 string, n int, k int\n9|9|1", "")
	}
}

func TestAWriteSparesWhatIsNotItsTable(t *testing.T) {
	contents := map[string]string{
		"book.ipynb": "{}", "d/book.ipynb": "{}", "d/a.csv": "1\n", "p/k=1/book.ipynb": "{}", "p/k=1/a.csv": "1\n",
	}
	for _, c := range []struct{ options, write, table, deleted string }{
		{"path '.'", "OVERWRITE v VALUES (2)", "UNSUPPORTED_OVERWRITE.PATH", ""},
		{"path '..', recursiveFileLookup true", "OVERWRITE v VALUES (2)", "UNSUPPORTED_OVERWRITE.PATH", ""},
		{"path 'd', pathGlobFilter '*.csv'", "OVERWRITE v VALUES (2)", "n int\n2", "d/a.csv"},
		{"path 'p', pathGlobFilter '*.csv'", "OVERWRITE v VALUES (2, 1)", "n int, k int\n2|1", "p/k=1/a.csv"},
		{"path 'd', pathGlobFilter 'a*'", "INTO v VALUES (2)", "NOT_IMPLEMENTED", ""},
		{"path 'd/*.csv'", "INTO v VALUES (2)", "TASK_WRITE_FAILED", ""},
		{"path 'd/a.csv'", "OVERWRITE DIRECTORY 'd' USING csv SELECT * FROM v", "UNSUPPORTED_OVERWRITE.PATH", ""},
	} {
		table, _ := read(t, contents,
			"CREATE TEMP VIEW v (n INT) USING csv OPTIONS ("+c.options+")", "INSERT "+c.write, "TABLE v")
		check(t, c.options, table, "", c.table, "")
		for path := range contents {
			if _, err := os.Stat(path); (err != nil) != (path == c.deleted) {
				t.Errorf("%s: %s: %v", c.options, path, err)
			}
		}
	}
}

func TestEachPartitionGetsOneFile(t *testing.T) {
	for _, limit := range []string{"1g", "1m"} {
		table, told := read(t, nil, "SET matchbook.memory.limit = "+limit,
			"CREATE TABLE t USING csv PARTITIONED BY (k) LOCATION 'd' "+
				"AS SELECT id, repeat('x', 20) AS s, id % 300 AS k FROM range(90000)",
			"SET matchbook.memory.limit = 1g",
			"SELECT count(DISTINCT _metadata.file_path) AS files, count_if(id % 300 = k) AS placed, "+
				"count(DISTINCT id) AS ids FROM t")
		check(t, limit, table, told, "files bigint, placed bigint, ids bigint\n300|90000|90000", "")
	}
	table, told := read(t, nil,
		"CREATE TABLE t USING parquet OPTIONS (maxRecordsPerFile 40) AS SELECT * FROM range(100)",
		"SELECT count(*) AS n FROM t GROUP BY _metadata.file_path ORDER BY min(id)")
	check(t, "maxRecordsPerFile", table, told, "n bigint\n40\n40\n20", "")
}
