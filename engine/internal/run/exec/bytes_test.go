package exec_test

import (
	"slices"
	"strings"
	"testing"

	"matchbook/engine/backend"
	"matchbook/engine/test/sqltest"
)

func skipIfShort(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("it moves gigabytes")
	}
}

func TestLongRowsStayWithinTheLimit(t *testing.T) {
	skipIfShort(t)
	const (
		limit = 32 << 20
		long  = "(SELECT id, id || repeat('x', 500000) AS s FROM range(100, 300))"
		sum   = "SELECT count(*), sum(length(s) * id) FROM "
		all   = "200\t19950119700"
	)
	s := sessionWith(t, limited(t, "32m", t.TempDir()), "CREATE TABLE t USING parquet AS "+long)
	for sql, want := range map[string]string{
		sum + "(SELECT * FROM " + long + " ORDER BY s DESC OFFSET 1)":                            "199\t19800618803",
		sum + "(SELECT * FROM " + long + " ORDER BY s LIMIT 199)":                                "199\t19800618803",
		sum + "(SELECT * FROM t ORDER BY id LIMIT 199)":                                          "199\t19800618803",
		"SELECT length(max(s)) FROM " + long:                                                     "500003",
		sum + "(SELECT DISTINCT * FROM " + long + ")":                                            all,
		sum + "(SELECT id, max(s) OVER (ORDER BY id ROWS 1 PRECEDING) s FROM " + long + ")":      all,
		"SELECT /*+ MERGE(t) */ count(*), sum(length(s) * id) FROM t JOIN range(999) USING (id)": all,
	} {
		if got := sqltest.Answer(t, s, sql); !slices.Equal(got, []string{want}) {
			t.Errorf("%s: got %q, want %q", sql, got, want)
		}
		analyze(t, s, sql).Walk(func(n *backend.Node) {
			if n.Metrics != nil && n.Metrics.PeakBytes > limit*3/2 { // each worker may be a batch past it
				t.Errorf("%s: %s held %d bytes", sql, n.Name(), n.Metrics.PeakBytes)
			}
		})
	}
}

// Each of these builds more than a gigabyte for one batch of rows.
func TestLargeValuesAreBuiltInSlices(t *testing.T) {
	skipIfShort(t)
	const rows = " FROM range(2000)"
	s := sessionWith(t, sqltest.Default)
	for sql, want := range map[string]string{
		"SELECT sum(size(sequence(1, 70000 + id)))" + rows:                       "141999000",
		"SELECT count(*)" + rows + " WHERE len(space(600000 + int(id))) % 2 = 0": "1000",
		"SELECT max(n), max(octet_length(s)) FROM (SELECT monotonically_increasing_id() n, " +
			"repeat('x', 600000) || id s" + rows + ")": "1999\t600004",
		"SELECT array_max(transform(sequence(1, 1900 + id), n -> octet_length(s || n))) " +
			"FROM (SELECT id, repeat('x', 600000 + id) s FROM range(1))": "600004",
		"SELECT sum(a[int(id)]) FROM (SELECT id, collect_list(id * 0 + 2) OVER () a FROM range(20000))": "40000",
	} {
		if got := strings.Join(sqltest.Answer(t, s, sql), "\n"); got != want {
			t.Errorf("%s: got %s, want %s", sql, got, want)
		}
	}
}

// A copy for each row would take 3 GB.
func TestFramesShareALongResult(t *testing.T) {
	skipIfShort(t)
	const rows = " FROM (SELECT id, if(id IN (10, 3000), 'z' || id || space(500000), 'a') s FROM range(6000)))"
	s := sessionWith(t, sqltest.Default)
	for window, want := range map[string]string{
		"max(s) OVER (ORDER BY id)":                     "2995023980",
		"max(s) OVER (PARTITION BY id % 2 ORDER BY id)": "1497514990",
		"max(s) OVER (ORDER BY id ROWS 5000 PRECEDING)": "2995023980",
		"(max(array(s)) OVER (ORDER BY id))[0]":         "2995023980",
	} {
		sql := "SELECT sum(octet_length(m)) FROM (SELECT " + window + " m" + rows
		if got := strings.Join(sqltest.Answer(t, s, sql), "\n"); got != want {
			t.Errorf("%s: got %s, want %s", window, got, want)
		}
	}
}

func TestLongResultsThatOnlyCompareEqualStayApart(t *testing.T) {
	const sql = `SELECT left(last(s) OVER w, 1), string((last(d) OVER w).x)
		FROM (SELECT id, (letter || space(999)) COLLATE UTF8_LCASE s, named_struct('x', x, 'pad', space(999)) d
			FROM VALUES (1, 'a', 0D), (2, 'A', -0D), (3, 'A', NULL) t(id, letter, x))
		WINDOW w AS (ORDER BY id) ORDER BY id`
	want := []string{"a\t0.0", "A\t-0.0", "A\tNULL"}
	if got := sqltest.Answer(t, sessionWith(t, sqltest.Default), sql); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
