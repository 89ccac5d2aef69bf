package stream_test

import (
	"context"
	"crypto/tls"
	"encoding/pem"
	"fmt"
	"net"
	"net/http/httptest"
	"os"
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

// newTopic uses the brokers in MATCHBOOK_TEST_KAFKA, or else a fake cluster.
func newTopic(t *testing.T) topic {
	if brokers := os.Getenv("MATCHBOOK_TEST_KAFKA"); brokers != "" {
		return topicAt(t, brokers)
	}
	return topicAt(t, fakeCluster(t).ListenAddrs()[0])
}

func topicAt(t *testing.T, brokers string) topic {
	client, err := kgo.NewClient(kgo.SeedBrokers(strings.Split(brokers, ",")...), kgo.RecordPartitioner(kgo.ManualPartitioner()))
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
		records[i] = &kgo.Record{Topic: k.name, Partition: int32(i % 3), Key: fmt.Append(nil, "k", i), Value: []byte(value)}
	}
	if err := k.producer.ProduceSync(k.Context(), records...).FirstErr(); err != nil {
		k.Fatal(err)
	}
}

func (k topic) using(options string) string {
	return fmt.Sprintf(" USING kafka OPTIONS (kafka.bootstrap.servers '%s', subscribe '%s' %s)", k.brokers, k.name, options)
}

func TestKafkaValuesAndFacts(t *testing.T) {
	u, k := newUser(t, t.TempDir()), newTopic(t)
	k.send(`{"n": 1}`, "a 2", "b,3", "{\n\"n\": 4}")
	u.sql("CREATE STREAM raw"+k.using(""), "CREATE STREAM objects (n INT, _key STRING, _offset BIGINT)"+k.using(", format 'json'"),
		"CREATE STREAM commas (s STRING, n INT)"+k.using(", format 'csv', mode 'DROPMALFORMED'"),
		"CREATE STREAM later"+k.using(`, startingOffsets '{"`+k.name+`": {"0": 1, "1": -1, "2": -2}}'`),
		"CREATE STREAM hive (key STRING, value INT) ROW FORMAT DELIMITED FIELDS TERMINATED BY ' ' LOCATION 'kafka://"+k.brokers+"/topic="+k.name+"/group=aa'")
	u.equal(u.once("SELECT string(key), partition, offset FROM raw WHERE timestamp <= now()"), "k0\t0\t0\nk1\t1\t0\nk2\t2\t0\nk3\t0\t1")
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
		if cluster.KeepControl(); down.Load() {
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
	cluster := fakeCluster(t, kfake.EnableSASL(), kfake.Superuser("SCRAM-SHA-256", "ann", "hunter2"), kfake.SeedTopics(1, "t"))
	login := func(password string) string {
		return topic{name: "t", brokers: cluster.ListenAddrs()[0]}.using(", kafka.security.protocol 'SASL_PLAINTEXT', kafka.sasl.mechanism 'SCRAM-SHA-256', " +
			`kafka.sasl.jaas.config 'ScramLoginModule required username="ann" password="` + password + `";'`)
	}
	u.sql("CREATE STREAM good"+login("hunter2"), "CREATE STREAM bad"+login("guess"))
	u.equal(u.once("SELECT count(*) FROM good"), "0")
	u.refuses("STREAM_SOURCE_UNAVAILABLE", "q", "TABLE bad")
}
