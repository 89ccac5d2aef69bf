package exec_test

import (
	"context"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"matchbook/engine/backend"
	"matchbook/engine/sqlerr"
	"matchbook/engine/test/sqltest"
)

func limited(t *testing.T, limit, spillDir string) sqltest.Condition {
	t.Helper()
	return sqltest.Condition{Settings: map[string]string{
		"matchbook.memory.limit": limit,
		"matchbook.spill.dir":    spillDir,
		"matchbook.threads":      "3",
	}}
}

func spilled(n *backend.Node) (bytes int64) {
	if n.Metrics != nil {
		bytes = n.Metrics.SpilledBytes
	}
	for _, child := range n.Children {
		bytes += spilled(child)
	}
	return bytes
}

func TestOperatorsSpillAndGiveTheSameRows(t *testing.T) {
	const numbers = "CREATE TEMP VIEW n AS SELECT id, id * 7919 % 100003 AS k, string(id % 977) AS s FROM range(200000)"
	for name, sql := range map[string]string{
		"aggregate":  "SELECT count(*), sum(c * k), max(m) FROM (SELECT k, count(*) c, max(s) m FROM n GROUP BY k)",
		"distinct":   "SELECT count(DISTINCT k), count(DISTINCT s, id) FROM n",
		"join":       "SELECT count(*), sum(a.id), max(b.s) FROM n a FULL JOIN n b ON a.k = b.id",
		"merge join": "SELECT /*+ MERGE(b) */ count(*), sum(a.id), max(b.s) FROM n a FULL JOIN n b ON a.k = b.id",
		"skewed join": `SELECT /*+ SHUFFLE_HASH(b) */ count(*), count(b.id)
			FROM range(3) a LEFT JOIN n b ON a.id = b.id div 150000 AND b.k + a.id < 9`,
		"not in": "SELECT count(*) FROM n WHERE nullif(id, 150001) NOT IN (SELECT nullif(k, -1) FROM n)",
		"sort":   "SELECT id FROM n ORDER BY s DESC, k, id OFFSET 199990",
		"window": "SELECT sum(place * id) FROM (SELECT id, rank() OVER (PARTITION BY s ORDER BY k) place FROM n)",
		"one window partition": `SELECT sum(place * id), sum(total - recent) FROM (
			SELECT id, rank() OVER (ORDER BY k) place, sum(id) OVER (ORDER BY k) total,
				sum(id) OVER (ORDER BY k RANGE 5 PRECEDING) recent FROM n)`,
		"skewed window": `SELECT sum(size), sum(before * id) FROM (
			SELECT id, count(k) OVER (PARTITION BY id < 9) size,
				lag(k) OVER (PARTITION BY id < 9 ORDER BY k, id) before FROM n)`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			s := sessionWith(t, limited(t, "3m", dir), numbers)
			want := sqltest.Answer(t, sessionWith(t, sqltest.Default, numbers), sql)
			if got := sqltest.Answer(t, s, sql); !slices.Equal(got, want) || strings.HasPrefix(want[0], "error") {
				t.Errorf("got %q, want %q", got, want)
			}

			if spilled(analyze(t, s, sql)) == 0 {
				t.Error("nothing spilled")
			}
			if left, _ := os.ReadDir(dir); len(left) > 0 || s.Memory.Used() > 1<<10 {
				t.Errorf("%d files and %d bytes are left", len(left), s.Memory.Used())
			}
		})
	}
}

func TestPinnedRowsSpill(t *testing.T) {
	s := sqltest.Open(t, limited(t, "3m", t.TempDir()))
	sqltest.Answer(t, s, "CACHE TABLE big AS SELECT id, string(id % 5) AS s, array(id) AS a FROM range(400000)")
	got := sqltest.Answer(t, s, "SELECT count(*), max(s), sum(a[0]) FROM big WHERE id >= 399998 OR id = 1")
	if !slices.Equal(got, []string{"3\t4\t799998"}) || s.Memory.Used() > 3<<20 {
		t.Errorf("got %q with %d bytes held", got, s.Memory.Used())
	}
}

func TestWhatCannotSpillFailsAndFreesItsMemory(t *testing.T) {
	s := sqltest.Open(t, limited(t, "4m", t.TempDir()))
	for _, sql := range []string{
		"SELECT size(collect_list(id)) FROM range(100000000)",
		"SELECT max(m) FROM (SELECT median(id) OVER () m FROM range(1000000))",
		`SELECT max(m) FROM (
			SELECT max(id) OVER (ORDER BY id ROWS BETWEEN CURRENT ROW AND 200000 FOLLOWING) m FROM range(300000))`,
	} {
		got := sqltest.Answer(t, s, sql)
		if !strings.HasPrefix(got[0], "error UNABLE_TO_ACQUIRE_MEMORY") || s.Memory.Used() != 0 {
			t.Errorf("%s: got %q with %d bytes held", sql, got, s.Memory.Used())
		}
	}
}

// Each of these would run for days.
func TestAnInterruptEndsAQuery(t *testing.T) {
	s := sqltest.Open(t, limited(t, "64m", t.TempDir()))
	for _, sql := range []string{
		"SELECT sum(id % 3) FROM range(1000000000000000)",
		"SELECT count(*) FROM range(100000000000) a JOIN range(100000) b ON a.id + b.id < 0",
		"SELECT max(id) FROM (SELECT id FROM range(1000000000000000) ORDER BY -id OFFSET 5)",
	} {
		ctx, cancel := context.WithCancel(t.Context())
		time.AfterFunc(150*time.Millisecond, cancel)
		_, err := s.Execute(ctx, backend.Request{SQL: sql})
		if err == nil || sqlerr.From(err).Class != sqlerr.CancelledClass {
			t.Errorf("%s: got %v", sql, err)
		}
		// Workers may wind down after the statement has returned. If they never do, the test times out.
		for s.Memory.Used() != 0 {
			time.Sleep(time.Millisecond)
		}
	}
}

func TestGroupsOfASmallTableKeepTheirOrder(t *testing.T) {
	s := sqltest.Open(t, limited(t, "1g", t.TempDir()))
	sqltest.Answer(t, s, "CREATE TABLE letters (letter STRING)")
	want := strings.Split("matchbok", "")
	for _, letter := range want {
		sqltest.Answer(t, s, "INSERT INTO letters VALUES ('"+letter+"')")
	}
	for range 50 {
		got := sqltest.Answer(t, s, "SELECT letter FROM letters GROUP BY letter ORDER BY count(*)")
		if !slices.Equal(got, want) {
			t.Fatalf("got %q, want %q", got, want)
		}
	}
}
