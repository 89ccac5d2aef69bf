package exec_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"matchbook/engine/backend"
	"matchbook/engine/internal/session"
	"matchbook/engine/test/sqltest"
)

// sessionWith opens a session and runs statements in it.
func sessionWith(t *testing.T, condition sqltest.Condition, statements ...string) *session.Session {
	t.Helper()
	s := sqltest.Open(t, condition)
	for _, sql := range statements {
		if _, err := s.Execute(t.Context(), backend.Request{SQL: sql}); err != nil {
			t.Fatal(sql, err)
		}
	}
	return s
}

// analyze runs a query, and returns its physical plan with metrics.
func analyze(t *testing.T, s backend.Backend, sql string) *backend.Node {
	t.Helper()
	explanation, err := s.Explain(t.Context(), backend.Question{SQL: sql, Through: backend.Physical, Run: true})
	if err != nil {
		t.Fatal(sql, err)
	}
	return explanation.Plans[backend.Physical].Root
}

// operatorNamed returns the topmost such operator that was measured.
func operatorNamed(t *testing.T, root *backend.Node, name string) (found *backend.Node) {
	t.Helper()
	root.Walk(func(n *backend.Node) {
		if n.Name() == name && n.Metrics != nil {
			found = n
		}
	})
	if found == nil {
		t.Fatalf("no %s ran in\n%s", name, root.Draw(func(n *backend.Node) string { return n.Text }))
	}
	return found
}

func TestOperatorsTellHowTheyChangedTheirMethod(t *testing.T) {
	const (
		many     = " FROM range(300000)"
		hashJoin = "SELECT /*+ SHUFFLE_HASH(r) */ * FROM range(3) l LEFT JOIN range(300000) r ON "
	)
	for _, c := range []struct {
		limit, sql, operator string
		notes                []string
	}{
		{"1g", hashJoin + "l.id = r.id", "ShuffledHashJoin", nil},
		{"3m", hashJoin + "l.id = r.id", "ShuffledHashJoin", []string{"partitioned its input on disk"}},
		{
			"3m", hashJoin + "l.id = sign(r.id)", "ShuffledHashJoin",
			[]string{"partitioned its input on disk", "took a large partition in pieces"},
		},
		{
			"1g", "SELECT /*+ BROADCAST(r) */ * FROM range(9) l JOIN range(9) r ON l.id = r.id AND r.id * 2 = 1",
			"BroadcastHashJoin", []string{"skipped one side as the other was empty"},
		},
		{"3m", "SELECT /*+ MERGE(r) */ * FROM range(3) l JOIN range(300000) r USING (id)", "SortMergeJoin", nil},
		{
			"1g", "SELECT /*+ MERGE(r) */ * FROM range(3) l JOIN range(9000) r ON l.id = sign(r.id)",
			"SortMergeJoin", []string{"took a frequent key in pieces"},
		},
		{"1g", "SELECT * FROM range(9) l JOIN range(9) r ON l.id < r.id", "BroadcastNestedLoopJoin", nil},
		{
			"1g", "SELECT * FROM range(99) l JOIN range(99) r ON l.id < r.id", "BroadcastNestedLoopJoin",
			[]string{"sorted its table to search it by range"},
		},
		{
			"3m", "SELECT string(id)" + many + " ORDER BY -id LIMIT 99999", "TakeOrderedAndProject",
			[]string{"merged sorted runs from disk"},
		},
		{"1g", "SELECT id" + many + " ORDER BY -id", "Sort", nil},
		{"3m", "SELECT id" + many + " ORDER BY -id", "Sort", []string{"merged sorted runs from disk"}},
		{"1g", "SELECT count(*)" + many + " GROUP BY id % 9", "HashAggregate", nil},
		{
			"1g", "SELECT count(*)" + many + " GROUP BY id", "HashAggregate",
			[]string{"merged its groups by partition", "stopped grouping early as keys did not repeat"},
		},
		{
			"3m", "SELECT count(*)" + many + " GROUP BY string(id)", "HashAggregate",
			[]string{"kept partitions on disk", "merged its groups by partition"},
		},
		{"1g", "SELECT rank() OVER (ORDER BY id)" + many, "Window", nil},
		{
			"3m", "SELECT rank() OVER (PARTITION BY id % 999 ORDER BY id)" + many, "Window",
			[]string{"partitioned its input on disk"},
		},
		{
			"3m", "SELECT rank() OVER (ORDER BY id)" + many, "Window",
			[]string{"merged sorted runs from disk", "took a large partition in pieces"},
		},
		{
			"1g", "SELECT max(id) OVER (ORDER BY id ROWS 99 PRECEDING) FROM range(999)", "Window",
			[]string{"used a segment tree"},
		},
		{
			"1g", "FROM (SELECT rank() OVER (PARTITION BY id div 2 ORDER BY id) r" + many + ") SELECT * WHERE r = 1",
			"WindowGroupLimit", []string{"let rows through unranked"},
		},
		{
			"3m", "WITH c AS (SELECT id, rand() x" + many + ") SELECT * FROM c UNION ALL SELECT * FROM c", "WithCTE",
			[]string{"kept its rows on disk"},
		},
	} {
		// With several workers, what fits depends on how they take turns.
		s := sessionWith(t, limited(t, c.limit, t.TempDir()), "SET matchbook.threads = 1")
		notes := operatorNamed(t, analyze(t, s, c.sql), c.operator).Metrics.Notes
		if got := slices.Sorted(slices.Values(notes)); !slices.Equal(got, c.notes) {
			t.Errorf("%s within %s: got %q, want %q", c.sql, c.limit, got, c.notes)
		}
	}
}

func TestAScanTellsHowItChangedItsFilters(t *testing.T) {
	s := sessionWith(t, sqltest.Default,
		"CREATE TABLE t USING parquet AS SELECT id % 100 AS a, id % 1000 AS b, string(id) AS c FROM range(400000)")
	const join = "SELECT /*+ BROADCAST(r) */ count(b) FROM t JOIN range(%d) r ON a = r.id"
	for sql, want := range map[string][]string{
		"SELECT count(*) FROM t WHERE a = 7 AND b > 7": nil,
		"SELECT count(*) FROM t WHERE a > 7 AND b = 8": {"reordered its filters"},
		"SELECT b FROM t ORDER BY a LIMIT 3":           nil,
		"SELECT c FROM t ORDER BY a LIMIT 3":           {"read most columns only for the rows that won"},
		fmt.Sprintf(join, 10):                          nil,
		fmt.Sprintf(join, 99):                          {"gave up a join's key filter"},
	} {
		var got []string
		analyze(t, s, sql).Walk(func(n *backend.Node) {
			if n.Metrics != nil {
				got = append(got, n.Metrics.Notes...)
			}
		})
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", sql, got, want)
		}
	}
}

func TestExplainAnalyzeSpellsNotes(t *testing.T) {
	s := sqltest.Open(t, sqltest.AlwaysSpill)
	lines := sqltest.Answer(t, s, "EXPLAIN ANALYZE SELECT count(*) FROM range(999) GROUP BY id")
	text := strings.Join(lines, "\n")
	for _, want := range []string{"spilled=", "kept partitions on disk", "divided a large partition again"} {
		if !strings.Contains(text, want) {
			t.Errorf("%q is not in\n%s", want, text)
		}
	}
}
