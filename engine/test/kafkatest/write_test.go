package kafkatest

import (
	"context"
	"strings"
	"testing"
	"time"

	"matchbook/engine/internal/data/slice"
)

func TestInsert(t *testing.T) {
	u := newUser(t)
	u.create("t", 3)
	u.create("copy", 3)
	u.sql("INSERT INTO t (value, partition) VALUES ('a', 2), (NULL, 2), ('', 2)",
		"INSERT INTO t SELECT 1 AS partition, x'ff' AS Value, 7 AS key, TIMESTAMP '2020-01-02' AS timestamp, "+
			"array(struct('h', 'v')) AS headers",
		"CREATE TABLE pairs (value STRING, partition INT) USING kafka OPTIONS ($BROKERS, topic '@t')",
		"INSERT INTO pairs VALUES (42, 0)",
		"INSERT INTO pairs BY NAME SELECT 0 AS partition, 'b' AS value",
		"INSERT INTO t SELECT 'none' AS value WHERE false",
		"INSERT INTO copy TABLE t")

	for _, table := range []string{"t", "copy"} {
		u.gives("SELECT partition, string(key), hex(value), year(timestamp) = 2020 FROM "+table,
			"0 NULL 3432 false,0 NULL 62 false,1 7 FF true,2 NULL  false,2 NULL 61 false,2 NULL NULL false")
	}
	u.sql("CREATE TEMPORARY VIEW v USING kafka OPTIONS ($BROKERS, subscribe '@t', includeHeaders true)")
	u.gives("SELECT inline(headers) FROM v", "h v")
}

func TestRowsNameTheirTopics(t *testing.T) {
	u := newUser(t)
	u.create("a", 1)
	u.sql("CREATE TEMPORARY VIEW anywhere USING kafka OPTIONS ($BROKERS)",
		"INSERT INTO anywhere (topic, value) VALUES ('@a', '1'), ('@made', '2')")
	u.gives("SELECT topic, value FROM anywhere WITH (subscribe '@a,@made')", "@a 1,@made 2")
	u.fails("KAFKA_NULL_TOPIC_IN_DATA", "INSERT INTO anywhere (topic, value) VALUES (NULL, '1')")
	u.fails("_LEGACY_ERROR_TEMP_3080", "INSERT INTO anywhere (value) VALUES ('1')")
}

func TestWritesThatAreRefused(t *testing.T) {
	u := newUser(t)
	u.create("t", 1)
	const arity = "INSERT_COLUMN_ARITY_MISMATCH."
	const using = " USING kafka OPTIONS ($BROKERS, topic '@t')"
	u.sql("CREATE TABLE pairs (key STRING, value STRING)"+using, "CREATE TEMPORARY VIEW v"+using,
		"CREATE STREAM s USING rate")
	for sql, class := range map[string]string{
		"INSERT INTO t VALUES ('a')":                               "_LEGACY_ERROR_TEMP_3080",
		"INSERT INTO t SELECT 'a' AS key":                          "_LEGACY_ERROR_TEMP_3080",
		"INSERT INTO t SELECT 'a' AS value, 1 AS amount":           "_LEGACY_ERROR_TEMP_3080",
		"INSERT INTO t SELECT 'a' AS value, 'b' AS value":          "COLUMN_ALREADY_EXISTS",
		"INSERT INTO t SELECT array(1) AS value":                   "INCOMPATIBLE_DATA_FOR_TABLE.CANNOT_SAFELY_CAST",
		"INSERT INTO t (key, value) VALUES ('a')":                  arity + "NOT_ENOUGH_DATA_COLUMNS",
		"INSERT INTO t (value) SELECT * EXCEPT (id) FROM range(1)": arity + "NOT_ENOUGH_DATA_COLUMNS",
		"CREATE TABLE made (value VARCHAR(2))" + using:             "_LEGACY_ERROR_TEMP_3080",
		"INSERT INTO pairs VALUES ('a', 'b', 'c')":                 arity + "TOO_MANY_DATA_COLUMNS",
		"INSERT INTO t (value, partition) VALUES ('a', -1)":        "ILLEGAL_ARGUMENT",
		"INSERT INTO t (value, partition) VALUES ('a', 1)":         "ILLEGAL_ARGUMENT",
		"INSERT INTO t SELECT repeat('x', 2000000) AS value":       "KAFKA_RECORD_TOO_LARGE",
		"INSERT INTO t WITH (kafka.acks 0) SELECT 'a' AS value":    "INVALID_OPTIONS.INVALID_VALUE",
		"INSERT OVERWRITE t SELECT 'a' AS value":                   "UNSUPPORTED_FEATURE.TABLE_OPERATION",
		"TRUNCATE TABLE t":                                         "UNSUPPORTED_FEATURE.TABLE_OPERATION",
		"CREATE TABLE made" + using + " AS SELECT 'a' AS value":    "NOT_IMPLEMENTED",
		"CREATE TABLE made (amount INT)" + using:                   "_LEGACY_ERROR_TEMP_3080",
		"CREATE TABLE made (value INT)" + using:                    "_LEGACY_ERROR_TEMP_3080",
		"CREATE TEMPORARY VIEW made (value INT)" + using:           "_LEGACY_ERROR_TEMP_3080",
		"ALTER TABLE t ADD COLUMN amount INT":                      "_LEGACY_ERROR_TEMP_3080",
		"%stream q INSERT INTO v (value) SELECT value FROM s":      "UNSUPPORTED_STREAMING_OPERATION",
	} {
		u.fails(class, sql)
	}
	u.holds("t", "")
}

func TestAFailedInsertShowsNothingAndBlocksNothing(t *testing.T) {
	u := newUser(t)
	u.create("t", 1)
	u.fails("USER_RAISED_EXCEPTION",
		"INSERT INTO t SELECT if(id < 299999, repeat('x', 100), raise_error('late')) AS value FROM range(300000)")

	ctx, interrupt := context.WithCancel(u.Context())
	written := u.end("t")
	go func() {
		defer interrupt()
		for ctx.Err() == nil && u.end("t") == written {
			time.Sleep(time.Millisecond)
		}
	}()
	if _, err := u.run(ctx, "INSERT INTO t SELECT string(id) AS value FROM range(1e12)"); err == nil {
		t.Error("the INSERT was not interrupted")
	}

	u.sql("INSERT INTO t (value) VALUES ('next')")
	u.holds("t", "next")
	u.gives("SELECT count(*) > 1 FROM t WITH (kafka.isolation.level 'read_uncommitted')", "true")
}

const (
	defineSource = "CREATE STREAM s (value STRING) USING kafka " +
		"OPTIONS ($BROKERS, subscribe '@source', startingOffsets 'earliest')"
	copyOnce = "%stream q --once INSERT INTO out SELECT upper(value) AS value FROM s WHERE value <> 'skip'"
)

func TestAStreamGoesOnAfterItsLastBatch(t *testing.T) {
	u := newUser(t)
	u.create("source", 1)
	u.create("out", 2)
	u.sql(defineSource)
	for _, values := range []string{"skip", "a b", "skip", "", "c"} {
		u.send("source", 0, strings.Fields(values)...)
		u.again().sql(copyOnce)
	}
	u.holds("out", "A,B,C")

	u.send("source", 0, "d")
	u.sql("ALTER TABLE out RENAME TO moved", strings.Replace(copyOnce, "INTO out", "INTO moved", 1))
	u.holds("moved", "A,B,C,D")

	// The new table has no checkpoint, whatever the brokers remember of the old one.
	u.sql("DROP TABLE moved", "CREATE TABLE out USING kafka OPTIONS ($BROKERS, topic '@out')", copyOnce)
	u.holds("out", "A,A,B,B,C,C,D,D")
}

func TestAStreamGoesOnAfterTheBrokersHaveForgottenIt(t *testing.T) {
	u := newUser(t)
	u.create("source", 1)
	u.create("out", 1)
	u.send("source", 0, "a")
	u.sql(defineSource, "ALTER TABLE out SET SERDEPROPERTIES ('transactionalIdPrefix' = '@')", copyOnce)

	groups, err := u.admin.ListGroups(u.Context())
	u.check(err)
	ours := slice.Keep(groups.Groups(), func(name string) bool { return strings.HasPrefix(name, u.prefix) })
	if len(ours) != 1 {
		t.Fatalf("the query has the groups %q", ours)
	}
	_, err = u.admin.DeleteGroup(u.Context(), ours[0])
	u.check(err)

	u.send("source", 0, "b")
	u.sql(copyOnce)
	u.holds("out", "A,B")
}

func TestAStreamsRowsNameTheirTopics(t *testing.T) {
	u := newUser(t)
	u.create("source", 1)
	u.sql(defineSource, "CREATE TABLE out USING kafka OPTIONS ($BROKERS)")
	for _, value := range []string{"skip", "a", "skip", "b", "a"} {
		u.send("source", 0, value)
		u.sql("%stream q --once INSERT INTO out SELECT '@' || value AS topic, value FROM s WHERE value <> 'skip'")
	}
	u.gives("SELECT topic, count(*) FROM out WITH (subscribe '@a,@b') GROUP BY ALL", "@a 2,@b 1")
}

func TestAQueryThatWasOvertakenWritesNoMore(t *testing.T) {
	u := newUser(t)
	u.create("source", 1)
	u.create("out", 1)
	u.send("source", 0, "a")
	live := strings.Replace(copyOnce, "--once ", "", 1)
	rival := u.again()
	u.sql(defineSource, live)
	u.eventually("SELECT value FROM out", "A")
	rival.sql(live)

	u.send("source", 0, "b")
	u.await("that one of the two fails", func() bool { return strings.Contains(u.streams()+rival.streams(), "failed") })
	u.send("source", 0, "c")
	u.eventually("SELECT value FROM out", "A,B,C")
}
