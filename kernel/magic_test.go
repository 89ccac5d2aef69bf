package kernel

import (
	"os"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/google/go-cmp/cmp"
	"github.com/xuri/excelize/v2"
)

func TestPinnedRowsAreFoundByTheirPlan(t *testing.T) {
	d := newTestSession(t, "tsv")
	d.write("t.csv", "k,v\na,1\na,2\nb,5\n")
	d.run("%cache sums SELECT k, sum(v) AS total FROM 't.csv' GROUP BY k")
	for query, hits := range map[string]bool{
		"sums": true,
		"SELECT k AS key, sum(x.v) FROM 't.csv' x GROUP BY 1":                      true,
		"SELECT (SELECT max(s) FROM (SELECT k, sum(v) s FROM 't.csv' GROUP BY k))": true,
		"WITH c AS (SELECT * FROM sums) SELECT * FROM c JOIN sums USING (k)":       true,
		"SELECT k, max(v) FROM 't.csv' GROUP BY k":                                 false,
		"SELECT sum(v), k FROM 't.csv' GROUP BY k":                                 false,
		"SELECT k, sum(DISTINCT v) FROM 't.csv' GROUP BY k":                        false,
		"SELECT k, sum(v) FROM 't.csv' WHERE v > 1 GROUP BY k":                     false,
	} {
		if plan := d.run("%explain optimized " + query); strings.Contains(plan, "InMemoryRelation") != hits {
			t.Errorf("%s: want a hit to be %t:\n%s", query, hits, plan)
		}
	}
	d.expect("CREATE TABLE copied AS TABLE sums; SELECT * FROM copied ORDER BY k", "a\t3", "b\t5")

	d.write("t.csv", "k,v\nc,70\n")
	d.expectPart("%cache", "stale: ")
	d.expect("TABLE sums", "c\t70")
	if len(d.warnings) != 1 || !strings.Contains(d.warnings[0], "t.csv is new or changed") {
		t.Errorf("warnings: %q", d.warnings)
	}
	d.expectPart("%cache", "fresh")
	d.expect("%uncache sums; %cache")
	d.expect("TABLE sums", "c\t70")
}

func TestPlansThatDifferOnlyInValuesDoNotMatch(t *testing.T) {
	d := newTestSession(t, "tsv")
	d.run("%cache one SELECT col1 + 1 FROM VALUES (1); %cache text SELECT CAST('x' AS STRING) || id AS s FROM range(1)")
	d.expect("SELECT col1 + 1 FROM VALUES (2)", "3")
	d.expect("SELECT col1 + 2 FROM VALUES (1)", "3")
	d.expect("SELECT CAST('x' AS STRING) || id FROM range(1, 2)", "x1")
}

func TestRandomRowsAreFoundOnlyByName(t *testing.T) {
	d := newTestSession(t, "tsv")
	pinned := d.run("%cache dice SELECT uuid() AS u; TABLE dice")
	d.expect("TABLE dice", pinned)
	if d.run("SELECT uuid() AS u") == pinned {
		t.Error("the same text gave the pinned value")
	}
	d.expectFailure("%cache dice SELECT 1 / id AS u FROM range(1)", "DIVIDE_BY_ZERO")
	d.expect("TABLE dice", pinned)
}

func TestACachedTableFollowsItsInserts(t *testing.T) {
	d := newTestSession(t, "tsv")
	d.run("CREATE TABLE t (a INT); CACHE LAZY TABLE t")
	d.expectPart("EXPLAIN SELECT * FROM t", "InMemoryTableScan")
	d.expectPart("%cache", "computed at its next use")
	d.expect("INSERT INTO t VALUES (1); TABLE t; INSERT INTO t SELECT a + 1 FROM t; TABLE t", "1", "2")
	d.expect("DROP TABLE t; %cache")
}

const awkwardRows = `SELECT * FROM VALUES
  (1, ' a,"b"\nc', 9007199254740993, DATE '2024-02-29', TIMESTAMP '2024-02-29 01:02:03.000004'),
  (2, '=1+1', NULL, NULL, NULL) AS t(id, note, big, day, instant)`

func TestExportsReadBackTheSame(t *testing.T) {
	d := newTestSession(t, "tsv")
	want := d.run("%cache awkward " + awkwardRows + "; TABLE awkward")
	for _, path := range []string{"out.csv", "out.tsv", "in a folder/out.parquet", "out.jsonl", "out.json"} {
		d.expect("%export '"+path+"' awkward; SELECT id, note, big, day, timestamp(instant) FROM '"+path+"'", want)
	}
	d.expectFailure("%export out.csv SELECT 1 AS a", "PATH_ALREADY_EXISTS")
	d.expectFailure("%export --force out.csv SELECT 1 / id AS a FROM range(1)", "DIVIDE_BY_ZERO")
	d.expect("SELECT count(*) FROM 'out.csv'", "2")
	d.expect("%export out.csv --force SELECT 1 AS a; SELECT a FROM 'out.csv'", "1")

	d.run("%export out.arrow awkward")
	file, _ := os.Open("out.arrow")
	defer file.Close()
	reader, err := ipc.NewFileReader(file)
	if err != nil || reader.NumRecords() != 1 || reader.Schema().Field(1).Name != "note" {
		t.Errorf("the Arrow file is not as written: %v", err)
	}
}

func TestAWorkbookChangesNoValue(t *testing.T) {
	newTestSession(t, "tsv").run("%export out.xlsx " + awkwardRows)
	book, err := excelize.OpenFile("out.xlsx")
	if err != nil {
		t.Fatal(err)
	}
	defer book.Close()

	rows, _ := book.GetRows("Sheet1")
	want := [][]string{
		{"id", "note", "big", "day", "instant"},
		{"1", " a,\"b\"\nc", "9007199254740993", "2024-02-29", "2024-02-29 01:02:03"},
		{"2", "=1+1"},
	}
	if diff := cmp.Diff(want, rows); diff != "" {
		t.Error(diff)
	}
	if formula, _ := book.GetCellFormula("Sheet1", "B3"); formula != "" {
		t.Errorf("text became the formula %s", formula)
	}
}

func TestRunTakesThePlaceOfItsFile(t *testing.T) {
	d := newTestSession(t, "tsv")
	d.write("good.sql", "SELECT 1;\n%cache two SELECT 2 AS n;\nTABLE two")
	d.write("bad.sql", "SELECT 1;\nSELECT nope")
	d.write("endless.sql", "%run endless.sql")
	d.expect("%run good.sql", "2")
	if !d.outputs[1].isResult {
		t.Error("the file's last rows are not the cell's result")
	}
	failure := d.expectFailure("%run bad.sql", "UNRESOLVED_COLUMN")
	if !strings.Contains(failure.Hint, "bad.sql") || failure.Span.Start != 17 {
		t.Errorf("the error is not placed in the file: %+v", failure)
	}
	d.expectFailure("%run endless.sql", "INVALID_MAGIC_ARGUMENTS")
	d.expectFailure("%run absent.sql", "PATH_NOT_FOUND")
}

func TestTablesAndHelp(t *testing.T) {
	d := newTestSession(t, "rich")
	d.run("CREATE DATABASE d; CREATE TABLE d.t (a INT COMMENT 'the key'); %cache v SELECT 1 AS b; SELECT 1")
	d.expect("%tables", "v (temporary view, pinned): b int", "d.t (parquet table): a int")
	for topic, part := range map[string]string{
		"": "%explain", "%md": "Markdown", "d.t": "the key", "UPPER": "upper(", "settings": "matchbook.threads",
	} {
		d.expectPart("%help "+topic, part)
	}
	if failure := d.expectFailure("%help uper", "INVALID_MAGIC_ARGUMENTS"); !strings.Contains(failure.Hint, "upper") {
		t.Errorf("the hint is %q", failure.Hint)
	}
}

func TestACommentMayBeginLikeAnOption(t *testing.T) {
	d := newTestSession(t, "tsv")
	d.expect("%export a.csv SELECT 1 AS n --force it; it's due\n; SELECT n FROM 'a.csv'", "1")
}

func TestArgumentsOfMagicsTakeReferences(t *testing.T) {
	d := newTestSession(t, "tsv")
	t.Setenv("REPORT", "weekly report")
	d.write("weekly report.sql", "SELECT 'ran'")
	d.run("SET region = north; SET measure = b")
	d.expect("%export ${env:REPORT}_${region}.csv SELECT 4 AS n; SELECT n FROM 'weekly report_north.csv'", "4")
	d.expect("%run ${env:REPORT}.sql", "ran")
	d.expect("%cache sales_${region} SELECT 5 AS n; TABLE sales_north", "5")
	d.expect("%uncache sales_${region}; %cache")
	d.expectPart("%plot bar y=${measure} SELECT 'k' AS k, 1 AS a, 77 AS b", "77")
	d.expect("CREATE STREAM ticks USING rate; "+
		"%stream ${region} --once SELECT count(*) FROM ticks; %stop ${region}; TABLE north", "1")
	d.expect("SET spark.sql.variable.substitute = false; %export ${region}.csv SELECT 6 AS n; "+
		"SELECT n FROM '${region}.csv'", "6")
}
