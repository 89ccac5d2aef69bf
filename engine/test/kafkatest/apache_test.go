//go:build integration

package kafkatest

import (
	"fmt"
	"os/exec"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"matchbook/engine/connect"
)

// compacting are the settings of a topic whose every write closes a segment, which is then compacted at once.
var compacting = []string{
	"cleanup.policy=compact", "segment.ms=1", "min.cleanable.dirty.ratio=0", "delete.retention.ms=0",
}

// sendTombstone deletes a key of the topic t, in a segment of its own.
func (u user) sendTombstone(key string) {
	time.Sleep(5 * time.Millisecond)
	u.check(u.client.ProduceSync(u.Context(), &kgo.Record{Topic: u.prefix + "t", Key: []byte(key)}).FirstErr())
}

func TestCompaction(t *testing.T) {
	u := newUser(t)
	u.create("t", 1, compacting...)
	u.sql("CREATE STREAM s (value STRING) USING kafka OPTIONS ($BROKERS, subscribe '@t')")
	u.send("t", 0, "a", "b", "a", "c", "b")
	u.sendTombstone("b")
	u.eventually("SELECT offset, value FROM t", "2 a,3 c,4 b,5 NULL")
	u.sendTombstone("c")
	u.eventually("SELECT value FROM t WHERE value IS NOT NULL", "a,c")

	u.holds(`t WITH (startingOffsets '{"@t": {"0": 1}}', endingOffsets '{"@t": {"0": 3}}')`, "a")
	u.holds(`t WITH (endingOffsets '{"@t": {"0": 2}}')`, "")
	u.gives("%stream q --once SELECT * FROM s WHERE value IS NOT NULL", "a,c")
}

func TestCompactionOfTransactions(t *testing.T) {
	u := newUser(t)
	u.create("t", 1, compacting...)
	u.sql("CREATE STREAM s (value STRING) USING kafka OPTIONS ($BROKERS, subscribe '@t')")
	u.transaction("a")(kgo.TryCommit)
	u.transaction("a", "b")(kgo.TryCommit)
	end := u.transaction("b", "dropped")
	time.Sleep(5 * time.Millisecond) // so that the marker closes their segment
	end(kgo.TryAbort)
	u.transaction("last")(kgo.TryAbort)
	u.eventually("SELECT value FROM t WITH (kafka.isolation.level 'read_uncommitted') WHERE offset < 8", "a,b")
	u.gives("SELECT offset, value FROM t", "2 a,3 b")
	u.gives("%stream q --once TABLE s", "a,b")
}

func TestRetention(t *testing.T) {
	u := newUser(t)
	u.create("t", 1, "retention.ms=1", "segment.ms=1")
	u.send("t", 0, "a", "b")
	u.eventually("SELECT count(*) FROM t", "0")
	u.fails("KAFKA_DATA_LOSS", `FROM t WITH (startingOffsets '{"@t": {"0": 0}}')`)
}

// The broker packs these batches itself, so they owe nothing to the library that reads them.
func TestEachCompression(t *testing.T) {
	u := newUser(t)
	for _, codec := range []string{"gzip", "snappy", "lz4", "zstd"} {
		u.create(codec, 1, "compression.type="+codec, "message.timestamp.type=LogAppendTime")
		u.create("from_"+codec, 1, "compression.type=uncompressed")
		const rows = " SELECT id || 'é' AS value, TIMESTAMP '2018-01-01' AS timestamp FROM range(500)"
		u.sql("INSERT INTO "+codec+rows,
			"INSERT INTO from_"+codec+" WITH (kafka.compression.type '"+codec+"') TABLE "+codec)
		const summary = "SELECT sum(int(rtrim('é', string(value)))), " +
			"min(year(timestamp)) > 2018, min(timestampType) FROM "
		u.gives(summary+codec, "124750 true 1")
		u.gives(summary+"from_"+codec, "124750 true 0")
	}
}

func TestKeysGoWhereKafkasOwnProducerPutsThem(t *testing.T) {
	u := newUser(t)
	u.create("t", 7)
	said, err := java(u.Context(), "testdata/Produce.java", u.servers, u.prefix+"t").CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, said)
	}
	u.sql("INSERT INTO t SELECT key, 'ours' AS value FROM t")
	u.gives("SELECT count(*), count(DISTINCT key, partition), count(DISTINCT partition) FROM t", "200 100 7")
}

func TestLogin(t *testing.T) {
	u := newUser(t)
	u.create("t", 1)
	_, err := u.admin.AlterUserSCRAMs(u.Context(), nil,
		[]kadm.UpsertSCRAM{{User: "ann", Mechanism: kadm.ScramSha512, Iterations: 4096, Password: password}})
	u.check(err)
	as := func(mechanism, quoted string) string {
		return fmt.Sprintf("t WITH (kafka.bootstrap.servers '%s', kafka.security.protocol 'SASL_PLAINTEXT', "+
			"kafka.sasl.mechanism '%s', kafka.sasl.jaas.config %q)",
			shared.protected, mechanism, "LoginModule required username=ann password="+quoted+";")
	}
	u.sql("INSERT INTO " + as("PLAIN", `'it\'s "hush" \\ 1'`) + " SELECT 'a' AS value")
	u.holds(as("SCRAM-SHA-512", `"it's \"hush\" \\ \61"`), "a")
	u.fails("KAFKA_UNAVAILABLE", "FROM "+as("PLAIN", "guess"))
}

// serve returns the address of a new Spark Connect server.
func serve(t *testing.T) string {
	settings := map[string]string{"spark.sql.warehouse.dir": t.TempDir()}
	server, err := connect.Listen("127.0.0.1:0", settings, connect.ServerOptions{Token: "token"})
	if err != nil {
		t.Fatal(err)
	}
	go func() { _ = server.Serve(t.Context()) }() // a client fails if it does
	return fmt.Sprintf("sc://localhost:%d/;token=token", server.Port())
}

func TestPySparkReadsAndWrites(t *testing.T) {
	u := newUser(t)
	u.create("t", 2)
	client := exec.CommandContext(t.Context(), "python", "-B", "testdata/frames.py", serve(t), u.servers, u.prefix+"t")
	if said, err := client.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, said)
	}
	u.holds("t", "0,1,2,3")
}
