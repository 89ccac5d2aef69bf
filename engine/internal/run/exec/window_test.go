package exec_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"matchbook/engine/internal/session/query"
	"matchbook/engine/test/sqltest"
)

// windowCalls lists calls over the window w, which is ordered by k, and t, which has no ties.
func windowCalls() []string {
	calls := []string{
		"row_number() OVER t", "rank() OVER w", "dense_rank() OVER w",
		"percent_rank() OVER w", "cume_dist() OVER w", "ntile(7) OVER t",
		"lag(x) OVER t", "lag(s, 13, 'none') OVER t",
		"lead(x, 30, id) OVER t", "lead(x, -2) OVER t", "lead(x, 500) OVER t",
		"lag(x, 2) IGNORE NULLS OVER t", "lead(x) IGNORE NULLS OVER t",
		"nth_value(x, 20) OVER t", "last(x) IGNORE NULLS OVER t",
		"sum(x) OVER w", "max(s) OVER w", "collect_list(s) OVER t",
		"count(*) OVER (PARTITION BY p)", "avg(x * 1.5) OVER ()",
	}
	bounds := []string{
		"UNBOUNDED PRECEDING", "25 PRECEDING", "2 PRECEDING", "CURRENT ROW",
		"1 FOLLOWING", "12 FOLLOWING", "UNBOUNDED FOLLOWING",
	}
	for i, lower := range bounds[:len(bounds)-1] {
		for _, upper := range bounds[max(i, 1):] {
			frame := " BETWEEN " + lower + " AND " + upper + ")"
			calls = append(calls,
				"sum(x) OVER (PARTITION BY p ORDER BY k, id ROWS"+frame,
				"nth_value(x, 2) IGNORE NULLS OVER (ORDER BY k, id ROWS"+frame,
				"sum(x) OVER (PARTITION BY p ORDER BY k RANGE"+frame,
				"min(s) OVER (ORDER BY k DESC NULLS FIRST RANGE"+frame)
		}
	}
	return calls
}

func TestWindowsOnDiskGiveTheSameRows(t *testing.T) {
	// Two partitions are long and the others short, and so are the runs of equal keys.
	const rows = `CREATE TEMP VIEW r AS SELECT id,
		CASE WHEN id % 2 = 0 THEN 0 WHEN id % 3 = 0 THEN NULL ELSE id % 41 END AS p,
		CASE WHEN id % 7 = 0 THEN NULL WHEN id % 5 < 2 THEN 20 ELSE id * 37 % 61 END AS k,
		if(id % 11 < 3 OR id BETWEEN 90 AND 130, NULL, id * 13 % 17) AS x, string(id * 29 % 53) AS s FROM range(240)`
	const windows = "w AS (PARTITION BY p ORDER BY k), t AS (PARTITION BY p ORDER BY k, id)"

	plain := sqltest.Open(t, sqltest.Default)
	sqltest.Answer(t, plain, rows)
	for _, batchSize := range []int{1, 5} {
		spilling := sqltest.AlwaysSpill
		spilling.Tuning = query.Tuning{BatchSize: batchSize, AlwaysSpill: true}
		s := sqltest.Open(t, spilling)
		sqltest.Answer(t, s, rows)
		for _, call := range windowCalls() {
			sql := fmt.Sprintf("SELECT id, %s FROM r WINDOW %s ORDER BY id", call, windows)
			got, want := sqltest.Answer(t, s, sql), sqltest.Answer(t, plain, sql)
			if !slices.Equal(got, want) || strings.HasPrefix(want[0], "error") {
				t.Errorf("%s in batches of %d: got %q, want %q", call, batchSize, got, want)
			}
		}
	}
}
