package kafkatest

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
)

func TestATopicHasSparksColumns(t *testing.T) {
	u := newUser(t)
	u.create("t", 2)
	at := time.UnixMilli(1735689600123)
	headers := []kgo.RecordHeader{{Key: "h", Value: []byte("1")}, {Key: "h"}}
	u.check(u.client.ProduceSync(u.Context(),
		&kgo.Record{Topic: u.prefix + "t", Partition: 1, Key: []byte("k"), Timestamp: at, Headers: headers},
		&kgo.Record{Topic: u.prefix + "t", Value: []byte{}, Timestamp: at}).FirstErr())
	u.sql("CREATE TEMPORARY VIEW v USING kafka OPTIONS ($BROKERS, subscribe '@t', includeHeaders true)",
		"CREATE TEMPORARY VIEW few (value STRING, partition INT) USING kafka OPTIONS ($BROKERS, subscribe '@t')")

	u.gives("TABLE t", "NULL  @t 0 0 2025-01-01 00:00:00.123 0,k NULL @t 1 0 2025-01-01 00:00:00.123 0")
	u.gives("SELECT DISTINCT typeof(struct(*)) FROM v", "struct<key:binary,value:binary,topic:string,partition:int,"+
		"offset:bigint,timestamp:timestamp,timestampType:int,headers:array<struct<key:string,value:binary>>>")
	u.gives("SELECT headers FROM v", `NULL,[{"key":"h","value":1},{"key":"h","value":null}]`)
	u.gives("TABLE few", " 0,NULL 1")
	u.gives("SELECT count(*) FROM read_kafka(bootstrapServers => '$SERVERS', subscribe => '@t')", "2")
	u.sql("CREATE STREAM s (_headers ARRAY<STRUCT<key STRING, value BINARY>>) " +
		"USING kafka OPTIONS ($BROKERS, subscribe '@t', includeHeaders true, format 'json')")
	u.gives("%stream q --once SELECT size(_headers) FROM s WHERE _headers IS NOT NULL", "2")
}

func TestBetweenOffsets(t *testing.T) {
	u := newUser(t)
	u.create("t", 2)
	u.send("t", 0, "a", "b", "c", "d")
	u.send("t", 1, "x", "y")
	between := func(from, until string) string {
		return fmt.Sprintf(`t WITH (startingOffsets '{"@t": {%s}}', endingOffsets '{"@t": {%s}}')`, from, until)
	}
	u.holds(between(`"0": 1, "1": -2`, `"0": 3, "1": -1`), "b,c,x,y")
	u.holds(between(`"0": 4, "1": 1`, `"0": 4, "1": 1`), "")
	u.holds("t WITH (minPartitions 5) WHERE partition = 0 AND offset BETWEEN 1 AND 2", "b,c")
	u.holds("t WITH (maxRecordsPerPartition 1) WHERE offset > 2 OR partition = 1", "d,x,y")
	u.gives("SELECT count(*) FROM t a, "+between(`"0": 3, "1": 2`, `"0": -1, "1": -1`)+" b", "6")

	for from, class := range map[string]string{
		between(`"0": 3, "1": 0`, `"0": 2, "1": 0`):    "RESOLVED_START_OFFSET_GREATER_THAN_END_OFFSET",
		between(`"0": 9, "1": 0`, `"0": -1, "1": 0`):   "RESOLVED_START_OFFSET_GREATER_THAN_END_OFFSET",
		between(`"0": 0, "1": 0`, `"0": 9, "1": 0`):    "KAFKA_DATA_LOSS",
		between(`"0": 0`, `"0": 1`):                    "KAFKA_START_OFFSET_DOES_NOT_MATCH_ASSIGNED",
		between(`"0": -1, "1": 0`, `"0": -1, "1": -1`): "ILLEGAL_ARGUMENT",
		between(`"0": -3, "1": 0`, `"0": -1, "1": -1`): "INVALID_OPTIONS.INVALID_VALUE",
		"t WITH (startingOffsets 'latest')":            "ILLEGAL_ARGUMENT",
		"t WITH (endingOffsets 'earliest')":            "ILLEGAL_ARGUMENT",
		"t WITH (startingOffsets 'null')":              "INVALID_OPTIONS.INVALID_VALUE",
		"t WITH (endingOffset 'latest')":               "NOT_IMPLEMENTED",
		"t WITH (assign '{}')":                         "ILLEGAL_ARGUMENT",
		"t WITH (subscribe '@absent')":                 "KAFKA_UNAVAILABLE",
	} {
		u.fails(class, "SELECT * FROM "+from)
	}
}

func TestBetweenTimes(t *testing.T) {
	u := newUser(t)
	u.create("t", 2)
	for partition, times := range [][]int64{{1000, 2000, 3000}, {1500, 2500}} {
		for _, ms := range times {
			record := kgo.StringRecord(fmt.Sprint(ms))
			record.Topic, record.Partition, record.Timestamp = u.prefix+"t", int32(partition), time.UnixMilli(ms)
			u.check(u.client.ProduceSync(u.Context(), record).FirstErr())
		}
	}
	u.sql("CREATE STREAM s (value STRING) USING kafka OPTIONS ($BROKERS, subscribe '@t')")
	const orLatest = ", startingOffsetsByTimestampStrategy 'latest')"

	u.holds("t WITH (startingTimestamp 1500, endingTimestamp 3000)", "1500,2000,2500")
	u.holds("t WITH (startingTimestamp 2001, startingOffsets 'earliest')", "2500,3000")
	u.holds(`t WITH (startingOffsetsByTimestamp '{"@t": {"0": 3000, "1": 0}}', `+
		`endingOffsetsByTimestamp '{"@t": {"0": 9000, "1": 2500}}')`, "1500,3000")
	u.holds("t WITH (startingTimestamp 2600"+orLatest, "3000")
	u.holds("read_kafka(bootstrapServers => '$SERVERS', subscribe => '@t', "+
		"endingTimestamp => unix_millis(TIMESTAMP '1970-01-01 00:00:02'))", "1000,1500")
	u.gives("%stream q --once FROM s WITH (startingTimestamp 2001)", "2500,3000")
	u.gives("%stream q --once FROM s WITH (startingTimestamp 2600"+orLatest, "3000")

	u.fails("ILLEGAL_ARGUMENT", "FROM t WITH (startingTimestamp 2600)")
	u.fails("INVALID_OPTIONS.INVALID_VALUE", "FROM t WITH (startingTimestamp '2025-01-01')")
	u.fails("KAFKA_TIMESTAMP_OFFSET_DOES_NOT_MATCH_ASSIGNED",
		`FROM t WITH (endingOffsetsByTimestamp '{"@t": {"0": 1}}')`)
	u.fails("INVALID_OPTIONS.INVALID_VALUE", "%stream q --once FROM s WITH (endingTimestamp 2600)")
}

func TestPatternsAndAssignments(t *testing.T) {
	u := newUser(t)
	for _, name := range []string{"a1", "a2", "a1x"} {
		u.create(name, 2)
		u.send(name, 0, name+"/0")
		u.send(name, 1, name+"/1")
	}
	const read = "read_kafka(bootstrapServers => '$SERVERS', "
	u.holds(read+`subscribePattern => '@a\\d')`, "a1/0,a1/1,a2/0,a2/1")
	u.holds(read+"subscribePattern => '@none')", "")
	u.holds(read+"subscribe => '@a1x, @a2')", "a1x/0,a1x/1,a2/0,a2/1")
	u.holds(read+`assign => '{"@a1": [1], "@a2": [0, 0]}')`, "a1/1,a2/0")
	u.fails("ILLEGAL_ARGUMENT", "FROM "+read+`assign => '{"@a1": [2]}')`)
	u.fails("ILLEGAL_ARGUMENT", "FROM read_kafka(bootstrapServers => '$SERVERS')")

	u.sql(`CREATE STREAM one (value STRING) USING kafka OPTIONS ($BROKERS, assign '{"@a1": [1]}')`,
		"CREATE STREAM s (value STRING) USING kafka OPTIONS ($BROKERS, subscribePattern '@a[23]')",
		"%stream live TABLE s")
	u.gives("%stream q --once TABLE one", "a1/1")
	u.create("a3", 1)
	u.send("a3", 0, "new topic")
	u.eventually("TABLE live", "new topic")
}

func TestStreamsOfTablesAndOfTheFunction(t *testing.T) {
	u := newUser(t)
	u.create("t", 1)
	u.send("t", 0, "a", "b")
	u.sql("CREATE TABLE both (value STRING, headers ARRAY<STRUCT<key STRING, value BINARY>>) " +
		"USING kafka OPTIONS ($BROKERS, topic '@t', kafka.compression.type 'lz4', minPartitions 2)")
	from := func(offset int) string {
		return fmt.Sprintf(`SELECT value FROM STREAM read_kafka(bootstrapServers => '$SERVERS', subscribe => '@t', `+
			`startingOffsets => '{"@t": {"0": %d}}')`, offset)
	}
	u.gives("%stream q --once SELECT offset, value FROM STREAM t", "0 a,1 b")
	u.gives("%stream q --once FROM STREAM both", "a NULL,b NULL")
	u.gives("%stream q --once "+from(0)+" UNION ALL "+from(1), "a,b,b")
	u.fails("INVALID_OPTIONS.INVALID_VALUE", "%stream q --once FROM STREAM t WITH (endingOffsets 'latest')")
}

func TestOnlyCommittedRecordsAreRead(t *testing.T) {
	u := newUser(t)
	u.create("t", 1)
	u.sql("CREATE STREAM s (value STRING) USING kafka OPTIONS ($BROKERS, subscribe '@t')")
	u.transaction("kept")(kgo.TryCommit)
	u.transaction("dropped")(kgo.TryAbort)
	endHidden := u.transaction("hidden")
	endOpen := u.transaction("open")
	endHidden(kgo.TryAbort) // its marker lies behind the open transaction
	u.send("t", 0, "later")

	u.holds("t", "kept")
	u.holds("t WITH (maxRecordsPerPartition 1)", "kept")
	u.holds("t WITH (kafka.isolation.level 'read_uncommitted')", "dropped,hidden,kept,later,open")
	u.gives("%stream q --once TABLE s", "kept")
	result, err := u.run(u.Context(), "TABLE t")
	u.check(err)
	if !strings.Contains(fmt.Sprint(result.Warnings), "offset 5, where a transaction is still open") {
		t.Errorf("the warnings are %q", result.Warnings)
	}

	endOpen(kgo.TryCommit)
	u.holds("t", "kept,later,open")
	u.gives("%stream q --once TABLE s", "kept,later,open")
}

func TestDeletedRecords(t *testing.T) {
	u := newUser(t)
	u.create("t", 1)
	u.send("t", 0, "a")
	const load = "%stream q --once INSERT INTO out TABLE s"
	u.sql("CREATE STREAM s (value STRING) USING kafka OPTIONS ($BROKERS, subscribe '@t')",
		"CREATE TABLE out (value STRING)", load)
	u.send("t", 0, "b", "c", "d")
	u.deleteBefore("t", 0, 3)

	u.holds("t", "d")
	u.fails("KAFKA_DATA_LOSS", `FROM t WITH (startingOffsets '{"@t": {"0": 1}}')`)
	u.holds(`t WITH (startingOffsets '{"@t": {"0": 1}}', failOnDataLoss false)`, "d")
	u.fails("KAFKA_DATA_LOSS", load)
	u.sql("ALTER STREAM s SET OPTIONS (failOnDataLoss false)", load)
	u.holds("out", "a,d")
}

func TestAddedPartitionsAreReadFromTheirStart(t *testing.T) {
	u := newUser(t)
	u.create("t", 1)
	grow := func(partition int32, values ...string) {
		_, err := u.admin.CreatePartitions(u.Context(), 1, u.prefix+"t")
		u.check(err)
		u.await("the new partition", func() bool {
			ends, err := u.admin.ListEndOffsets(u.Context(), u.prefix+"t")
			return err == nil && ends.Error() == nil && len(ends[u.prefix+"t"]) > int(partition)
		})
		u.produce(u.connect(), "t", partition, values)
	}
	const load = "%stream q --once INSERT INTO out TABLE s"
	u.sql("CREATE STREAM s (value STRING) USING kafka OPTIONS ($BROKERS, subscribe '@t')",
		"CREATE TABLE out (value STRING)", "%stream live TABLE s")
	u.send("t", 0, "a")
	u.sql(load)
	grow(1, "b", "c")
	u.eventually("TABLE live", "a,b,c")
	u.sql(load)
	u.holds("out", "a,b,c")

	grow(2, "lost", "d")
	u.deleteBefore("t", 2, 1)
	u.fails("KAFKA_DATA_LOSS", load)
}

func TestAQueryThatStartedAtTheLatestMissesNothingWhileItIsStopped(t *testing.T) {
	u := newUser(t)
	u.create("t", 1)
	u.send("t", 0, "before")
	const load = "%stream q --once INSERT INTO out TABLE s"
	u.sql("CREATE STREAM s (value STRING) USING kafka OPTIONS ($BROKERS, subscribe '@t', startingOffsets 'latest')",
		"CREATE TABLE out (value STRING)", load)
	u.send("t", 0, "meanwhile")
	u.sql(load)
	u.holds("out", "meanwhile")
}

func TestATopicLargerThanTheMemoryLimit(t *testing.T) {
	if testing.Short() {
		t.Skip("a large input")
	}
	u := newUser(t).again("matchbook.memory.limit", "32m")
	u.create("t", 2)
	u.sql("INSERT INTO t WITH (kafka.compression.type 'zstd') " +
		"SELECT string(id) AS key, repeat('x', 2000) AS value FROM range(40000)")
	u.gives("SELECT count(*), sum(int(string(key))), sum(length(value)) FROM t", "40000 799980000 80000000")

	ctx, cancel := context.WithTimeout(u.Context(), 100*time.Millisecond)
	defer cancel()
	if _, err := u.run(ctx, "SELECT max(sha2(repeat(string(value), 1000), 512)) FROM t"); err == nil {
		t.Error("the query was not interrupted")
	}
}

func TestACachedTopicIsNotTakenForAnother(t *testing.T) {
	u := newUser(t)
	u.create("t", 1)
	u.send("t", 0, "a", "b")
	u.sql("CACHE TABLE t")
	u.holds(`t WITH (endingOffsets '{"@t": {"0": 1}}')`, "a")
	u.sql("INSERT INTO t (value) VALUES ('c')")
	u.holds("t", "a,b,c")
}
