package exec_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"matchbook/engine/internal/session/query"
	"matchbook/engine/test/sqltest"
)

// Each side has keys that are rare, frequent, NULL, or its own.
var mergeSides = []string{
	`CREATE TEMP VIEW l AS SELECT id, string(id % 7) AS s,
		CASE WHEN id % 9 = 0 THEN NULL WHEN id % 4 = 0 THEN 20 WHEN id % 5 = 0 THEN 33 ELSE id * 7 % 41 END AS k
		FROM range(90)`,
	`CREATE TEMP VIEW r AS SELECT id, nullif(string(id % 5), '3') AS s,
		CASE WHEN id % 8 = 0 THEN NULL WHEN id % 3 = 0 THEN 20 WHEN id % 7 = 0 THEN 50 ELSE id * 5 % 47 + 3 END AS k
		FROM range(70)`,
	"CREATE TEMP VIEW nothing AS SELECT * FROM r WHERE id * 2 = 1",
}

// joinsToHint lists a query for each type of join and kind of condition. At HINT stands the hint.
func joinsToHint() (queries []string) {
	conditions := []string{
		"l.k = r.k",
		"l.k <=> r.k",
		"l.k = r.k AND l.id + 30 < r.id",
		"l.s = r.s AND l.k <=> r.k",
		"l.k / 2 = r.k / 2 AND l.s <> r.s",
		"array(l.s) = array(r.s) AND l.id = r.id + l.k",
	}
	for _, on := range conditions {
		for _, kind := range []string{"INNER", "LEFT", "RIGHT", "FULL", "SEMI", "ANTI"} {
			queries = append(queries, "SELECT /*+ HINT(r) */ * FROM l "+kind+" JOIN r ON "+on)
		}
		queries = append(queries, "SELECT id, EXISTS (SELECT /*+ HINT(r) */ 1 FROM r WHERE "+on+") FROM l")
	}
	return append(queries,
		"SELECT /*+ HINT(r) */ * FROM l FULL JOIN nothing r ON l.k = r.k",
		"SELECT /*+ HINT(r) */ * FROM nothing l FULL JOIN r ON l.k = r.k",
		"SELECT /*+ HINT(r) */ * FROM l JOIN nothing r ON l.k = r.k",
		"SELECT /*+ HINT(r) */ count(*) FROM l JOIN r ON l.k = r.k",
		"SELECT id, (SELECT /*+ HINT(r) */ s FROM r WHERE r.id = l.k) FROM l",
	)
}

func TestAMergeJoinGivesTheRowsOfAHashJoin(t *testing.T) {
	plain := sessionWith(t, sqltest.Default, mergeSides...)
	for _, tuning := range []query.Tuning{{}, {BatchSize: 1}, {BatchSize: 4}, {BatchSize: 3, AlwaysSpill: true}} {
		condition := sqltest.Condition{Tuning: tuning, Settings: map[string]string{"matchbook.threads": "3"}}
		s := sessionWith(t, condition, mergeSides...)
		for _, sql := range joinsToHint() {
			merged := strings.Replace(sql, "HINT", "MERGE", 1)
			got := sqltest.Answer(t, s, merged)
			want := sqltest.Answer(t, plain, strings.Replace(sql, "HINT", "BROADCAST", 1))
			slices.Sort(got)
			slices.Sort(want)
			if !slices.Equal(got, want) {
				t.Errorf("%s with %+v:\ngot  %q\nwant %q", merged, tuning, got, want)
			}
			operatorNamed(t, analyze(t, s, merged), "SortMergeJoin")
		}
	}
}

func TestAMergeJoinFindsASecondRowOfAScalarSubqueryInAnotherBatch(t *testing.T) {
	s := sessionWith(t, sqltest.BatchSize(1), mergeSides...)
	got := sqltest.Answer(t, s, "SELECT (SELECT /*+ MERGE(r) */ s FROM r WHERE r.k = l.id AND r.id IN (3, 69)) FROM l")
	if !strings.HasPrefix(got[0], "error SCALAR_SUBQUERY_TOO_MANY_ROWS") {
		t.Errorf("got %q", got)
	}
}

func TestAMergeJoinHoldsLittleOfItsInputs(t *testing.T) {
	for _, c := range []struct{ name, join, want string }{
		{"different keys", "range(300000) l FULL JOIN range(100000, 400000) r ON l.id = r.id", "400000"},
		{"one key on the right", "range(3) l FULL JOIN range(300000) r ON l.id = r.id div 300000", "300002"},
		{"one key on both sides", "range(300000) l SEMI JOIN range(300000) r ON sign(l.id) = sign(r.id)", "300000"},
		{
			"keys that are NULL",
			"range(300000) l FULL JOIN range(300000) r ON nullif(l.id div 300000, 0) = nullif(r.id div 300000, 0)",
			"600000",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := sqltest.Open(t, limited(t, "3m", t.TempDir()))
			sql := "SELECT /*+ MERGE(r) */ count(*) FROM " + c.join
			if got := sqltest.Answer(t, s, sql); !slices.Equal(got, []string{c.want}) {
				t.Errorf("got %q, want %s", got, c.want)
			}

			join := operatorNamed(t, analyze(t, s, sql), "SortMergeJoin")
			right := join.Children[1].Metrics
			if right.Rows != 300000 || right.SpilledBytes == 0 {
				t.Errorf("the right side's Sort gave %d rows and spilled %d bytes", right.Rows, right.SpilledBytes)
			}
			if m := join.Metrics; m.SpilledBytes > 0 || m.PeakBytes > 4*right.Rows || fmt.Sprint(m.Rows) != c.want {
				t.Errorf("the join has the metrics %+v", m)
			}
			if s.Memory.Used() > 1<<10 {
				t.Errorf("%d bytes are left", s.Memory.Used())
			}
		})
	}
}
