package kernel

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"matchbook/display"
	"matchbook/engine/backend"
	"matchbook/kernel/internal/assist"
)

// typed returns code with its cursor where the | was.
func typed(code string) draft {
	before, after, _ := strings.Cut(code, "|")
	return draft{Code: before + after, Cursor: utf8.RuneCountInString(before)}
}

func TestCompletion(t *testing.T) {
	d := newTestSession(t, "tsv")
	d.write("orders.csv", "when,what\n1,2\n")
	d.run("CREATE DATABASE sales; CREATE TABLE sales.shop (city STRING); " +
		"CREATE TABLE orders (total INT, `to do` STRUCT<due: DATE>, place STRUCT<zip: INT, at: STRUCT<lat: INT>>)")

	for code, want := range map[string]string{
		"SELECT '😀', tot| FROM orders":                          "total",
		"SELECT o.to| FROM orders AS o":                         "total `to do`",
		"SELECT s.| FROM orders o JOIN sales.shop s":            "city",
		"SELECT place.| FROM orders":                            "zip at",
		"SELECT * FROM orders; SELECT cit| FROM sales.shop":     "city",
		"CREATE STREAM s (ts TIMESTAMP) WA|":                    "WATERMARK",
		"CREATE STREAM s (ts TIMESTAMP) WATERMARK ts |":         "DELAY",
		"CREATE STREAM s USING k|":                              "kafka",
		"ALTER STREAM s SET |":                                  "OPTIONS LOCATION WATERMARK",
		"SELECT * FROM ord|":                                    "orders",
		"SELECT * FROM sales.|":                                 "shop",
		"SELECT * FROM 'ord|":                                   "orders.csv",
		"SELECT 1; %%su|":                                       "summary",
		"SET matchbook.th|":                                     "matchbook.threads",
		"USE CATALOG sp|":                                       "spark_catalog",
		"SELECT o.place.at.| FROM orders o WHERE":               "lat",
		"SELECT xs.| FROM (SELECT array(struct(1 AS n)) AS xs)": "n",
		"SELECT f.| FROM 'orders.csv' f":                        "when what",
		"SELECT o.tot| FROM absent a, orders o LEFT JOIN":       "total",
		"WITH c AS (SELECT 1 AS uno), d AS (SELECT uno AS dos FROM c) SELECT | FROM d": "dos",
		"WITH c AS (SELECT 1 AS uno), d AS (SELECT | FROM c) SELECT * FROM orders":     "uno",
		"WITH recent AS (SELECT 1) SELECT * FROM orders, rec|":                         "recent",
		"SELECT | FROM (SELECT total AS sum FROM orders) x":                            "sum",
		"SELECT * FROM orders o JOIN (SELECT | FROM sales.shop":                        "city",
		"SELECT * FROM sales.shop WHERE EXISTS (SELECT 1 FROM 'orders.csv' WHERE |":    "when what city",
		"SELECT total FROM orders UNION ALL SELECT | FROM sales.shop":                  "city",
		"SELECT city AS town FROM sales.shop ORDER BY |":                               "city town",
		"SELECT extract(year FROM |) FROM sales.shop":                                  "city",
		"SELECT | FROM sales.shop LATERAL VIEW explode(array(1)) e AS n":               "city n",
		"SELECT `to d| FROM orders":                                                    "`to do`",
		"%md It's {{ SELECT | FROM sales.shop }}":                                      "city",
		"SELECT * FROM orders W|":                                                      "WHERE WINDOW",
		"SELECT * FROM orders WHERE total > 1 GROUP |":                                 "BY",
		"SELECT * FROM orders ORDER BY total d|":                                       "desc",
		"SELECT cit|y FROM sales.shop":                                                 "city",
		"SELECT * FROM orders LEFT |":                                                  "JOIN OUTER SEMI ANTI",
		"CREATE OR REPLACE T|":                                                         "TEMPORARY TABLE",
		"SELECT CAST(total AS big|) FROM orders":                                       "bigint",
		"CREATE TABLE t (a INT, b STR|":                                                "STRING STRUCT",
		"SELECT count(tot|) FROM orders":                                               "total",
		"SELECT * FROM orders JOIN sales.shop USING (cit|":                             "city",
		"SELECT sum(total) OVER (PARTITION BY cit|) FROM orders, sales.shop":           "city",
		"INSERT INTO orders SELECT cit| FROM sales.shop":                               "city",
		"CREATE VIEW v AS WITH c AS (SELECT 1 AS uno) SELECT c.| FROM c":               "uno",
		"%cache x SELECT cit| FROM sales.shop":                                         "city",
		"%explain --without X SELECT cit| FROM sales.shop":                             "city",
		"FROM sales.shop SELECT cit|":                                                  "city",
		"SELECT * FROM orders WHERE total IN (SELECT total FROM ord|":                  "orders",
		"DESCRIBE ord|":    "orders",
		"SELECT 'sel|":     "",
		"SELECT 1 -- fro|": "",
		"%explain --without CombineFilters, ConstantF|":             "ConstantFolding",
		"SET spark.sql.optimizer.excludedRules=ConstantF|":          "ConstantFolding",
		"%explain analyze --w|":                                     "--without",
		"%explain opt|":                                             "optimized",
		"%plot h|":                                                  "histogram heatmap",
		"%plot bar x=| y=what 'orders.csv'":                         "when what",
		"%plot bar title=\"a b\" y=id, c| SELECT * FROM sales.shop": "city",
		"%plot bar x=a scale=lo|":                                   "log",
		"%plot bar title='a b' xs|":                                 "xscale=",
		"%plot bar x=c| SELECT * FROM sales.shop":                   "city",
		"%summary ord|":                                             "orders",
		"%run ord|":                                                 "orders.csv",
		"selec|":                                                    "select",
		"SELECT regexp_extract_|":                                   "regexp_extract_all",
	} {
		asked := typed(code)
		reply := complete(t.Context(), d.backend, asked)
		if got := strings.Join(reply["matches"].([]string), " "); got != want || reply["cursor_end"] != asked.Cursor {
			t.Errorf("%s: got %q up to %v, want %q", code, got, reply["cursor_end"], want)
		}
	}

	reply := complete(t.Context(), d.backend, draft{Code: "FROM ", Cursor: 99})
	if !slices.Contains(reply["matches"].([]string), "orders") {
		t.Errorf("a cursor past the end gave %v", reply)
	}
}

func TestInspection(t *testing.T) {
	d := newTestSession(t, "tsv")
	d.run("CREATE TABLE orders (total INT)")
	for code, want := range map[string]string{
		"FROM ord|ers":                        "total int",
		"SELECT lpad(trim(x), |":              "lpad(",
		"%ex|port":                            "--force",
		"TABLE default.ord|ers":               "total int",
		"SET matchbook.thr|eads = 1":          "matchbook.threads",
		"%plot bar |":                         "KIND",
		"%explain --without Constant|Folding": "ConstantFolding",
	} {
		page, _ := inspect(t.Context(), d.backend, typed(code))["data"].(display.Bundle)
		if !strings.Contains(page.Text(), want) {
			t.Errorf("%s: got %q, want %q in it", code, page.Text(), want)
		}
	}
	if inspect(t.Context(), d.backend, typed("SELECT un|heard"))["found"] != false {
		t.Error("there is help on a word that means nothing")
	}
}

func TestCompletionCopesWithEveryCursorInEveryPrefix(t *testing.T) {
	d := newTestSession(t, "tsv")
	const code = "%%plot bar x=a WITH é AS (FROM `t`) ) SELECT (a.b, 'x;' /* c */; %md {{ ."
	for end := range utf8.RuneCountInString(code) + 1 {
		for cursor := range end + 1 {
			asked := draft{Code: string([]rune(code)[:end]), Cursor: cursor}
			assist.Topics(asked.Code, asked.cursor())
			_, from := assist.Complete(t.Context(), asked.Code, asked.cursor(), d.backend, &backend.Names{})
			if from < 0 || from > asked.cursor() {
				t.Fatalf("%+v is completed from %d", asked, from)
			}
		}
	}
}
