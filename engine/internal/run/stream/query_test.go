package stream_test

import (
	"fmt"
	"net"
	"strings"
	"testing"

	"matchbook/engine/backend"
)

func withClicks(t *testing.T) user {
	u := newUser(t, t.TempDir())
	u.append("in/0.csv", "ts,k\n")
	u.sql("CREATE STREAM clicks (ts TIMESTAMP, k INT) WATERMARK ts DELAY OF INTERVAL 10 SECONDS " +
		"USING csv OPTIONS (path 'DIR/in', header true, maxFilesPerTrigger 1)")
	return u
}

func TestDefinitions(t *testing.T) {
	u := withClicks(t)
	u.sql("CREATE STREAM IF NOT EXISTS src (key STRING, value INT) "+
		"ROW FORMAT DELIMITED FIELDS TERMINATED BY ' ' LOCATION 'kafka://127.0.0.1:1/topic=test/group=aa'",
		"ALTER STREAM src SET OPTIONS (kafka.security.protocol 'SASL_SSL', "+
			"kafka.sasl.username 'ann', kafka.sasl.password 'hunter2')",
		"ALTER STREAM src RENAME TO renamed")
	u.equal(newUser(t, u.dir).sql("SHOW STREAMS"), "default\tclicks\tcsv\ndefault\trenamed\ttextfile")
	described := u.sql("DESCRIBE EXTENDED renamed")
	if strings.Contains(described, "hunter2") || !strings.Contains(described, "username=ann") {
		t.Error(described)
	}
	u.equal(u.sql("DROP STREAM renamed", "DROP STREAM IF EXISTS renamed", "SHOW STREAMS LIKE 'r*'"), "")
	for sql, class := range map[string]string{
		"CREATE TABLE clicks (a INT)":                                 "TABLE_OR_VIEW_ALREADY_EXISTS",
		"CREATE STREAM clicks USING rate":                             "TABLE_OR_VIEW_ALREADY_EXISTS",
		"CREATE STREAM s (a INT) USING json":                          "INVALID_STREAM_DEFINITION",
		"CREATE STREAM s USING rate OPTIONS (warp 9)":                 "NOT_IMPLEMENTED",
		"CREATE TABLE copy AS SELECT * FROM clicks":                   "STREAM_HAS_NO_END",
		"DROP STREAM absent":                                          "TABLE_OR_VIEW_NOT_FOUND",
		"ALTER STREAM clicks SET WATERMARK k DELAY OF INTERVAL 1 DAY": "EVENT_TIME_IS_NOT_ON_TIMESTAMP_TYPE",
	} {
		r, err := u.try(sql)
		u.fails(class, r, err)
	}
}

func TestShapesThatCannotRunAreRefused(t *testing.T) {
	u := withClicks(t)
	u.sql("CREATE TABLE t (k BIGINT)")
	for _, sql := range []string{
		"SELECT * FROM clicks ORDER BY k",
		"SELECT rank() OVER (ORDER BY k) FROM clicks",
		"SELECT * FROM t LEFT JOIN clicks USING (k)",
		"SELECT * FROM t WHERE k IN (SELECT k FROM clicks)",
		"SELECT k FROM clicks UNION ALL TABLE t",
		"SELECT k FROM clicks EXCEPT TABLE t",
		"INSERT INTO t SELECT count(*) FROM clicks",
		"INSERT OVERWRITE t SELECT k FROM clicks",
		"SELECT * FROM clicks, (SELECT count(*) FROM clicks)",
	} {
		u.refuses("UNSUPPORTED_STREAMING_OPERATION", "q", sql)
	}
	u.refuses("UNSUPPORTED_STREAMING_OPERATION", "q",
		"INSERT INTO t SELECT k FROM clicks a LEFT JOIN clicks b USING (k)")
	u.refuses("TABLE_OR_VIEW_ALREADY_EXISTS", "t", "SELECT * FROM clicks")
}

func TestStreamIsAKeywordOnlyOverAStream(t *testing.T) {
	u := withClicks(t)
	u.append("in/0.csv", "2025-01-01,4\n")
	u.equal(u.sql("SELECT stream k FROM (SELECT 1 AS stream, 2 AS k)"), "1")
	u.equal(u.once("SELECT STREAM k FROM clicks"), "4")
	u.equal(u.once("SELECT stream k FROM (SELECT 1 AS stream FROM clicks)"), "1")
}

func TestWatermarksDropLateRowsAndFreeState(t *testing.T) {
	u := withClicks(t)
	for i, second := range []string{"00:05", "01:09", "00:50", "01:10", "00:55", "03:00"} {
		u.append(fmt.Sprintf("in/%d.csv", i+1), "ts,k\n2025-01-01 00:"+second+",1\n")
	}
	u.equal(u.once("SELECT minute(window.start), count(*) FROM clicks GROUP BY window(ts, '1 minute')"),
		"0\t2\n1\t2\n3\t1")
	u.equal(u.status("q", "late")+" "+u.status("q", "state_rows")+" "+u.status("q", "watermark"),
		"1 1 2025-01-01 00:02:50")
	u.once("SELECT * FROM clicks a JOIN clicks b ON b.ts BETWEEN a.ts AND a.ts + INTERVAL 5 SECONDS")
	u.equal(u.status("q", "state_rows"), "2")
	u.once("SELECT count(*) FROM clicks GROUP BY session_window(ts, '5 seconds')")
	u.equal(u.status("q", "state_rows"), "1")
}

func TestAnOuterJoinGivesARowAloneOnceItCanMatchNoMore(t *testing.T) {
	u := withClicks(t)
	u.sql("CREATE TABLE followed (k INT, next INT)")
	const pairs = "SELECT a.k, b.k FROM clicks a LEFT JOIN clicks b " +
		"ON b.ts > a.ts AND b.ts <= a.ts + INTERVAL 5 SECONDS"
	u.append("in/0.csv", "2025-01-01 00:00:00,1\n2025-01-01 00:00:04,2\n,3\n")
	u.equal(u.once(pairs), "1\t2\n2\tNULL\n3\tNULL")
	u.once("INSERT INTO followed " + pairs)
	u.equal(u.sql("TABLE followed"), "1\t2\n3\tNULL")
	u.append("in/0.csv", "2025-01-01 00:01:00,4\n")
	u.once("INSERT INTO followed " + pairs)
	u.equal(u.sql("TABLE followed")+" "+u.status("q", "state_rows"), "1\t2\n2\tNULL\n3\tNULL 3")
}

func TestALiveQuerySeesGrowingFilesAndChangedTables(t *testing.T) {
	u := withClicks(t)
	u.sql("CREATE TABLE names AS SELECT 1 AS k, 'one' AS name")
	shown := u.start("SELECT k, name FROM clicks LEFT JOIN names USING (k)")
	u.append("in/0.csv", "2025-01-01,1\n2025-01-01,2")
	u.eventually("1\tone")
	u.sql("INSERT INTO names VALUES (23, 'more')")
	u.append("in/0.csv", "3\nnonsense,x\n")
	u.eventually("1\tone\n23\tmore\nNULL\tNULL")
	u.equal(u.status("q", "malformed"), "1")
	for u.must(u.Stop(t.Context(), "q")); shown.Live.Next != nil; {
		shown = u.must(shown.Live.Next(t.Context()))
	}
	u.equal(sorted(shown)+" "+u.status("q", "status"), u.sql("TABLE q")+" stopped")
}

func TestALiveQuerySeesTheMetadataOfAChangedTable(t *testing.T) {
	u := withClicks(t)
	u.sql("CREATE TABLE names AS SELECT 1 AS k")
	u.start("SELECT c.k, n._metadata.row_index FROM clicks c JOIN names n ON c.k = n.k")
	u.append("in/0.csv", "2025-01-01,1\n")
	u.eventually("1\t0")
	u.sql("INSERT INTO names VALUES (2), (3)")
	u.append("in/0.csv", "2025-01-01,3\n")
	u.eventually("1\t0\n3\t1")
}

func TestMalformedRecordsCanBeDropped(t *testing.T) {
	u := newUser(t, t.TempDir())
	u.append("in/day=3/a.json", "{\"k\": 1}\n{oops\n{\"k\": 2}\n{\"k\": 3}")
	u.sql("CREATE STREAM s (k INT, day INT) USING json OPTIONS (path 'DIR/in', mode 'DROPMALFORMED')")
	u.equal(u.once("SELECT * FROM s WHERE k > 1"), "2\t3\n3\t3")
	u.equal(u.status("q", "malformed"), "1")
}

func TestAFailureShows(t *testing.T) {
	u := newUser(t, t.TempDir())
	u.sql("CREATE STREAM ticks USING rate OPTIONS (rowsPerSecond 100)")
	shown := u.must(u.try("SELECT 1 / (value - 3) FROM ticks"))
	for shown.Live.Next != nil {
		shown = u.must(shown.Live.Next(t.Context()))
	}
	if !strings.Contains(shown.Live.Status, "DIVIDE_BY_ZERO") ||
		!strings.Contains(u.status("query_1", "problem"), "DIVIDE_BY_ZERO") {
		t.Error(shown.Live.Status)
	}
	u.start("SELECT value FROM ticks LIMIT 3")
	u.await("the end", func() bool { return u.status("q", "status") == "finished" })
	u.equal(u.sql("TABLE q"), "0\n1\n2")
}

func TestSocket(t *testing.T) {
	u := newUser(t, t.TempDir())
	server, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	go func() {
		if client, err := server.Accept(); err == nil {
			_, _ = client.Write([]byte(strings.Repeat("a b\r\n", 5000) + "b"))
			_ = client.Close()
		}
	}()
	port := server.Addr().(*net.TCPAddr).Port
	u.sql(fmt.Sprintf("CREATE STREAM s USING socket OPTIONS (host '127.0.0.1', port %d)", port))
	u.start("SELECT word, count(*) FROM (SELECT explode(split(value, ' ')) AS word FROM s) GROUP BY word")
	u.eventually("a\t5000\nb\t5001")
}

func TestExplainShowsTheStages(t *testing.T) {
	u := withClicks(t)
	const perMinute = "SELECT count(*) FROM clicks GROUP BY window(ts, '1 minute')"
	e, err := u.Explain(t.Context(), backend.Question{SQL: perMinute, Through: backend.Physical})
	if err != nil {
		t.Fatal(err)
	}
	drawn := e.Plans[backend.Physical].Root.Draw(func(n *backend.Node) string { return n.Text })
	if !strings.Contains(drawn, "StreamingAggregate") || !strings.Contains(drawn, "MicroBatchScan") {
		t.Error(drawn)
	}
}
