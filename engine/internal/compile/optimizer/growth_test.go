package optimizer_test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"matchbook/engine/backend"
	"matchbook/engine/test/sqltest"
)

func TestPlansDoNotDoubleWithEachLevelOfAQuery(t *testing.T) {
	const levels, mostBytes = 40, 1 << 20
	chain := "WITH t0 AS (SELECT id FROM range(3))"
	for i := range levels {
		chain += fmt.Sprintf(", t%d AS (SELECT a.id FROM t%d a JOIN t%[2]d b ON a.id = b.id)", i+1, i)
	}
	doubled := strings.Repeat("(SELECT id + id AS id FROM ", levels) + "range(2)" + strings.Repeat(")", levels)

	s := sqltest.Open(t, sqltest.Default)
	for sql, want := range map[string]string{
		fmt.Sprintf("%s SELECT count(*) FROM t%d", chain, levels): "3",
		"SELECT count(*) FROM " + doubled + " WHERE id > 0":       "1",
	} {
		e, err := s.Explain(t.Context(), backend.Question{SQL: sql, Through: backend.Optimized})
		if err != nil {
			t.Fatal(err)
		}
		text := e.Plans[backend.Optimized].Root.Draw(func(n *backend.Node) string { return n.Text })
		if len(text) > mostBytes {
			t.Errorf("the plan of %.60s takes %d bytes", sql, len(text))
		}
		if got := sqltest.Answer(t, s, sql); got[0] != want {
			t.Errorf("%.60s gives %s, want %s", sql, got, want)
		}
	}
}

// series joins n copies of part, in which {i} is the number of the copy and {j} the next.
func series(n int, part, separator string) string {
	parts := make([]string, n)
	for i := range parts {
		parts[i] = strings.NewReplacer("{i}", strconv.Itoa(i), "{j}", strconv.Itoa(i+1)).Replace(part)
	}
	return strings.Join(parts, separator)
}

func chainOfCTEs(link string) func(int) string {
	return func(n int) string {
		links := series(n, "t{j} AS ("+link+")", ", ")
		return fmt.Sprintf("WITH t0 AS (TABLE t), %s SELECT count(*), min(id) FROM t%d", links, n)
	}
}

func counting(start, part, separator string) func(int) string {
	return func(n int) string { return "SELECT count(*) FROM (" + start + series(n, part, separator) + ")" }
}

func nesting(start, opening, core, closing string) func(int) string {
	return func(n int) string { return start + series(n, opening, "") + core + strings.Repeat(closing, n) }
}

// Work is counted in allocations, which every pass over a plan makes. Five times the parts would take
// twenty-five times as many if it were quadratic.
func TestWorkGrowsInProportionToAChain(t *testing.T) {
	const few, many, mostRatio = 40, 200, 8.0
	s := sqltest.Open(t, sqltest.Default)
	s.Tuning.Strict = false // validation reads the whole plan after each step
	sqltest.Answer(t, s, "CREATE TEMPORARY VIEW t AS SELECT id, id % 10 AS k FROM range(20)")

	for name, c := range map[string]struct {
		sql  func(n int) string
		want string // for many parts
	}{
		"UNION":         {counting("", "SELECT {i} DIV 2", " UNION "), "100"},
		"UNION ALL":     {counting("", "SELECT id FROM t WHERE id = {i}", " UNION ALL "), "20"},
		"INTERSECT":     {counting("", "SELECT id FROM t WHERE id <> {i} + 15", " INTERSECT "), "15"},
		"EXCEPT":        {counting("SELECT id FROM t ", "EXCEPT SELECT {i} * 2", " "), "10"},
		"filtered CTEs": {chainOfCTEs("SELECT * FROM t{i} WHERE id <> {i} * 2"), "10\t1"},
		"stepping CTEs": {chainOfCTEs("SELECT id + 1 AS id FROM t{i} WHERE id > {i}"), "19\t201"},
		"grouped CTEs":  {chainOfCTEs("SELECT max(id) AS id, k FROM t{i} WHERE k <> {i} + 8 GROUP BY k"), "8\t10"},
		"joins":         {counting("SELECT 1 FROM t t0 ", "JOIN t t{j} ON t{j}.id = t{i}.id", " "), "20"},
		"comma joins": {func(n int) string {
			tables := series(n, "t t{j}", ", ")
			return "SELECT count(*) FROM t t0, " + tables + " WHERE " + series(n, "t{j}.id = t{i}.id", " AND ")
		}, "20"},
		"EXISTS": {
			counting("FROM t o SELECT id WHERE ", "EXISTS (SELECT 1 FROM t WHERE id = o.k AND id <> {i} + 7)", " AND "),
			"14",
		},
		"nested IN": {nesting("", "SELECT id FROM t WHERE id IN (", "SELECT 7", ")"), "7"},
		"grouping keys": {func(n int) string {
			return "SELECT count(*) FROM (SELECT " + series(n, "k + {i}", ", ") + " FROM t GROUP BY ALL)"
		}, "10"},
	} {
		t.Run(name, func(t *testing.T) {
			var got []string
			work := func(n int) float64 {
				sql := c.sql(n)
				return testing.AllocsPerRun(1, func() { got = sqltest.Answer(t, s, sql) })
			}
			small := work(few)
			if ratio := work(many) / small; ratio > mostRatio {
				t.Errorf("%d parts take %.1f times the work of %d", many, ratio, few)
			}
			if !slices.Equal(got, []string{c.want}) {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

// These are past the sizes at which the optimizer stops listing columns, merging aggregates or inferring filters.
func TestVeryLargeQueriesGiveWhatTheyDoWithoutOptionalRules(t *testing.T) {
	const n = 210
	optimized, plain := sqltest.Open(t, sqltest.Default), sqltest.Open(t, sqltest.RequiredRulesOnly)
	for _, query := range []string{
		"SELECT t.id, " + series(n, "d{i}.k", ", ") + " FROM t " +
			series(n, "LEFT JOIN t d{i} ON d{i}.id = t.k + {i}", " "),
		"SELECT * FROM t t0 " + series(n, "JOIN t t{j} ON t{j}.id = t{i}.id AND t{i}.id <> {i} + 3", " "),
		"SELECT id, " + series(n, "sum(k) OVER (ORDER BY id % {j}, id)", ", ") + " FROM t",
		"SELECT id, " + series(n, "(SELECT count(*) FROM t WHERE k < o.k - {i})", ", ") + " FROM t o",
		"SELECT " + series(n, "(SELECT max(id + {i}) FROM range(10000))", ", "),
		nesting("SELECT id FROM t t0 WHERE id <= ",
			"(SELECT max(id) FROM t t{j} WHERE t{j}.k = t{i}.k AND id <= ", "4", ")")(15),
	} {
		sql := "WITH t AS (SELECT id, id % 4 AS k FROM range(6)) " + query + " ORDER BY 1"
		got, want := sqltest.Answer(t, optimized, sql), sqltest.Answer(t, plain, sql)
		if len(want) == 0 || strings.HasPrefix(want[0], "error") || !slices.Equal(got, want) {
			t.Errorf("%.80s gives %.80q, want %.80q", query, got, want)
		}
	}
}

func TestNamesAreFoundAmongManyColumns(t *testing.T) {
	s := sqltest.Open(t, sqltest.Default)
	list := series(50, "C{i}", " + ")
	from := " FROM (SELECT " + series(50, "{i} AS c{i}", ", ") + ", 100 AS `οδός`, 1 AS twice, 2 AS TWICE)"
	for sql, want := range map[string]string{
		"SELECT " + list + " + `ΟΔΌΣ`" + from: "1325",
		"SELECT " + list + " + twice" + from:  `error AMBIGUOUS_REFERENCE at "twice"`,
	} {
		if got := sqltest.Answer(t, s, sql); !slices.Equal(got, []string{want}) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
