package stream_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const copyKeys = "INSERT INTO t (k) SELECT k FROM clicks"

func TestADeltaTableKeepsItsRulesAndItsCheckpoint(t *testing.T) {
	u := withClicks(t)
	u.sql("CREATE TABLE t (id BIGINT GENERATED ALWAYS AS IDENTITY, k INT, twice INT GENERATED ALWAYS AS (k * 2)) "+
		"USING delta TBLPROPERTIES (delta.checkpointInterval = 2)",
		"ALTER TABLE t ADD CONSTRAINT small CHECK (k < 9)")
	u.arrive(1, [2]int{1, 1}, [2]int{2, 2})
	u.arrive(2, [2]int{3, 3})
	u.once(copyKeys)
	u.sql("OPTIMIZE t", "SET spark.databricks.delta.retentionDurationCheck.enabled = false", "VACUUM t RETAIN 0 HOURS")
	u.arrive(3, [2]int{4, 4})
	u.arrive(4, [2]int{5, 9})
	u.refuses("DELTA_VIOLATE_CONSTRAINT_WITH_VALUES", "q", copyKeys)
	u.sql("ALTER TABLE t DROP CONSTRAINT small")
	u.once(copyKeys)
	u.equal(u.sql("TABLE t"), "1\t1\t2\n2\t2\t4\n3\t3\t6\n4\t4\t8\n5\t9\t18")
	if latest := u.sql("DESCRIBE HISTORY t LIMIT 1"); !strings.Contains(latest, "STREAMING UPDATE") {
		t.Error(latest)
	}
}

func TestAReplacedTableIsFilledAnewAndAnEmptiedOneIsNot(t *testing.T) {
	for _, format := range []string{"parquet", "delta"} {
		u := withClicks(t)
		u.arrive(1, [2]int{1, 1})
		for range 2 {
			u.sql("CREATE OR REPLACE TABLE t (k INT) USING " + format)
			u.once(copyKeys)
			u.equal(u.sql("TABLE t"), "1")
		}
		u.sql("TRUNCATE TABLE t", "INSERT OVERWRITE t VALUES (0)")
		u.arrive(2, [2]int{2, 2})
		u.once(copyKeys)
		u.equal(u.sql("TABLE t"), "0\n2")
	}
}

func TestAQueryStopsWhenItsDeltaTableIsRedefined(t *testing.T) {
	u := withClicks(t)
	u.sql("CREATE TABLE t (k INT) USING delta")
	u.start(copyKeys)
	u.arrive(1, [2]int{1, 1})
	u.await("a row", func() bool { return u.sql("TABLE t") == "1" && u.status("q", "lag") == "0" })
	u.sql("ALTER TABLE t ADD CONSTRAINT small CHECK (k < 2)")
	u.arrive(2, [2]int{2, 2})
	u.await("its failure", func() bool { return u.status("q", "status") == "failed" })
	u.equal(u.sql("TABLE t"), "1")
}

func TestAStreamAddsItsColumnsToADeltaTable(t *testing.T) {
	u := withClicks(t)
	u.sql("CREATE TABLE t (k INT) USING delta")
	u.arrive(1, [2]int{1, 1})
	u.arrive(2, [2]int{2, 2})
	u.once("INSERT WITH SCHEMA EVOLUTION INTO t BY NAME SELECT k, k + 1 AS next FROM clicks")
	u.arrive(3, [2]int{3, 1})
	u.arrive(4, [2]int{4, 3})
	u.once("MERGE WITH SCHEMA EVOLUTION INTO t USING (SELECT k, 0 AS next, -k AS less FROM clicks)" + upsert)
	u.equal(u.sql("TABLE t"), "1\t0\t-1\n2\t3\tNULL\n3\t0\t-3")
}

func TestOfTwoKernelsThatRunAQueryOneFails(t *testing.T) {
	for _, format := range []string{"parquet", "delta"} {
		u := withClicks(t)
		u.sql("CREATE TABLE t (k INT) USING " + format)
		rival := newUser(t, u.dir)
		u.once(copyKeys)
		u.start(copyKeys)
		rival.start(copyKeys)
		u.arrive(1, [2]int{1, 1})
		u.await("a failure", func() bool { return u.status("q", "status") != rival.status("q", "status") })
		u.equal(u.sql("TABLE t"), "1")
	}
}

func TestATableThatForgetsItsLastBatchIsReminded(t *testing.T) {
	u := withClicks(t)
	u.sql("CREATE TABLE t (k INT)")
	forget := func() {
		if err := os.Remove(filepath.Join(u.dir, "warehouse/t/_stream-q.json")); err != nil {
			t.Fatal(err)
		}
	}
	u.arrive(1, [2]int{1, 1})
	u.once(copyKeys)
	forget()
	u.arrive(2, [2]int{2, 2})
	u.once(copyKeys)
	u.equal(u.sql("TABLE t"), "1\n2")

	forget()
	u.append("warehouse/t/_stream-q/9000000000000000.json", "{}")
	u.refuses("STREAM_CHECKPOINT_MISMATCH", "q", copyKeys)
}

func TestAQueryFollowsALongLogThatOthersWriteToo(t *testing.T) {
	const batches = 215
	u := withClicks(t)
	u.sql("CREATE TABLE t (k INT) USING delta", "CREATE TABLE copy (k INT) USING delta")
	for file := 1; file <= batches; file++ {
		u.arrive(file, [2]int{1, 1})
	}
	u.once(copyKeys)
	u.start(copyKeys)
	u.must(u.Stream(t.Context(), "copying", "INSERT INTO copy FROM STREAM t SELECT k", false))
	u.sql("INSERT INTO t VALUES (1000)", "OPTIMIZE t")
	u.arrive(batches+1, [2]int{1, 1})
	u.await("every row", func() bool { return u.sql("SELECT sum(k) FROM copy") == "1216" })
	u.equal(u.sql("SELECT sum(k) FROM t"), "1216")
}
