package kernel

import (
	"os"
	"strings"
	"testing"
)

func exported(comment string, cells ...string) string {
	divider := "\n\n" + comment + " COMMAND ----------\n\n"
	return comment + " Databricks notebook source\n" + strings.Join(cells, divider) + "\n"
}

func TestANotebookFromDatabricksRuns(t *testing.T) {
	d := newTestSession(t, "rich")
	if err := os.Mkdir("job", 0o700); err != nil {
		t.Fatal(err)
	}
	d.write("job/setup.sql", strings.ReplaceAll(
		exported("#", "# MAGIC %sql\n# MAGIC CREATE OR REPLACE TEMP VIEW v\n# MAGIC AS SELECT 7 AS n"), "\n", "\r\n"))
	d.write("job/main.sql", exported("--",
		"-- MAGIC %md\n-- MAGIC # Bob's {{ title }}; and\n-- MAGIC\n-- MAGIC - a list",
		"-- MAGIC %run ./setup",
		"-- DBTITLE 1,It's a title\nDECLARE OR REPLACE m = 2 -- no semicolon",
		"",
		"SELECT 1;\nSELECT n * m AS product FROM v"))

	d.expectPart("%run job/main.sql", "14\n1 row")
	if prose := d.outputs[0].data.Text(); prose != "# Bob's {{ title }}; and\n\n- a list" {
		t.Errorf("the first cell shows %q", prose)
	}
	d.expect("SET matchbook.display.format = tsv; %run job/main.sql", "14")
	if len(d.outputs) != 3 {
		t.Errorf("tsv has %d outputs, and so more than rows", len(d.outputs))
	}
}

func TestDividersAloneMakeANotebook(t *testing.T) {
	d := newTestSession(t, "tsv")
	d.expect("DECLARE n = 3\n-- COMMAND ----------\nSELECT n", "3")
	d.expect("SELECT length('\n-- COMMAND ----------\n')", "23")
}

func TestAnErrorInANotebookHasItsLine(t *testing.T) {
	code := exported("--", "SELECT 1", "-- MAGIC %sql\n-- MAGIC SELECT nope")
	failure := newTestSession(t, "tsv").expectFailure(code, "UNRESOLVED_COLUMN")
	if failure.Span.Start != strings.Index(code, "nope") {
		t.Errorf("the error is at %d", failure.Span.Start)
	}
}

func TestNothingRunsOfANotebookWithPython(t *testing.T) {
	d := newTestSession(t, "tsv")
	d.expectFailure(exported("--", "DECLARE n = 1", "-- MAGIC %python\n-- MAGIC print(1)"), "NOT_IMPLEMENTED")
	d.expectFailure(exported("#", "# MAGIC %sql DECLARE n = 1", "print(1)"), "NOT_IMPLEMENTED")
	d.expectFailure(exported("--", "DECLARE n = 1", "-- 5% off\n-- MAGIC %sh ls"), "NOT_IMPLEMENTED")
	d.expectFailure(exported("--", "DECLARE n = 1", "CREATE WIDGET TEXT a DEFAULT ''"), "NOT_IMPLEMENTED")
	d.expectFailure("SELECT n", "UNRESOLVED_COLUMN")
}
