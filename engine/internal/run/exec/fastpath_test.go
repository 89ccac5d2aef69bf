package exec_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"matchbook/engine/backend"
	"matchbook/engine/internal/session"
	"matchbook/engine/test/sqltest"
)

// The tests in this file ask for the same rows twice: so that a fast path gives them, and so that it cannot.

// withEvents has the same rows computed, in the view plain, and in Parquet, whose text has dictionaries.
func withEvents(t *testing.T) *session.Session {
	return sessionWith(t, limited(t, "1g", t.TempDir()),
		`CREATE TEMP VIEW plain AS SELECT id, nullif(int(id * 7919 % 1009), 5) AS k, id % 13 AS p,
			nullif(string(id * 31 % 97), '7') AS s, if(id % 50 = 0, 'none', string(id % 10)) AS digit,
			date_add(DATE'2023-12-01', nullif(int(id % 400), 9)) AS day
			FROM range(30000)`,
		"CREATE TABLE stored USING parquet AS SELECT * FROM plain")
}

func checkAlike(t *testing.T, s backend.Backend, fast, plain string) {
	t.Helper()
	got, want := sqltest.Answer(t, s, fast), sqltest.Answer(t, s, plain)
	if len(want) == 0 || strings.HasPrefix(want[0], "error") || !slices.Equal(got, want) {
		t.Errorf("%s\ngives %d rows, %.300s\nbut %s\ngives %d, %.300s",
			fast, len(got), fmt.Sprint(got), plain, len(want), fmt.Sprint(want))
	}
}

func checkNote(t *testing.T, s backend.Backend, sql, operator, note string) {
	t.Helper()
	if notes := operatorNamed(t, analyze(t, s, sql), operator).Metrics.Notes; !slices.Contains(notes, note) {
		t.Errorf("%s has the notes %q, want %q", sql, notes, note)
	}
}

func TestTopNGivesTheStartOfAWholeSort(t *testing.T) {
	s := withEvents(t)
	for _, order := range []string{"k", "k DESC", "k NULLS LAST", "k DESC NULLS FIRST", "s DESC, day", "p / 2, s"} {
		whole := "SELECT id FROM stored ORDER BY " + order + ", id DESC"
		all := sqltest.Answer(t, s, whole)
		for _, limit := range []int{1, 40, 3000} {
			top := fmt.Sprint(whole, " LIMIT ", limit)
			operatorNamed(t, analyze(t, s, top), "TakeOrderedAndProject")
			if got := sqltest.Answer(t, s, top); !slices.Equal(got, all[:limit]) {
				t.Errorf("%s gives other rows than the whole sort", top)
			}
		}
	}
}

func TestAGroupLimitKeepsTheRowsThatRankingAllDoes(t *testing.T) {
	s := withEvents(t)
	for _, function := range []string{"row_number", "rank", "dense_rank"} {
		for _, order := range []string{"k", "k DESC", "day DESC NULLS FIRST", "k / 7 NULLS LAST"} {
			if function == "row_number" {
				order += ", id"
			}
			ranked := fmt.Sprintf("SELECT id, %s() OVER (PARTITION BY p ORDER BY %s) r FROM stored", function, order)
			fast := "SELECT * FROM (" + ranked + ") WHERE r <= 4 ORDER BY id"
			if kept := operatorNamed(t, analyze(t, s, fast), "WindowGroupLimit").Metrics.Rows; kept > 10000 {
				t.Errorf("%s keeps %d rows", fast, kept)
			}
			checkAlike(t, s, fast, strings.Replace(fast, "r <= 4", "abs(r) <= 4", 1))
		}
	}
}

func TestASegmentTreeGivesTheAggregateOfEachFrame(t *testing.T) {
	s := withEvents(t)
	sqltest.Answer(t, s, "CREATE TEMP VIEW few AS SELECT * FROM stored WHERE id < 700")
	calls := []string{"sum(b.k)", "count(b.s)", "max(b.s)", "min(b.day)", "bit_xor(b.k)", "avg(b.k * 1.5)"}
	for _, call := range calls {
		for _, frame := range [][2]int{{70, 0}, {3, 130}, {600, 600}} {
			fast := fmt.Sprintf(`SELECT id, %s OVER (ORDER BY id ROWS BETWEEN %d PRECEDING AND %d FOLLOWING)
				FROM few b ORDER BY id`, call, frame[0], frame[1])
			plain := fmt.Sprintf(`SELECT a.id, %s FROM few a JOIN few b ON b.id BETWEEN a.id - %d AND a.id + %d
				GROUP BY a.id ORDER BY a.id`, call, frame[0], frame[1])
			checkNote(t, s, fast, "Window", "used a segment tree")
			checkAlike(t, s, fast, plain)
		}
	}

	// The tree must also keep the order of the rows.
	checkAlike(t, s,
		"SELECT id, collect_list(id) OVER (ORDER BY id ROWS 99 PRECEDING) FROM few ORDER BY id",
		"SELECT id, sequence(greatest(id - 99, 0), id) FROM few ORDER BY id")
}

func TestARunningAggregateGivesThatOfEachFrame(t *testing.T) {
	checkAlike(t, withEvents(t),
		"SELECT id, sum(k) OVER (PARTITION BY p ORDER BY id div 40) FROM stored WHERE id < 700 ORDER BY id",
		`SELECT a.id, sum(b.k) FROM stored a JOIN stored b ON a.p = b.p AND b.id div 40 <= a.id div 40
			WHERE a.id < 700 AND b.id < 700 GROUP BY a.id ORDER BY a.id`)
}

func TestGroupsMergedByPartitionAreThoseOfASort(t *testing.T) {
	s := sqltest.Open(t, limited(t, "1g", t.TempDir()))
	// Keys do not repeat at first, so the workers pass rows through, and then they do.
	const rows = "(SELECT id, if(id < 300000, id, id % 1000) * 1000003 AS k FROM range(400000))"
	const digest = "SELECT count(*), sum(hash(k, n, total)) FROM "
	fast := "SELECT k, count(*) n, sum(id) total FROM " + rows + " GROUP BY k"
	plain := "SELECT k, count(*) OVER w n, sum(id) OVER w total, id = min(id) OVER w AS is_first FROM " + rows +
		" WINDOW w AS (PARTITION BY k)"

	checkNote(t, s, fast, "HashAggregate", "merged its groups by partition")
	checkNote(t, s, fast, "HashAggregate", "stopped grouping early as keys did not repeat")
	checkAlike(t, s, digest+"("+fast+")", digest+"("+plain+") WHERE is_first")
}

func TestKeyFiltersDropOnlyWhatTheJoinWould(t *testing.T) {
	s := withEvents(t)
	sqltest.Answer(t, s, "CREATE TEMP VIEW keys AS SELECT nullif(id * id % 700, 4) AS wanted FROM range(30)")
	for _, input := range []string{
		"stored",
		"(SELECT k, count(*) FROM stored GROUP BY k)",
		"(SELECT k, sum(id) OVER (PARTITION BY k) FROM stored)",
		"(SELECT k, id FROM stored UNION ALL SELECT int(id), k FROM stored)",
		"(SELECT k, x.id FROM stored LEFT JOIN range(5) x ON p = x.id)",
	} {
		for _, hint := range []string{"BROADCAST", "MERGE"} {
			join := fmt.Sprintf("SELECT /*+ %s(keys) */ a.* FROM %s a SEMI JOIN keys ON ", hint, input)
			const digest = "SELECT count(*), sum(hash(*)) FROM (%s)"
			checkAlike(t, s,
				fmt.Sprintf(digest, join+"a.k = wanted"),
				fmt.Sprintf(digest, join+"a.k BETWEEN wanted AND wanted"))

			var fewest int64 = 30000
			analyze(t, s, join+"a.k = wanted").Walk(func(n *backend.Node) {
				if n.Metrics != nil && len(n.Children) == 1 && n.Children[0].Name() == "FileScan" {
					fewest = min(fewest, n.Metrics.Rows)
				}
			})
			if fewest > 3000 {
				t.Errorf("%s: the scan still gives %d rows", join, fewest)
			}
		}
	}
}

func TestAJoinThatStopsAtTheFirstMatchKeepsTheRowsOfOneThatPairsAll(t *testing.T) {
	s := withEvents(t)
	const on = " stored b ON a.k = b.k AND a.id + 25000 < b.id"
	for _, table := range []string{"a", "b"} {
		hint := "SELECT /*+ BROADCAST(" + table + ") */ "
		checkAlike(t, s,
			hint+"a.id FROM stored a SEMI JOIN"+on+" ORDER BY 1",
			"SELECT DISTINCT a.id FROM stored a JOIN"+on+" ORDER BY 1")
		checkAlike(t, s,
			hint+"a.id FROM stored a ANTI JOIN"+on+" ORDER BY 1",
			"SELECT a.id FROM stored a LEFT JOIN"+on+" WHERE b.id IS NULL ORDER BY 1")
	}
}

func TestExpressionsOfADictionaryGiveWhatTheyDoRowByRow(t *testing.T) {
	s := withEvents(t)
	sqltest.Answer(t, s, `CREATE TEMP VIEW joined AS SELECT /*+ BROADCAST(b) */ a.id, b.s, b.digit, a.day
		FROM stored a JOIN plain b ON a.id = b.id`)
	column := regexp.MustCompile(`\b(s|digit|day)\b`)
	for _, e := range []string{
		"upper(s) || '!'",
		"nullif(substring(s, 2), '')",
		"coalesce(s, 'missing')",
		"length(s) + 1",
		"s LIKE '_1%'",
		"if(id % 50 = 0, -1, int(digit))", // one entry cannot be cast, and no row that has it is asked to
		"date_format(day, 'yyyy-MM E')",
		"weekofyear(day)",
	} {
		// An expression that reads a second column is computed for each row.
		byRow := column.ReplaceAllString(e, "if(id < 0, NULL, $0)")
		for _, table := range []string{"stored", "joined"} {
			checkAlike(t, s, "SELECT "+e+" FROM "+table+" ORDER BY id", "SELECT "+byRow+" FROM plain ORDER BY id")
		}
	}
}

func TestAScanThatReordersItsTestsKeepsTheRowsOfAFilter(t *testing.T) {
	s := withEvents(t)
	for _, condition := range []string{
		"id >= 0 AND s LIKE '%1%' AND k < 30",
		"day > DATE'2024-06-01' AND p = 3 AND (k IS NULL OR s < '3')",
		"digit <> 'none' AND int(digit) > 7 AND k > 900",
		"k <> 0 AND 1000 div k > 100",
	} {
		const query = "SELECT * FROM %s WHERE %s ORDER BY id"
		checkAlike(t, s, fmt.Sprintf(query, "stored", condition), fmt.Sprintf(query, "plain", condition))
	}
}
