package remote

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"matchbook/engine/sqlerr"
)

func TestAQueryIsToldFromACommand(t *testing.T) {
	for sql, want := range map[string]bool{
		"/* first */ select 1":                                         true,
		"(VALUES 1) UNION TABLE t":                                     true,
		"FROM t |> SELECT insert":                                      true,
		"SELECT f(a) delete FROM t":                                    true,
		"SELECT 'INSERT INTO t'":                                       true,
		"WITH update AS (SELECT 1) SELECT f(1) update":                 true,
		"WITH a AS (SELECT 1) INSERT INTO t TABLE a":                   false,
		"WITH a(x) AS (SELECT 1), b AS (TABLE a) DELETE FROM t":        false,
		"WITH a AS (SELECT 1) MERGE INTO t USING a ON true":            false,
		"FROM s INSERT OVERWRITE TABLE t SELECT 1":                     false,
		"WITH a AS (SELECT 1) FROM (TABLE a) x INSERT INTO t SELECT 1": false,
		"BEGIN SELECT 1; END":                                          false,
		"EXECUTE IMMEDIATE 'DROP TABLE t'":                             false,
		"":                                                             false,
	} {
		if got := read(sql).isQuery(); got != want {
			t.Errorf("%s: got %t", sql, got)
		}
	}
}

func TestPossibleTables(t *testing.T) {
	for sql, want := range map[string][]string{
		"SELECT t._1, '_2' FROM `_3`, _SQLDF -- _4":            {"_3", "_sqldf"},
		"CREATE OR REPLACE TEMP VIEW _1 AS TABLE _2":           {"_2"},
		"CREATE TABLE IF NOT EXISTS _1 AS FROM _1, _2":         {"_2"},
		"INSERT INTO t SELECT * FROM IDENTIFIER('_1') JOIN _2": {"_1", "_2"},
	} {
		got := slices.Sorted(maps.Keys(read(sql).possibleTables()))
		got = slices.DeleteFunc(got, func(name string) bool { return !strings.HasPrefix(name, "_") })
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %q", sql, got)
		}
	}
}

func TestTheEnvironmentIsThisMachines(t *testing.T) {
	t.Setenv("MATCHBOOK_SINCE", "2025")
	got := read("SELECT ${env:MATCHBOOK_SINCE}, ${env:MATCHBOOK_UNSET}, ${since}").sql
	if got != "SELECT 2025, ${env:MATCHBOOK_UNSET}, ${since}" {
		t.Error(got)
	}
}

func TestAnErrorIsPlacedInTheTextAsItWasWritten(t *testing.T) {
	t.Setenv("DB_PASS", "open sesame")
	const written = "SELECT '${env:DB_PASS}', nope"
	for _, sent := range []string{read(written).sql, "EXPLAIN " + read(written).sql} {
		for fragment, want := range map[string]string{"nope": "nope", "sesame'": "${env:DB_PASS}'"} {
			start := strings.Index(sent, fragment)
			span := sqlerr.Span{Text: sent, Start: start, End: start + len(fragment)}
			e := AsWritten(sqlerr.New("SOME_CLASS", "No.").At(span), written)
			if e.Span.Text != written || e.Span.Fragment() != want {
				t.Errorf("%s of %s became %+v", fragment, sent, e.Span)
			}
		}
	}
}
