package explain_test

import (
	"slices"
	"strings"
	"testing"

	"matchbook/engine/backend"
	"matchbook/engine/internal/data/slice"
)

// findingCase is a query, and pieces of its only finding. It has none if there are no pieces.
type findingCase struct {
	sql    string
	pieces []string
}

func finds(sql string, pieces ...string) findingCase { return findingCase{sql, pieces} }

func findsNothing(sql string) findingCase { return findingCase{sql: sql} }

func checkFindings(t *testing.T, b backend.Backend, cases ...findingCase) {
	t.Helper()
	for _, c := range cases {
		found := slice.Map(analyze(t, b, c.sql).Run.Findings, backend.Finding.String)
		isMissing := func(piece string) bool { return !strings.Contains(found[0], piece) }
		if len(found) != min(len(c.pieces), 1) || slices.ContainsFunc(c.pieces, isMissing) {
			t.Errorf("%s\ngives %q\nwant %q", c.sql, found, c.pieces)
		}
	}
}

// visits has users of whom -1 has 40% of the rows and NULL has 20%. Only small is small enough to be broadcast.
func visits(t *testing.T) backend.Backend {
	t.Helper()
	return sessionWith(t, map[string]string{"spark.sql.autoBroadcastJoinThreshold": "100000"},
		`CREATE TABLE visit AS SELECT id,
			CASE WHEN id % 5 < 2 THEN -1 WHEN id % 5 = 2 THEN NULL ELSE id % 20000 END AS uid,
			id % 20000 AS even, string(id % 20000) AS code, if(id % 10 = 0, 'lost', 'ok') AS status,
			TIMESTAMP '2023-01-01' + make_dt_interval(0, 0, int(id * 8)) AS at FROM range(200000)`,
		"CREATE TABLE users AS SELECT id, int(id) AS narrow, double(id) AS rounded, id % 9 AS city FROM range(20000)",
		"CREATE TEMP VIEW small AS SELECT id, id * 2000 AS low, id * 2000 + 9 AS high FROM range(100)")
}

func TestSkewIsFoundWhereItHurts(t *testing.T) {
	checkFindings(t, visits(t),
		finds("SELECT city FROM visit v LEFT JOIN users u ON v.uid = u.id",
			"! Skewed join key (on Spark too). `v.uid` is -1 for 40% and NULL for 20% of 200,000 rows", "salt"),
		finds("SELECT /*+ MERGE(u) */ city FROM users u RIGHT JOIN visit v ON nullif(v.uid, -1) = u.id",
			"! Skewed join key", "is NULL for 60% of 200,000 rows", "UNION ALL"),
		// The scan drops -1 by the join's keys, and an early aggregate folds the rest. Spark does neither.
		finds("SELECT at, city FROM visit v JOIN users u ON v.uid = u.id", "! Skewed join", "-1 for 50% of 160,000"),
		finds("SELECT city, count(*) FROM visit v JOIN users u ON v.uid = u.id GROUP BY city", "-1 for 50% of 160,000"),
		finds("SELECT /*+ BROADCAST(s) */ city FROM visit JOIN small s ON s.id = even % 100 JOIN users u ON uid = u.id",
			"! Skewed join", "-1 for 50% of 160,000"),
		finds("SELECT low FROM visit LEFT JOIN small s ON uid = s.id", "i Skewed join key", "no harm while one side"),
		finds("SELECT low FROM visit FULL JOIN small s ON uid = s.id", "! Skewed join key"),
		findsNothing("SELECT city FROM visit v LEFT JOIN users u ON v.even = u.id"),
		findsNothing("SELECT city FROM visit v LEFT JOIN users u ON v.uid = u.id WHERE v.id < 50000"),

		finds("SELECT status, uid, collect_list(id) FROM visit GROUP BY ALL",
			"! Skewed grouping key",
			"`(status, uid)` is ('ok', -1) for 30%, ('ok', NULL) for 20% and ('lost', -1) for 10%"),
		finds("SELECT median(id) FROM visit GROUP BY status", "'ok' for 90% of 200,000 rows", "percentile_approx"),
		finds("SELECT sum(id) FROM visit GROUP BY uid + 1", "i Skewed grouping key", "`uid + 1` is 0 for 40%"),
		finds("SELECT collect_set(id) FROM visit GROUP BY struct(uid, 1)", "is [-1,1] for 40%"),
		findsNothing("SELECT count(DISTINCT id) FROM visit GROUP BY status"),
		findsNothing("SELECT count(DISTINCT id) FROM visit GROUP BY ROLLUP(even)"),
		findsNothing("SELECT collect_list(id) FROM visit GROUP BY id % 3"),

		finds("SELECT lag(id) OVER (PARTITION BY uid * 2 ORDER BY at) FROM visit",
			"! Skewed window key (on Spark too). `uid * 2` is -2 for 40% and NULL for 20% of 200,000 rows"),
		finds("SELECT sum(id) OVER (PARTITION BY id < 0) FROM visit", "is false for 100%"),
		findsNothing("SELECT lag(id) OVER (PARTITION BY id % 4 ORDER BY at) FROM visit"),
		findsNothing("SELECT id FROM visit QUALIFY row_number() OVER (PARTITION BY uid ORDER BY code) = 1"),
	)
}

func TestHeavyValuesAreShortAndOnOneLine(t *testing.T) {
	heavy := func(value string) string {
		return "SELECT collect_list(id) FROM range(100000) GROUP BY if(id % 2 = 0, " + value + ", string(id))"
	}
	checkFindings(t, sessionWith(t, nil),
		finds(heavy(`'it\'s\n<b>'`), `is 'it\'s\n<b>' for 50%`),
		finds(heavy("'NULL'"), "is 'NULL' for 50%"),
		finds(heavy("''"), "is '' for 50%"),
		finds(heavy("repeat('é', 500)"), "is '"+strings.Repeat("é", 40)+"…' for 50%"),
	)
}

func TestWindowsWithNoPartitionAreFound(t *testing.T) {
	checkFindings(t, visits(t),
		finds("SELECT row_number() OVER (ORDER BY at) FROM visit",
			"! Window with no partition (on Spark too)", "all 200,000 rows go to one task",
			"monotonically_increasing_id"),
		finds("SELECT id / sum(id) OVER () FROM visit", "`sum(id)` is not partitioned", "subquery"),
		finds("SELECT rank() OVER (PARTITION BY 1 ORDER BY at) FROM visit", "! Window with no partition"),
		findsNothing("SELECT rank() OVER (ORDER BY count(*)) FROM visit GROUP BY even"),
		findsNothing("SELECT id FROM visit QUALIFY row_number() OVER (ORDER BY code) <= 10"),
	)
}

func TestCastKeysAreFound(t *testing.T) {
	checkFindings(t, visits(t),
		finds("SELECT city FROM visit v JOIN users u ON v.code = u.id",
			"! Join keys are cast (on Spark too). `v.code` is STRING and `u.id` is BIGINT", "compares them as BIGINT"),
		finds("SELECT city FROM visit v JOIN users u ON v.code = string(u.id)", "how the text is spelled"),
		finds("SELECT city FROM visit v JOIN users u ON v.even = u.rounded", "as DOUBLE", "different keys can match"),
		finds("SELECT at FROM visit JOIN (SELECT string(id) AS text FROM users) ON code = text", "id` is BIGINT"),
		findsNothing("SELECT city FROM visit v JOIN users u ON v.even = u.narrow"),
		findsNothing("SELECT low FROM visit JOIN small s ON date(at) = DATE '2023-01-01' + int(s.id)"),
		findsNothing("SELECT city FROM users u JOIN small s ON string(s.id) = u.id"),
	)
}

func TestWastedPairsAreFound(t *testing.T) {
	checkFindings(t, visits(t),
		finds("SELECT 1 FROM users, small", "! Cartesian product", "20,000", "gave 2,000,000"),
		finds("SELECT 1 FROM visit v JOIN small ON v.id BETWEEN low AND high",
			"! Join with no equality (on Spark too)",
			"made 20,000,000 pairs. It kept 1,000.", "Spark has no such search"),
		finds("SELECT 1 FROM users u JOIN small s ON u.id = s.id OR u.id = high",
			"It tested 2,000,000 and kept 110.", "each side of the OR"),
		finds("SELECT 1 FROM users u JOIN small s ON u.id > s.id", "Many of the pairs match"),
		finds("SELECT 1 FROM users u JOIN range(900) r ON city = r.id % 9 AND u.id + r.id = 18",
			"! Join keeps few of its pairs", "left 2,000,000 pairs", "It tested 2,000,000 and kept 3."),
		finds("SELECT 1 FROM users u JOIN range(900) r ON city = r.id % 9", "! Join explodes", "made 2,000,000 rows"),
		finds("SELECT 1 FROM range(2000) a JOIN range(2000) b ON least(a.id, 1000) = least(b.id, 1000)",
			"! Join explodes", "is 1000 for 50% of 2,000 rows"),
		findsNothing("SELECT 1 FROM small a, small b"),
		findsNothing("SELECT 1 FROM visit, (SELECT max(id) FROM users)"),
		findsNothing("SELECT 1 FROM visit v JOIN users u ON even = u.id AND v.id + u.id = 18"),
	)
}

func TestHintsThatDoNothingAreFoundHoweverSmallTheQuery(t *testing.T) {
	const join = " */ * FROM small a JOIN small b USING (id)"
	checkFindings(t, sessionWith(t, nil, "CREATE TEMP VIEW small AS SELECT id FROM range(3)"),
		finds("SELECT /*+ BROADCAST(small)"+join,
			"! Hint matched nothing (on Spark too)", "`BROADCAST(small)`", "`a`, `b`"),
		finds("SELECT /*+ merge(a, c)"+join, "`MERGE(c)` is ignored"),
		finds("WITH c AS (SELECT /*+ BRODCAST(a)"+join+") TABLE c", "! Unknown hint", "Did you mean `BROADCAST`?"),
		finds("SELECT /*+ BROADCAST(small) */ * FROM small", "no input of a join"),
		finds("SELECT /*+ BROADCAST(b) */ * FROM small WHERE id IN (SELECT id FROM small b)", "or subqueries"),
		finds("SELECT /*+ BROADCAST(a) */ * FROM small a LEFT JOIN small b USING (id)", "! Hint cannot be followed"),
		finds("SELECT /*+ MERGE(a) */ * FROM small a JOIN small b ON a.id < b.id", "has no equality"),
		findsNothing("SELECT /*+ BROADCAST(B), REPARTITION(4)"+join),
		findsNothing("SELECT * FROM small WHERE id IN (SELECT /*+ BROADCAST(b) */ id FROM small b)"),
		findsNothing("WITH c AS (SELECT /*+ BROADCAST */ * FROM small) SELECT * FROM small JOIN c USING (id)"),
	)
}

func TestFiltersThatCannotPruneAreFound(t *testing.T) {
	checkFindings(t, visits(t),
		finds("SELECT id FROM visit WHERE year(at) = 2024",
			"! Filter cannot skip rows (on Spark too)", "Write `at >= '2024-01-01' AND at < '2025-01-01'`"),
		finds("SELECT id FROM visit WHERE code = 7",
			"`CAST(code AS BIGINT) = 7` kept 10 of 200,000 rows of `default.visit`", "its own type, STRING"),
		finds("SELECT id FROM visit WHERE upper(status) = 'LOST'", "`upper(status) = 'LOST'`", "store it clean"),
		finds("SELECT id FROM visit WHERE year(at) = 2024 AND month(at) = 2", "! Filter cannot skip rows"),
		finds("SELECT id FROM visit WHERE id + 1 < 10", "Leave `id` alone"),
		findsNothing("SELECT id FROM visit WHERE date(at) = '2024-01-01'"),
		findsNothing("SELECT id FROM visit WHERE year(at) > 2000"),
		findsNothing("SELECT id FROM visit WHERE at >= '2024-01-01' AND month(at) = 1"),
		findsNothing("SELECT id FROM visit WHERE id % 100 = 1"),
		findsNothing("SELECT id FROM visit WHERE id < (SELECT avg(id) FROM users)"),
		findsNothing("SELECT id FROM users WHERE id + 1 < 10"),
	)
}

func TestPartitionsThatCannotBePrunedAreFound(t *testing.T) {
	const rows = " PARTITIONED BY (day) AS " +
		"SELECT id, timestamp_seconds(id * 8) AS at, date(at) AS day FROM range(120000)"
	b := sessionWith(t, map[string]string{"spark.sql.session.timeZone": "UTC"},
		"CREATE TABLE t USING parquet"+rows, "CREATE TABLE text USING csv"+rows)
	checkFindings(t, b,
		finds("SELECT id FROM t WHERE at < '1970-01-03'",
			"! Filter cannot prune partitions (on Spark too)", "all 12 partitions", "If `day` follows from `at`"),
		finds("SELECT id FROM text WHERE at < '1970-01-03'", "If `day` follows from `at`"),
		finds("SELECT id FROM t WHERE day = '1970-01-03' OR id % 1000 = 0", "a condition of its own"),
		findsNothing("SELECT id FROM t WHERE at < '1970-01-03' AND day < '1970-01-03'"),
		findsNothing("SELECT id FROM t WHERE dayofweek(day) = 1"),
		findsNothing("SELECT id FROM t WHERE at > '1970-01-03'"),
		findsNothing("SELECT id FROM t WHERE id = 5"),
	)
}

func TestManySmallFilesAreFound(t *testing.T) {
	b := sessionWith(t, nil, "CREATE TABLE t USING csv PARTITIONED BY (d) AS SELECT id, id AS d FROM range(120)",
		"INSERT OVERWRITE DIRECTORY 'parts' USING csv OPTIONS (maxRecordsPerFile 1) SELECT id FROM range(120)")
	checkFindings(t, b,
		finds("TABLE t",
			"! Many small files (on Spark too)", "`default.t` read 120 files of 3 B", "`d` divides the rows"),
		finds("SELECT * FROM t WHERE id > 1", "read 120 files"),
		finds("FROM csv.parts", "`parts` read 120 files", "REBALANCE"),
		findsNothing("SELECT * FROM t WHERE d < 10"),
	)
}

func TestWasteIsFoundOnlyInLargeQueries(t *testing.T) {
	const twice = "(SELECT id % 3, count(*) FROM t GROUP BY 1)"
	cases := []findingCase{
		finds("SELECT id FROM t WHERE id % 100 = 1", "kept 20,000 of 2,000,000 rows", "store its result as a column"),
		finds("SELECT id FROM t WHERE kind = 1", "scattered over all", "ORDER BY `kind`"),
		finds("SELECT * FROM (TABLE t LIMIT 2000000) WHERE kind = 1", "! Filter runs late", "before the LIMIT"),
		finds("SELECT 1 FROM (SELECT id FROM t WHERE sign(id + 1) = 1) LEFT JOIN range(5) USING (id)",
			"! Wrong estimate (on this engine)", "gave 2,000,000 rows"),
		finds(twice+" UNION ALL "+twice, "! Repeated work", "%cache"),
	}
	const create = "CREATE TABLE t AS SELECT id, id % 100 AS kind FROM range"
	settings := map[string]string{"spark.sql.optimizer.excludedRules": "ReuseSubplans,MergeSubplans"}
	checkFindings(t, sessionWith(t, settings, create+"(2000000)"), cases...)

	small := sessionWith(t, settings, create+"(200000)")
	for _, c := range cases {
		checkFindings(t, small, findsNothing(c.sql))
	}
}

func TestSpillsAreFound(t *testing.T) {
	const sql = "SELECT id FROM range(2000000) ORDER BY hash(id)"
	checkFindings(t, sessionWith(t, map[string]string{"matchbook.memory.limit": "32m"}),
		finds(sql, "! Spill (on this engine)", "`Sort ", "matchbook.memory.limit"))
	checkFindings(t, sessionWith(t, nil), findsNothing(sql))
}
