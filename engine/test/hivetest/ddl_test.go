package hivetest

import (
	"strings"
	"testing"

	"matchbook/engine/backend"
	"matchbook/engine/test/laketest"
)

const (
	openX   = "ROW FORMAT SERDE 'org.openx.data.jsonserde.JsonSerDe' "
	hcat    = "ROW FORMAT SERDE 'org.apache.hive.hcatalog.data.JsonSerDe' "
	openCSV = "ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.OpenCSVSerde' "
)

func TestJSONSerDesFindKeysInAnyCase(t *testing.T) {
	l := laketest.New(t)
	l.Write("j/a",
		`{"userId": "7", "Place": {"ZIP": 1}, "tags": {"Red": 2}, "ts": 1500000000123, "raw": {"A": [1.50]}}`+
			"\n\n"+`{"userid": 8, "place": "", "ts": "2024-01-02T03:04:05Z", "a.b": true, "raw": 5}`+"\n")
	const columns = "(userid INT, place STRUCT<zip: INT>, tags MAP<STRING, INT>, " +
		"at TIMESTAMP, raw STRING, a_b BOOLEAN) "
	l.Exec("CREATE EXTERNAL TABLE x " + columns + openX +
		"WITH SERDEPROPERTIES ('mapping.at' = 'ts', 'dots.in.keys' = 'true', 'paths' = 'userId') LOCATION '$d/j'")
	l.Expect("FROM x",
		`7|{"zip":1}|{"red":2}|2017-07-14 02:40:00.123|{"a":[1.50]}|NULL`, "8|NULL|NULL|2024-01-02 03:04:05|5|true")

	l.Exec("CREATE EXTERNAL TABLE h (userid INT, tags MAP<STRING, INT>) " + hcat + "LOCATION '$d/j'")
	l.Expect("FROM h", `7|{"Red":2}`, "8|NULL")
	l.Exec("CREATE EXTERNAL TABLE exact (userid INT) " + openX +
		"WITH SERDEPROPERTIES ('case.insensitive' = 'FALSE', 'mapping.userid' = 'userId') LOCATION '$d/j'")
	l.Expect("FROM exact", "7", "NULL")
}

func TestJSONSerDesStopAtWhatDoesNotFit(t *testing.T) {
	l := laketest.New(t, "CREATE EXTERNAL TABLE t (n INT) "+openX+"LOCATION '$d/j'")
	l.Write("j/a", `{"n": 1}{"n": 2}`)
	l.ExpectError("FROM t", "Line 1", "more after its object")
	l.Write("j/a", "{\"n\": 1}\n{\"n\": \n{\"n\": \"x\"}\n")
	l.ExpectError("FROM t", "Line 2", "not a JSON object")
	l.Exec("ALTER TABLE t SET SERDEPROPERTIES ('ignore.malformed.json' = 'true')")
	l.ExpectError("FROM t", "Line 3", `"x"`, "INT")
	l.Exec("ALTER TABLE t SET TBLPROPERTIES ('use.null.for.invalid.data' = 'true')")
	l.Expect("FROM t", "1", "NULL", "NULL")
}

func TestWhatASerDeWritesItReadsBack(t *testing.T) {
	l := laketest.New(t, "CREATE TABLE c (a STRING, b STRING) "+openCSV,
		"CREATE TABLE j (a STRING, at TIMESTAMP, m MAP<INT, ARRAY<DATE>>) "+hcat)
	for _, text := range []string{`"`, `\\`, `a,"b"\\"`, ` x `, ``, `""`} {
		l.Exec("INSERT OVERWRITE c VALUES ('" + text + "', '" + text + "')")
		l.Expect("SELECT a = '"+text+"' AND a = b FROM c", "true")
	}
	l.ExpectError(`INSERT INTO c VALUES ('two\nlines', '')`, "line break")
	l.Exec("INSERT INTO j VALUES ('é', TIMESTAMP'2024-01-02 03:04:05.678', map(1, array(DATE'2024-02-29')))")
	l.Expect("FROM j", "é|2024-01-02 03:04:05.678|{1:[2024-02-29]}")
}

func TestAHeaderIsSkippedForAsLongAsThePropertySaysSo(t *testing.T) {
	l := withFiles(t)
	l.Exec("CREATE EXTERNAL TABLE t (n STRING) " + openCSV + "LOCATION '$d/header' " +
		"TBLPROPERTIES ('skip.header.line.count' = '1')")
	l.Expect("FROM t", "1", "2")
	l.Exec("ALTER TABLE t UNSET TBLPROPERTIES ('skip.header.line.count')")
	l.Expect("FROM t", "n", "1", "2")
}

func TestADefinitionCanBePastedBack(t *testing.T) {
	l := withFiles(t)
	l.Exec("CREATE EXTERNAL TABLE t (a STRING, b STRING) " + openCSV +
		`WITH SERDEPROPERTIES ('separatorChar' = '\;', 'quoteChar' = "'") LOCATION '$d/semi'`)
	shown, err := l.Session.Execute(t.Context(), backend.Request{SQL: "SHOW CREATE TABLE t"})
	l.Check(err)
	l.Exec("DROP TABLE t", shown.TSV())
	l.Expect("FROM t", "a;b|it's")
}

func TestGluesStandInForADeltaTableNamesTheTable(t *testing.T) {
	l := laketest.New(t, "CREATE TABLE $t USING delta AS SELECT 5 AS n")
	l.Exec(`CREATE EXTERNAL TABLE glued (col ARRAY<STRING>)
		ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe' WITH SERDEPROPERTIES ('path' = '$d/t')
		STORED AS INPUTFORMAT 'org.apache.hadoop.mapred.SequenceFileInputFormat'
		OUTPUTFORMAT 'org.apache.hadoop.hive.ql.io.HiveSequenceFileOutputFormat'
		LOCATION '$d/t' TBLPROPERTIES ('spark.sql.sources.provider' = 'delta')`)
	l.Expect("SELECT n FROM glued", "5")
}

func TestWhatWouldBeMisreadIsRefused(t *testing.T) {
	l := laketest.New(t)
	const output = " OUTPUTFORMAT 'org.apache.hadoop.hive.ql.io.HiveIgnoreKeyTextOutputFormat'"
	l.Exec("SET spark.sql.variable.substitute = false")
	for want, clauses := range map[string]string{
		"CloudTrail":    "ROW FORMAT SERDE 'com.amazon.emr.hive.serde.CloudTrailSerde'",
		"Symlink":       "STORED AS INPUTFORMAT 'org.apache.hadoop.hive.ql.io.SymlinkTextInputFormat'" + output,
		"HBase":         "STORED BY 'org.apache.hadoop.hive.hbase.HBaseStorageHandler'",
		"sequencefile":  "STORED AS SEQUENCEFILE",
		"transactional": "STORED AS ORC TBLPROPERTIES ('transactional' = 'true')",
		"footer":        "STORED AS TEXTFILE TBLPROPERTIES ('skip.footer.line.count' = '1')",
		"projection":    "STORED AS ORC TBLPROPERTIES (projection.enabled true, storage.location.template '/${n}')",
	} {
		l.ExpectError("CREATE TABLE t (n INT) "+clauses, "NOT_IMPLEMENTED", want)
	}
}

func TestLoadDataLosesNothing(t *testing.T) {
	l := withFiles(t)
	l.Exec("CREATE TABLE text (n INT) STORED AS TEXTFILE", "CREATE TABLE columns (n INT) STORED AS PARQUET",
		"LOAD DATA LOCAL INPATH '$d/four.txt' INTO TABLE text",
		"INSERT OVERWRITE DIRECTORY '$d/pq' USING parquet SELECT 6 n")
	l.Write("deep/a", "1\n")
	l.Write("deep/er/b", "2\n")
	for sql, want := range map[string]string{
		"'$d/warehouse/text' OVERWRITE INTO TABLE text": "own folder",
		"'$d/deep' OVERWRITE INTO TABLE text":           "has folders",
		"'$d/pq' OVERWRITE INTO TABLE text":             "format parquet",
		"'$d/four.txt' INTO TABLE columns":              "not a Parquet file",
	} {
		l.ExpectError("LOAD DATA INPATH "+sql, want)
	}
	l.Exec("LOAD DATA INPATH '$d/pq' INTO TABLE columns")
	l.Expect("FROM text UNION ALL FROM columns", "4", "6")
	if left := l.Read("four.txt") + l.Read("deep/a"); strings.Count(left, "\n") != 2 {
		t.Errorf("the files that were refused hold %q", left)
	}
}
