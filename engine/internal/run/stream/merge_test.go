package stream_test

import (
	"fmt"
	"strings"
	"testing"

	"matchbook/engine/backend"
)

const upsert = " s ON t.k = s.k WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *"

// arrive adds a file of clicks, each of which is its second and its key.
func (u user) arrive(file int, clicks ...[2]int) {
	text := "ts,k\n"
	for _, click := range clicks {
		text += fmt.Sprintf("2025-01-01 00:%02d:%02d,%d\n", click[0]/60, click[0]%60, click[1])
	}
	u.append(fmt.Sprintf("in/%d.csv", file), text)
}

func TestAMergeEndsWithTheTotalsOfAllItsBatches(t *testing.T) {
	const counts = "(SELECT k, count(*) AS n FROM clicks GROUP BY k)"
	const orInsert = " WHEN NOT MATCHED THEN INSERT *"
	for _, sql := range []string{
		"MERGE INTO t USING " + counts + upsert,
		"MERGE INTO t USING " + counts + " s ON t.k = s.k WHEN MATCHED THEN UPDATE SET n = t.n + s.n" + orInsert,
		"MERGE INTO default.t USING " + counts + " s ON t.k = s.k " +
			"WHEN MATCHED THEN UPDATE SET T.N = s.n + coalesce(default.t.n, 0)" + orInsert,
		"MERGE INTO t x USING " + counts + " t ON t.k = x.k " +
			"WHEN MATCHED THEN UPDATE SET n = greatest(x.n, t.n)" + orInsert,
		"WITH c AS " + counts + " MERGE INTO t USING (SELECT k, n FROM c JOIN range(9) ON id = k WHERE n > 0)" + upsert,
		"MERGE INTO t USING (SELECT k, count(DISTINCT ts) AS n FROM clicks GROUP BY window(ts, '1 hour'), k)" + upsert,
	} {
		u := withClicks(t)
		u.sql("CREATE TABLE t (k INT, n BIGINT) USING delta")
		u.arrive(1, [2]int{1, 1}, [2]int{2, 1}, [2]int{3, 2})
		u.arrive(2, [2]int{4, 1}, [2]int{5, 3})
		u.once(sql)
		u.once(sql)
		u.arrive(3, [2]int{6, 2}, [2]int{7, 1})
		confirmation := u.must(u.Stream(t.Context(), "q", sql, true)).Confirmation
		if got := u.sql("TABLE t"); got != "1\t4\n2\t2\n3\t1" || confirmation != "Merged 2 rows" {
			t.Errorf("%s: %s, and left\n%s", sql, confirmation, got)
		}
	}
}

func TestAMergeAppliesTheLatestChangeToEachKey(t *testing.T) {
	u := withClicks(t)
	u.sql("CREATE TABLE t (ts TIMESTAMP, k INT) USING delta TBLPROPERTIES (delta.enableChangeDataFeed = true)")
	u.arrive(1, [2]int{2, 1}, [2]int{1, 1}, [2]int{3, 2})
	u.arrive(2, [2]int{9, 2}, [2]int{59, 1}, [2]int{5, 3})
	u.once(`MERGE INTO t USING (SELECT * FROM clicks QUALIFY row_number() OVER (PARTITION BY k ORDER BY ts DESC) = 1) s
		ON t.k = s.k WHEN MATCHED AND second(s.ts) = 59 THEN DELETE WHEN MATCHED THEN UPDATE SET *
		WHEN NOT MATCHED THEN INSERT *`)
	u.equal(u.sql("SELECT k, second(ts) FROM t"), "2\t9\n3\t5")

	u.arrive(3, [2]int{60, 3}, [2]int{61, 3})
	u.refuses("DELTA_MULTIPLE_SOURCE_ROW_MATCHING_TARGET_ROW_IN_MERGE", "q", "MERGE INTO t USING clicks"+upsert)
	u.once("MERGE INTO t USING clicks s ON t.k = s.k WHEN MATCHED THEN DELETE")
	u.arrive(4, [2]int{62, 2}, [2]int{63, 4})
	u.once("MERGE INTO t USING clicks s ON t.k = s.k WHEN NOT MATCHED THEN INSERT *")
	u.equal(u.sql("SELECT k, second(ts) FROM t"), "2\t9\n4\t3")
}

func TestAMergeGetsAWindowThatOpensAndClosesInOneBatch(t *testing.T) {
	u := withClicks(t)
	u.sql("CREATE TABLE t (k INT, n BIGINT) USING delta")
	u.arrive(1, [2]int{1, 1}, [2]int{2, 1}, [2]int{130, 1})
	u.arrive(2, [2]int{3, 1}, [2]int{131, 1})
	u.once("MERGE INTO t USING (SELECT minute(window.start) AS k, count(*) AS n FROM clicks " +
		"GROUP BY window(ts, '1 minute'))" + upsert)
	u.equal(u.sql("TABLE t"), "0\t2\n2\t2")
	u.equal(u.status("q", "late")+" "+u.status("q", "state_rows"), "1 1")
}

func TestMergesThatCannotRunAreRefused(t *testing.T) {
	u := withClicks(t)
	u.sql("CREATE TABLE t (k INT) USING delta")
	for _, sql := range []string{
		"MERGE INTO t USING clicks s ON t.k = s.k WHEN NOT MATCHED BY SOURCE THEN DELETE",
		"MERGE INTO t USING (SELECT sum(k) OVER () AS k FROM clicks)" + upsert,
		"MERGE INTO t USING (SELECT count(*) AS k FROM (SELECT count(*) FROM clicks GROUP BY k))" + upsert,
		"MERGE INTO t USING (SELECT k FROM clicks GROUP BY k ORDER BY count(*) LIMIT 1)" + upsert,
		"MERGE INTO t USING (SELECT 1 AS k) s ON t.k IN (SELECT k FROM clicks) WHEN MATCHED THEN DELETE",
		"INSERT INTO t REPLACE WHERE k > 0 SELECT k FROM clicks",
	} {
		u.refuses("UNSUPPORTED_STREAMING_OPERATION", "q", sql)
	}
}

func TestALiveMergeGoesOnBesideOtherWriters(t *testing.T) {
	u := withClicks(t)
	u.sql("CREATE TABLE t (k INT, n BIGINT) USING delta")
	u.start("MERGE INTO t USING (SELECT k, count(*) AS n FROM clicks GROUP BY k) s ON t.k = s.k " +
		"WHEN MATCHED THEN UPDATE SET n = t.n + s.n WHEN NOT MATCHED THEN INSERT *")
	const files = 20
	for file := 1; file <= files; file++ {
		u.arrive(file, [2]int{file, 1}, [2]int{file, file % 2})
	}
	u.await("all the clicks", func() bool {
		u.sql("INSERT INTO t VALUES (7, 0)")
		_, _ = u.try("OPTIMIZE t") // which may lose to the stream
		return u.sql("SELECT * FROM t WHERE n > 0") == "0\t10\n1\t30"
	})
	u.equal(u.status("q", "status"), "running")
}

func TestExplainShowsWhatAMergeGetsOfAnAggregate(t *testing.T) {
	u := withClicks(t)
	u.sql("CREATE TABLE t (k INT, n BIGINT) USING delta")
	operators := map[string]string{"s.n": "the groups that have changed", "t.n + s.n": "HashAggregate"}
	for value, operator := range operators {
		sql := "MERGE INTO t USING (SELECT k, count(*) AS n FROM clicks GROUP BY k) s ON t.k = s.k " +
			"WHEN MATCHED THEN UPDATE SET n = " + value
		e, err := u.Explain(t.Context(), backend.Question{SQL: sql, Through: backend.Physical})
		if err != nil {
			t.Fatal(err)
		}
		drawn := e.Plans[backend.Physical].Root.Draw(func(n *backend.Node) string { return n.Text })
		if !strings.Contains(drawn, operator) {
			t.Error(drawn)
		}
	}
}
