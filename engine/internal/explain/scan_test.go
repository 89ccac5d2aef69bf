package explain_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"matchbook/engine/backend"
	"matchbook/engine/test/sqltest"
)

// firstScan returns the first scan of a plan that has run.
func firstScan(e *backend.Explanation) *backend.Node {
	n := e.Plans[backend.Physical].Root
	for len(n.Children) > 0 {
		n = n.Children[0]
	}
	return n
}

// checkRead checks how much a query reads, and that this loses none of the rows that it should give.
func checkRead(t *testing.T, b backend.Backend, sql, read string, rows int64) {
	t.Helper()
	e := analyze(t, b, sql)
	if notes := strings.Join(firstScan(e).Metrics.Counts, "; "); !strings.Contains(notes, read) || e.Run.Rows != rows {
		t.Errorf("%s gives %d rows and %q, want %d and %q", sql, e.Run.Rows, notes, rows, read)
	}
}

// orderedValues has, for each type, a value that grows with n from 0 to 4, and the one for 2.
var orderedValues = []struct{ of, middle string }{
	{"tinyint(n)", "2"},
	{"n", "2"},
	{"CAST(n AS DECIMAL(4, 1))", "2"},
	{"CAST(n AS DECIMAL(30, 1))", "2"},
	{"'x' || n", "'x2'"},
	{"DATE '2025-01-01' + int(n)", "'2025-01-03'"},
	{"TIMESTAMP '2025-01-01' + make_dt_interval(0, int(n))", "'2025-01-01 02:00'"},
	{"TIMESTAMP_NTZ '2025-01-01' + make_dt_interval(0, int(n))", "'2025-01-01 02:00'"},
}

var valuesBeside = map[string]int64{">": 2, ">=": 3, "<": 2, "<=": 3, "=": 1, "<=>": 1}

func TestBoundsPrunePartitionsExactly(t *testing.T) {
	others := []struct{ of, middle string }{{"double(n)", "2"}, {"float(n)", "2"}, {"CAST(n AS CHAR(3))", "'2'"}}
	for _, c := range append(others, orderedValues...) {
		b := sessionWith(t, nil, "CREATE TABLE t USING parquet PARTITIONED BY (d) AS "+
			"SELECT n, if(n < 5, "+c.of+", NULL) AS d FROM range(6) AS r(n)")
		for op, n := range valuesBeside {
			read := fmt.Sprintf("read %d of 6 partitions, %[1]d of 6 files, %[1]d of 6 row groups", n)
			checkRead(t, b, "SELECT n FROM t WHERE d "+op+" "+c.middle, read, n)
		}
	}
}

func TestBoundsSkipRowGroupsExactly(t *testing.T) {
	for _, c := range orderedValues {
		statements := []string{"CREATE TABLE t USING parquet AS SELECT " + c.of + " AS d FROM range(1) AS r(n)"}
		for n := 1; n < 5; n++ {
			insert := fmt.Sprintf("INSERT INTO t SELECT %s FROM range(%d, %d) AS r(n)", c.of, n, n+1)
			statements = append(statements, insert)
		}
		b := sessionWith(t, nil, statements...)
		for op, n := range valuesBeside {
			checkRead(t, b, "SELECT d FROM t WHERE d "+op+" "+c.middle, fmt.Sprintf("%d of 5 row groups", n), n)
		}
	}
}

func TestAnyConditionOnPartitionColumnsPrunes(t *testing.T) {
	b := sessionWith(t, nil, `CREATE TABLE t USING parquet PARTITIONED BY (day, code) AS
		SELECT id, 'row ' || id AS note, DATE '2024-12-29' + int(id) AS day, if(id = 0, 'none', string(id)) AS code
		FROM range(6)`)
	for condition, partitions := range map[string]int64{
		"year(day) = 2025":                                     3,
		"day <> '2025-01-01'":                                  5,
		"day > TIMESTAMP '2025-01-01'":                         2,
		"upper(code) LIKE '%ON%'":                              1,
		"day = (SELECT max(day) FROM t)":                       1,
		"day(day) = try_cast(code AS INT) - 2":                 3,
		"year(day) = 2024 AND id = 1 OR code = '4' AND id > 0": 2,
	} {
		sql := "SELECT id FROM t WHERE " + condition
		read := fmt.Sprintf("read %d of 6 partitions", partitions)
		checkRead(t, b, sql, read, partitions)
		// A LIMIT over a sort comes back for its winners, and must find them in the same morsels.
		want := sqltest.Answer(t, b, "SELECT max_by(note, id) FROM t WHERE "+condition)
		got := sqltest.Answer(t, b, "SELECT note FROM t WHERE "+condition+" ORDER BY id DESC LIMIT 1")
		if got[0] != want[0] {
			t.Errorf("the last row where %s is %s, want %s", condition, got, want)
		}
	}

	checkRead(t, b, "SELECT id FROM t WHERE id > 0 AND int(code) = 4", "read 1 of 6 partitions", 1)
	if _, err := b.Execute(t.Context(), backend.Request{SQL: "SELECT id FROM t WHERE int(code) = 4"}); err == nil {
		t.Error("pruning has hidden a code that is no number")
	}
}

func TestRowGroupsAreSkippedByDayAndByPrefix(t *testing.T) {
	b := sessionWith(t, map[string]string{"spark.sql.session.timeZone": "America/New_York"},
		"CREATE TABLE t (at TIMESTAMP, name STRING) USING parquet",
		"INSERT INTO t VALUES (TIMESTAMP '2025-03-08 23:59:59.999999', 'aa')",
		"INSERT INTO t VALUES (TIMESTAMP '2025-03-09 00:00', 'ab'), (TIMESTAMP '2025-03-09 23:59:59.999999', 'abÿ')",
		"INSERT INTO t VALUES (TIMESTAMP '2025-03-10 00:00', 'ad')")
	checkRead(t, b, "SELECT at FROM t WHERE date(at) = '2025-03-09'", "1 of 3 row groups", 2)
	checkRead(t, b, "SELECT at FROM t WHERE date(at) > '2025-03-09'", "1 of 3 row groups", 1)
	checkRead(t, b, "SELECT at FROM t WHERE date(at) >= '2025-03-09'", "2 of 3 row groups", 3)
	checkRead(t, b, "SELECT at FROM t WHERE date(at) < '2025-03-09'", "1 of 3 row groups", 1)
	checkRead(t, b, "SELECT at FROM t WHERE '2025-03-09' >= date(at)", "2 of 3 row groups", 3)
	checkRead(t, b, "SELECT at FROM t WHERE name LIKE 'ab%'", "1 of 3 row groups", 2)
}

func TestALimitCountsOnlyTheFilesThatWereRead(t *testing.T) {
	b := sessionWith(t, map[string]string{"matchbook.threads": "1"},
		"CREATE TABLE t USING csv PARTITIONED BY (d) AS SELECT id, id AS d FROM range(9)")
	checkRead(t, b, "SELECT id FROM t LIMIT 2", "read 2 of 9 partitions, 2 of 9 files", 2)
}

func TestScansNameTheirFilesAndPartitionFilters(t *testing.T) {
	b := sessionWith(t, nil, "CREATE TABLE t USING parquet PARTITIONED BY (d) AS SELECT 1 AS id, 2 AS d",
		"INSERT OVERWRITE DIRECTORY 'out/json' USING json SELECT 1 AS id")
	for sql, want := range map[string]string{
		"FROM 'out/json'":             "FileScan json out/json[id] PushedFilters: []",
		"FROM json.`out/*/*.json`":    "FileScan json out/*/*.json[id]",
		"FROM read_files('out/json')": "FileScan json out/json[id]",
		"SELECT * FROM t WHERE d % 2 = 0 AND id = 1": "default.t[id,d] " +
			"PartitionFilters: [isnotnull(d), ((d % 2) = 0)], PushedFilters: [IsNotNull(id), EqualTo(id,1)]",
	} {
		if got := firstScan(analyze(t, b, sql)).WithoutNumbers(); !strings.Contains(got, want) {
			t.Errorf("%s scans by %s, want %s", sql, got, want)
		}
	}
}

func TestEstimatesKnowDistinctValuesInEveryFormat(t *testing.T) {
	for _, using := range []string{"csv", "json", "csv OPTIONS (compression 'gzip')", "parquet"} {
		b := sessionWith(t, nil, "CREATE TABLE t USING "+using+` AS
			SELECT id, id % 7 AS day, 'shop ' || id % 300 AS shop,
			if(id % 2 = 0, 0, id) AS skewed, if(id % 4 = 0, id, NULL) AS sparse FROM range(60000)`)
		for sql, rows := range map[string]float64{
			"SELECT DISTINCT day FROM t":               7,
			"SELECT DISTINCT shop FROM t":              300,
			"SELECT DISTINCT id FROM t":                60000,
			"SELECT DISTINCT skewed FROM t":            30001,
			"SELECT * FROM t WHERE day = 3":            8571,
			"SELECT * FROM t WHERE sparse IS NOT NULL": 15000,
		} {
			e, err := b.Explain(t.Context(), backend.Question{SQL: sql, Through: backend.Optimized})
			if err != nil {
				t.Fatal(err)
			}
			if got := e.Plans[backend.Optimized].Root.Estimate.Rows; got < rows/1.5 || got > rows*1.5 {
				t.Errorf("in %s, %s is estimated at %.0f rows, and has %.0f", using, sql, got, rows)
			}
		}
	}
}

func TestSamplingNeitherWarnsNorFailsOfColumnsThatAreNotRead(t *testing.T) {
	b := sessionWith(t, nil)
	if err := os.WriteFile("t.csv", []byte(strings.Repeat("1,no number\n", 20_000)), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, options := range []string{"", ", mode 'FAILFAST'"} {
		sqltest.Answer(t, b, "CREATE OR REPLACE TEMP VIEW t (a INT, b INT) USING csv OPTIONS (path 't.csv'"+options+")")
		result, err := b.Execute(t.Context(), backend.Request{SQL: "SELECT count(*) FROM t JOIN range(2) ON a = id"})
		if err != nil || result.TSV() != "20000" || len(result.Warnings) > 0 {
			t.Errorf("with the options %q: %v, %v", options, result, err)
		}
	}
}
