package exec_test

import (
	"slices"
	"strings"
	"testing"

	"matchbook/engine/backend"
	"matchbook/engine/test/sqltest"
)

func TestLongRowsStayWithinTheLimit(t *testing.T) {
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
