package stream_test

import (
	"context"
	"crypto/tls"
	"encoding/pem"
	"fmt"
	"net"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/uuid"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// topic has three partitions.
type topic struct {
	*testing.T
	name, brokers string
	producer      *kgo.Client
}

func fakeCluster(t *testing.T, options ...kfake.Opt) *kfake.Cluster {
	loopback := func(network, _ string) (net.Listener, error) {
		return new(net.ListenConfig).Listen(context.Background(), network, "127.0.0.1:0")
	}
	cluster, err := kfake.NewCluster(append([]kfake.Opt{kfake.NumBrokers(2), kfake.ListenFn(loopback)}, options...)...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(cluster.Close)
	return cluster
}

func newTopic(t *testing.T) topic { return topicAt(t, fakeCluster(t).ListenAddrs()[0]) }

func topicAt(t *testing.T, brokers string) topic {
	client, err := kgo.NewClient(kgo.SeedBrokers(strings.Split(brokers, ",")...),
		kgo.RecordPartitioner(kgo.ManualPartitioner()))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(client.Close)
	name := "matchbook-" + uuid.NewString()
	if _, err := kadm.NewClient(client).CreateTopic(t.Context(), 3, 1, nil, name); err != nil {
		t.Fatal(err)
	}
	return topic{t, name, brokers, client}
}

func (k topic) send(values ...string) {
	records := make([]*kgo.Record, len(values))
	for i, value := range values {
		records[i] = &kgo.Record{
			Topic:     k.name,
			Partition: int32(i % 3),
			Key:       fmt.Append(nil, "k", i),
			Value:     []byte(value),
		}
	}
	if err := k.producer.ProduceSync(k.Context(), records...).FirstErr(); err != nil {
		k.Fatal(err)
	}
}

func (k topic) using(options string) string {
	return fmt.Sprintf(" USING kafka OPTIONS (kafka.bootstrap.servers '%s', subscribe '%s' %s)",
		k.brokers, k.name, options)
}

func TestKafkaValuesAndMetadata(t *testing.T) {
	u, k := newUser(t, t.TempDir()), newTopic(t)
	k.send(`{"n": 1}`, "a 2", "b,3", "{\n\"n\": 4}")
	u.sql("CREATE STREAM raw"+k.using(""),
		"CREATE STREAM objects (n INT, _key STRING, _offset BIGINT)"+k.using(", format 'json'"),
		"CREATE STREAM commas (s STRING, n INT)"+k.using(", format 'csv', mode 'DROPMALFORMED'"),
		"CREATE STREAM later"+k.using(`, startingOffsets '{"`+k.name+`": {"0": 1, "1": -1, "2": -2}}'`),
		"CREATE STREAM hive (key STRING, value INT) ROW FORMAT DELIMITED FIELDS TERMINATED BY ' ' "+
			"LOCATION 'kafka://"+k.brokers+"/topic="+k.name+"/group=aa'")
	u.equal(u.once("SELECT string(key), partition, offset FROM raw WHERE timestamp <= now()"),
		"k0\t0\t0\nk1\t1\t0\nk2\t2\t0\nk3\t0\t1")
	u.equal(u.once("SELECT * FROM objects WHERE n > 0")+" "+u.status("q", "malformed"), "1\tk0\t0\n4\tk3\t1 2")
	u.equal(u.once("TABLE commas"), "b\t3")
	u.equal(u.once("SELECT string(key) FROM later"), "k2\nk3")
	u.equal(u.once("SELECT * FROM hive WHERE value > 0"), "a\t2")
}

func TestKafkaOutageIsShownAndOutlived(t *testing.T) {
	u, cluster := newUser(t, t.TempDir()), fakeCluster(t)
	k := topicAt(t, cluster.ListenAddrs()[0])
	var down atomic.Bool
	cluster.Control(func(kmsg.Request) (kmsg.Response, error, bool) {
		cluster.KeepControl()
		if down.Load() {
			return nil, net.ErrClosed, true
		}
		return nil, nil, false
	})
	k.send("before the query")
	u.sql("CREATE STREAM s (value STRING)" + k.using(""))
	u.start("TABLE s")
	k.send("a", "b")
	u.eventually("a\nb")
	down.Store(true)
	u.await("the outage", func() bool { return u.status("q", "problem") != "" })
	down.Store(false)
	k.send("c", "d", "e")
	u.eventually("a\nb\nc\nd\ne")
}

func TestKafkaOverTLS(t *testing.T) {
	u, issuer := newUser(t, t.TempDir()), httptest.NewTLSServer(nil) // for its certificate, which names 127.0.0.1
	issuer.Close()
	u.append("ca.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: issuer.Certificate().Raw})))
	cluster := fakeCluster(t, kfake.SeedTopics(1, "t"), kfake.ListenFn(func(network, _ string) (net.Listener, error) {
		return tls.Listen(network, "127.0.0.1:0", issuer.TLS)
	}))
	k := topic{name: "t", brokers: cluster.ListenAddrs()[0]}
	u.sql("CREATE STREAM trusting"+k.using(", kafka.security.protocol 'SSL', kafka.ssl.ca.location 'DIR/ca.pem'"),
		"CREATE STREAM wary"+k.using(", kafka.security.protocol 'SSL'"))
	u.equal(u.once("SELECT count(*) FROM trusting"), "0")
	u.refuses("STREAM_SOURCE_UNAVAILABLE", "q", "TABLE wary")
}

func TestKafkaLogin(t *testing.T) {
	u := newUser(t, t.TempDir())
	cluster := fakeCluster(t,
		kfake.EnableSASL(), kfake.Superuser("SCRAM-SHA-256", "ann", "hunter2"), kfake.SeedTopics(1, "t"))
	login := func(password string) string {
		k := topic{name: "t", brokers: cluster.ListenAddrs()[0]}
		return k.using(", kafka.security.protocol 'SASL_PLAINTEXT', " +
			"kafka.sasl.mechanism 'SCRAM-SHA-256', " +
			`kafka.sasl.jaas.config 'ScramLoginModule required username="ann" password="` + password + `";'`)
	}
	u.sql("CREATE STREAM good"+login("hunter2"), "CREATE STREAM bad"+login("guess"))
	u.equal(u.once("SELECT count(*) FROM good"), "0")
	u.refuses("STREAM_SOURCE_UNAVAILABLE", "q", "TABLE bad")
}

// transaction sends values to the first partition, and returns what ends their transaction.
func (k topic) transaction(values ...string) (end func(kgo.TransactionEndTry)) {
	check := func(err error) {
		if err != nil {
			k.Fatal(err)
		}
	}
	client, err := kgo.NewClient(kgo.SeedBrokers(strings.Split(k.brokers, ",")...),
		kgo.TransactionalID(uuid.NewString()), kgo.RecordPartitioner(kgo.ManualPartitioner()))
	check(err)
	k.Cleanup(client.Close)
	check(client.BeginTransaction())
	for _, value := range values {
		check(client.ProduceSync(k.Context(), &kgo.Record{Topic: k.name, Value: []byte(value)}).FirstErr())
	}
	return func(outcome kgo.TransactionEndTry) { check(client.EndTransaction(k.Context(), outcome)) }
}

func TestKafkaGivesOnlyCommittedRecords(t *testing.T) {
	u, k := newUser(t, t.TempDir()), newTopic(t)
	u.sql("CREATE STREAM s (value STRING)"+k.using(""), "CREATE TABLE t (value STRING)",
		"CREATE STREAM raw (value STRING)"+k.using(", kafka.isolation.level 'read_uncommitted'"))
	k.transaction("kept")(kgo.TryCommit)
	k.transaction("dropped")(kgo.TryAbort)
	endHidden := k.transaction("hidden", "too")
	endOpen := k.transaction("open")
	endHidden(kgo.TryAbort) // its marker lies behind the open transaction
	u.once("INSERT INTO t TABLE s")
	u.equal(u.sql("TABLE t"), "kept")
	u.equal(u.once("TABLE raw"), "dropped\nhidden\nkept\nopen\ntoo")
	endOpen(kgo.TryCommit)
	u.once("INSERT INTO t TABLE s")
	u.equal(u.sql("TABLE t"), "kept\nopen")
}

// clusterWithTopic starts a cluster whose topic t has the given values.
func clusterWithTopic(t *testing.T, id string, values ...string) (*kfake.Cluster, topic) {
	cluster := fakeCluster(t, kfake.ClusterID(id), kfake.SeedTopics(3, "t"))
	k := topicAt(t, cluster.ListenAddrs()[0])
	k.name = "t"
	k.send(values...)
	return cluster, k
}

func TestAKafkaCheckpointKnowsItsClusterAndTopic(t *testing.T) {
	u := newUser(t, t.TempDir())
	cluster, first := clusterWithTopic(t, "east", "a")
	_, other := clusterWithTopic(t, "west", "x", "y")
	pointAt := func(brokers string) { u.sql("ALTER STREAM s SET OPTIONS (kafka.bootstrap.servers '" + brokers + "')") }
	const load = "INSERT INTO out TABLE s"
	u.sql("CREATE STREAM s (value STRING)"+first.using(""), "CREATE TABLE out (value STRING)")
	u.once(load)
	pointAt(other.brokers)
	u.refuses("STREAM_CHECKPOINT_MISMATCH", "q", load)
	pointAt(cluster.ListenAddrs()[1])
	first.send("b")
	u.once(load)
	u.equal(u.sql("TABLE out"), "a\nb")

	admin := kadm.NewClient(first.producer)
	if _, err := admin.DeleteTopic(t.Context(), "t"); err != nil {
		t.Fatal(err)
	}
	if _, err := admin.CreateTopic(t.Context(), 3, 1, nil, "t"); err != nil {
		t.Fatal(err)
	}
	again := topicAt(t, first.brokers)
	again.name = "t"
	for _, value := range []string{"c", "d", "e"} {
		again.send(value)
	}
	u.refuses("KAFKA_DATA_LOSS", "q", load)
	u.sql("ALTER STREAM s SET OPTIONS (failOnDataLoss false)")
	u.once(load)
	u.equal(u.sql("TABLE out"), "a\nb\nc\nd\ne")
}

func TestAKafkaCheckpointOfFormat1ResumesAndLearnsItsCluster(t *testing.T) {
	u := newUser(t, t.TempDir())
	_, first := clusterWithTopic(t, "east", "read", "read", "read", "new")
	_, other := clusterWithTopic(t, "west", "w", "x", "y", "z")
	u.sql("CREATE STREAM s (value STRING)"+first.using(""), "CREATE TABLE out (value STRING)")
	u.installCheckpoint("kafka1.json")
	u.once("INSERT INTO out TABLE s")
	u.equal(u.sql("TABLE out"), "new")
	u.sql("ALTER STREAM s SET LOCATION 'kafka://" + other.brokers + "/topic=t'")
	u.refuses("STREAM_CHECKPOINT_MISMATCH", "q", "INSERT INTO out TABLE s")
}

func TestAKafkaCheckpointOfFormat2Resumes(t *testing.T) {
	u := newUser(t, t.TempDir())
	_, k := clusterWithTopic(t, "east", "read", "read", "read", "new")
	u.sql("CREATE STREAM s (value STRING)"+k.using(""), "CREATE TABLE out (value STRING)")
	u.installCheckpoint("kafka2.json")
	u.once("INSERT INTO out TABLE s")
	u.equal(u.sql("TABLE out"), "new")
}

func TestKafkaOffsetsThatAreNotThere(t *testing.T) {
	u := newUser(t, t.TempDir())
	_, k := clusterWithTopic(t, "east", "a")
	u.sql("CREATE STREAM s" + k.using(""))
	u.refuses("KAFKA_DATA_LOSS", "q", `FROM s WITH (startingOffsets '{"t": {"0": 9}}')`)
	u.refuses("INVALID_STREAM_DEFINITION", "q", `FROM s WITH (startingOffsets '{"t": {"7": 0}}')`)
	u.refuses("INVALID_OPTIONS.INVALID_VALUE", "q", `FROM s WITH (startingOffsets '{"other": {"0": 0}}')`)
}

func TestAMalformedValueIsKeptInItsColumn(t *testing.T) {
	u, k := newUser(t, t.TempDir()), newTopic(t)
	k.send("1", "one")
	u.sql("CREATE STREAM s (n INT, bad STRING)" + k.using(", format 'csv', columnNameOfCorruptRecord 'bad'"))
	u.equal(u.once("TABLE s"), "1\tNULL\nNULL\tone")
}
