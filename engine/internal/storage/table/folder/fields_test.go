package folder_test

import (
	"fmt"
	"strings"
	"testing"

	"matchbook/engine/backend"
)

const nestedType = "STRUCT<a: INT, b: STRING, i: STRUCT<x: INT, j: STRUCT<y: INT, z: DATE>>, " +
	"l: ARRAY<STRUCT<p: INT, q: INT>>, m: MAP<STRING, INT>>"

// nestedRows has a NULL at each level of s.
const nestedRows = `SELECT id, CAST(if(id % 7 = 0, NULL, struct(
	nullif(id, 1), string(id),
	if(id % 5 = 0, NULL, struct(nullif(id, 2), if(id % 3 = 0, NULL, struct(nullif(id, 4), DATE '2024-01-01')))),
	CASE id % 4 WHEN 0 THEN NULL WHEN 1 THEN array() ELSE array(struct(id, 1), NULL) END,
	if(id % 6 = 0, NULL, map('k', nullif(id, 8)))
)) AS ` + nestedType + `) AS s FROM range(30)`

var fieldSelections = []string{
	"s.a",
	"s.B",
	"s.a, s IS NULL",
	"s.i.j.y",
	"s.i.j.y, s.i.j IS NULL, s.i IS NULL, s IS NULL",
	"s.a, s.i IS NULL",
	"s.i.x, s.i.j IS NOT NULL",
	"s.i.j, s.b",
	"s.l",
	"s.l, s IS NULL",
	"s.l.q, get(s.l, 1) IS NULL",
	"s.m",
	"s.m['k'], s IS NULL",
	"s.l, s.m, s.i.j.z",
}

// checkPruned compares fields that are read alone with those of a column that is also read whole.
func checkPruned(t *testing.T, s backend.Backend, table string, selections ...string) {
	t.Helper()
	for _, selection := range selections {
		for _, filter := range []string{"", " WHERE id % 3 = 1 AND s.a > 5"} {
			var want []string
			for row := range strings.SplitSeq(run(t, s, "SELECT s, "+selection+" FROM "+table+filter), "\n") {
				_, fields, _ := strings.Cut(row, "\t")
				want = append(want, fields)
			}
			sql := "SELECT " + selection + " FROM " + table + filter
			if got := run(t, s, sql); got != strings.Join(want, "\n") {
				t.Errorf("%s\ngot  %q\nwant %q", sql, strings.Split(got, "\n"), want)
			}
		}
	}
}

func TestPrunedFieldsAreThoseOfTheWhole(t *testing.T) {
	s := openInFolder(t)
	run(t, s, "%export t.parquet "+nestedRows)
	checkPruned(t, s, "'t.parquet'", fieldSelections...)

	plan := run(t, s, "EXPLAIN SELECT s.i.j.y, s.a FROM 't.parquet'")
	if !strings.Contains(plan, "s:struct<a:int,i:struct<j:struct<y:int>>>") {
		t.Errorf("the scan reads other fields:\n%s", plan)
	}
}

func TestPrunedFieldsOfFilesThatDiffer(t *testing.T) {
	s := openInFolder(t)
	for i, query := range []string{
		nestedRows,
		"SELECT id, if(id = 31, NULL, named_struct('b', 'only')) AS s FROM range(30, 35)",
		"SELECT id, named_struct('I', if(id = 37, NULL, named_struct('X', 1Y)), 'A', 9Y) AS S FROM range(35, 40)",
		"SELECT id FROM range(40, 44)",
		"SELECT id, named_struct('extra', 1, 'i', named_struct('other', 2)) AS s FROM range(44, 48)",
	} {
		run(t, s, fmt.Sprintf("%%export d/%d.parquet %s", i, query))
	}
	run(t, s, "CREATE TABLE t (id BIGINT, s "+nestedType+") USING parquet LOCATION 'd'")
	checkPruned(t, s, "t", fieldSelections...)

	run(t, s, "%export d/wide.parquet SELECT 49L AS id, named_struct('a', 1.5D, 'b', CAST(NULL AS INT)) AS s")
	checkPruned(t, s, "'d'", append(fieldSelections, "s.extra, s IS NULL", "s.i.other, s.i IS NULL")...)
}

func TestPrunedFieldsOfJSON(t *testing.T) {
	s := openInFolder(t)
	run(t, s, "%export t.jsonl "+nestedRows)
	checkPruned(t, s, "'t.jsonl'", fieldSelections...)

	save(t, "misfit.json", []byte(`{"s":{"a":1,"b":2}}`+"\n"+`{"s":{"a":3,"b":"four"}}`))
	for mode, want := range map[string]string{"PERMISSIVE": "1\n3", "DROPMALFORMED": "1"} {
		view := "CREATE OR REPLACE TEMP VIEW v (s STRUCT<a: INT, b: INT>) " +
			"USING json OPTIONS (path 'misfit.json', mode '%s')"
		if got := run(t, s, fmt.Sprintf(view, mode), "SELECT s.a FROM v"); got != want {
			t.Errorf("%s: got %q, want %q", mode, got, want)
		}
	}
}
