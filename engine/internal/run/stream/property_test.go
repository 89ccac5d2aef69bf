package stream_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
	"time"

	"matchbook/engine/internal/session/query"
)

const columns = "(ts TIMESTAMP, k INT, v DECIMAL(20,2), s STRING)"

// finalQueries give each row once, so they can be appended to a table.
var finalQueries = []string{
	"SELECT k, v * 2 AS twice, upper(s) AS loud FROM $a WHERE k <> 2",
	"SELECT k, v FROM $a WHERE k > 0 LIMIT 17",
	"SELECT k, word FROM $a LATERAL VIEW explode(split(s, '')) AS word",
	"SELECT k, v, name FROM $a JOIN names USING (k)",
	"SELECT a.v, name FROM names n RIGHT JOIN $a a ON n.k < a.k",
	"SELECT v, name FROM $a CROSS JOIN names",
	"SELECT v FROM $a WHERE k IN (SELECT k FROM names) AND v > (SELECT min(k) FROM names)",
	"SELECT v FROM $a ANTI JOIN names USING (k)",
	"SELECT DISTINCT k, s FROM $a",
	"SELECT DISTINCT ts, k FROM $a",
	"SELECT k FROM $a UNION SELECT k + 2 FROM $b",
	"SELECT window(ts, '1 minute') AS w, name, count(*) AS n, sum(v) AS total " +
		"FROM $a JOIN names USING (k) GROUP BY ALL",
	"SELECT window.start, k, count(DISTINCT s) AS d, avg(v) AS mean, max(s) FILTER (WHERE v > 30) AS m " +
		"FROM $a GROUP BY window(ts, '1 minute', '20 seconds'), k",
	"SELECT window.end, median(k) AS m, sort_array(collect_list(s)) AS l, round(stddev(k), 6) AS d, " +
		"min_by(k, v) AS b, bool_or(k = 1) AS o, approx_count_distinct(s) AS c " +
		"FROM (SELECT * FROM $a UNION ALL SELECT * FROM $b) GROUP BY window(ts, '45 seconds') HAVING count(*) > 1",
	"SELECT session_window.start, session_window.end, k, count(*) AS n " +
		"FROM $a GROUP BY session_window(ts, '15 seconds'), k",
	"SELECT a.v, b.v AS w FROM $a a JOIN $b b " +
		"ON a.k = b.k AND b.ts BETWEEN a.ts - INTERVAL 5 SECONDS AND a.ts + INTERVAL 20 SECONDS",
	"SELECT a.v, b.v AS w FROM $a a LEFT JOIN $b b " +
		"ON a.k = b.k AND b.ts BETWEEN a.ts AND a.ts + INTERVAL 10 SECONDS AND b.s <> ''",
	"SELECT a.v, b.v AS w FROM $a a RIGHT JOIN $b b ON a.k < b.k AND a.ts BETWEEN b.ts - INTERVAL 3 SECONDS AND b.ts",
	"SELECT a.v, b.v AS w FROM $a a FULL JOIN $b b " +
		"ON a.k = b.k AND a.s <> b.s AND b.ts BETWEEN a.ts - INTERVAL 5 SECONDS AND a.ts + INTERVAL 20 SECONDS",
	"SELECT v FROM $a a SEMI JOIN $b b ON a.k = b.k AND b.ts BETWEEN a.ts AND a.ts + INTERVAL 30 SECONDS",
	"SELECT v FROM $a a ANTI JOIN $b b ON a.k = b.k AND b.ts BETWEEN a.ts AND a.ts + INTERVAL 30 SECONDS",
	"WITH c AS (SELECT * FROM $a WHERE k < 3) SELECT x.v, y.v AS w FROM c x JOIN c y USING (s, k)",
}

var runningQueries = []string{
	"SELECT count(*) FROM $a",
	"SELECT k, count(*), count(b.v) FROM $a a FULL JOIN (SELECT * FROM $b WHERE v < 5) b USING (k, s) GROUP BY k",
	"SELECT ts, count(*) AS n FROM (SELECT window(ts, '1 minute'), ts, k FROM $a GROUP BY 1, 2, 3) GROUP BY ts",
	"SELECT count(v), sum(v), count(DISTINCT k), first(s), last(s) FROM $a",
	"SELECT k % 2, s, count(*) + 1, count_if(v > 50) FROM $a GROUP BY k % 2, s",
	"SELECT k, s, sum(v), grouping(s) FROM $a GROUP BY ROLLUP (k, s)",
	"SELECT s, sum(v) AS total, rank() OVER (ORDER BY sum(v)) FROM $a GROUP BY s ORDER BY total DESC, s LIMIT 3",
	"SELECT max(n), count(*) FROM (SELECT count(*) AS n FROM $a GROUP BY window(ts, '30 seconds'), k)",
	"SELECT window(a.ts, '1 minute'), count(*) FROM $a a JOIN $b b " +
		"ON a.k = b.k AND a.ts <= b.ts AND b.ts < a.ts + INTERVAL 1 MINUTE GROUP BY 1",
}

// events returns lines of JSON that are at most 20 seconds out of order, cut into pieces.
func events(r *rand.Rand, pieces int) []string {
	cut, at, piece := make([]string, pieces), time.Date(2025, 1, 1, 0, 0, 0, 0, time.UTC), 0
	for i, v := range r.Perm(100) {
		at = at.Add(time.Duration(r.IntN(9)) * time.Second)
		k := []string{"0", "1", "2", "3", "null"}[r.IntN(5)]
		if r.IntN(100-i) < pieces-1-piece {
			piece++
		}
		ts := at.Add(-time.Duration(r.IntN(21)) * time.Second).Format(time.RFC3339)
		cut[piece] += fmt.Sprintf(`{"ts": %q, "k": %s, "v": %d.%02d, "s": %q}`+"\n",
			ts, k, v, r.IntN(100), []string{"ab", "c", "de", ""}[r.IntN(4)])
	}
	return cut
}

func defineBoth(u user) (streams, tables *strings.Replacer) {
	u.sql("CREATE TABLE names AS SELECT * FROM VALUES (0, 'zero'), (1, 'one'), (1, 'uno'), (7, 'seven') AS t(k, name)")
	for _, name := range []string{"a", "b"} {
		u.sql("CREATE STREAM "+name+columns+" WATERMARK ts DELAY OF INTERVAL 20 SECONDS "+
			"USING json OPTIONS (path 'DIR/"+name+"', maxFilesPerTrigger 1)",
			"CREATE TABLE all_"+name+columns+" USING json LOCATION 'DIR/"+name+"'")
	}
	return strings.NewReplacer("$", ""), strings.NewReplacer("$", "all_")
}

func TestAStreamEndsAsItsBatchQueryDoesHoweverItIsCut(t *testing.T) {
	for seed, pieces := range []int{1, 2, 3, 7, 15, 40} {
		u := newTunedUser(t, t.TempDir(), query.Tuning{AlwaysSpill: seed%2 == 1})
		r := rand.New(rand.NewPCG(uint64(seed), 1))
		streams, tables := defineBoth(u)
		for _, name := range []string{"a", "b"} {
			for i, text := range events(r, pieces) {
				u.append(fmt.Sprintf("%s/%03d.json", name, i), text)
			}
		}
		for _, sql := range append(finalQueries, runningQueries...) {
			if got, want := u.once(streams.Replace(sql)), u.sql(tables.Replace(sql)); got != want || want == "" {
				t.Errorf("in %d pieces, %s gave\n%s\nwant\n%s", pieces, sql, got, want)
			}
		}
	}
}

var waitsForTheWatermark = regexp.MustCompile(`window\(|(LEFT|RIGHT|FULL|ANTI) JOIN \$b`)

func TestAnInsertEndsAsItsBatchQueryDoesHoweverOftenItIsRestarted(t *testing.T) {
	const pieces = 4
	u, r := newUser(t, t.TempDir()), rand.New(rand.NewPCG(1, 2))
	streams, tables := defineBoth(u)
	// A distant event closes every window of the others, and none of its own.
	const closing = `{"ts": "2026-01-01T00:00:00Z", "k": 9}` + "\n"
	a, b := events(r, pieces), events(r, pieces)
	for piece := range pieces {
		u.append("a/growing.json", a[piece])
		u.append("b/growing.json", b[piece])
		for i, sql := range finalQueries {
			if piece == 0 {
				format := []string{"parquet", "delta"}[i%2]
				u.sql(fmt.Sprintf("CREATE TABLE out%d USING %s AS FROM (%s) LIMIT 0", i, format, tables.Replace(sql)))
			}
			u.once(fmt.Sprintf("INSERT INTO out%d %s", i, streams.Replace(sql)))
		}
	}
	var wanted []string
	for _, sql := range finalQueries {
		wanted = append(wanted, u.sql(tables.Replace(sql)))
	}
	u.append("a/growing.json", closing)
	u.append("b/growing.json", closing)
	for i, sql := range finalQueries {
		if waitsForTheWatermark.MatchString(sql) {
			u.once(fmt.Sprintf("INSERT INTO out%d %s", i, streams.Replace(sql)))
		}
		if got := u.sql(fmt.Sprint("TABLE out", i)); got != wanted[i] {
			t.Errorf("%s gave\n%s\nwant\n%s", sql, got, wanted[i])
		}
	}
}

func TestEveryKindOfAggregateSurvivesARestart(t *testing.T) {
	const calls = `any_value(k), approx_count_distinct(s), approx_percentile(v, 0.5), array_agg(struct(v, s)), avg(v),
		avg(make_dt_interval(k)), bit_xor(k), bool_and(v > 1), collect_set(s), round(corr(v, length(s)), 9),
		count(DISTINCT v, s), count_if(v > 9), first(s, true),
		histogram_numeric(length(s), 9), round(kurtosis(v), 9), last(array(s)), listagg(DISTINCT s, '-'),
		listagg(s) WITHIN GROUP (ORDER BY v), max(struct(s, v)), max_by(map(s, v), v), median(v), min(ts),
		min(s COLLATE UTF8_LCASE), mode(s), percentile_disc(0.3) WITHIN GROUP (ORDER BY v DESC),
		round(regr_slope(v, length(s)), 9), sum(v * 1e18BD), sum(DISTINCT k) FILTER (WHERE v > 50), try_sum(k),
		round(variance(v), 6), bitmap_count(bitmap_construct_agg(bigint(v))), schema_of_variant_agg(v::variant)`
	const sql = "SELECT k, to_json(struct(" + calls + ")) AS results FROM $a GROUP BY k"
	u := newUser(t, t.TempDir())
	streams, tables := defineBoth(u)
	u.sql("CREATE TABLE t (k INT, results STRING) USING delta")
	for _, piece := range events(rand.New(rand.NewPCG(3, 4)), 4) {
		u.append("a/growing.json", piece)
		u.once("MERGE INTO t USING (" + streams.Replace(sql) + ") s ON t.k <=> s.k " +
			"WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *")
		u.equal(u.sql("TABLE t"), u.sql(tables.Replace(sql)))
	}
}
