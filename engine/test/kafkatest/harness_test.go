package kafkatest

import (
	"context"
	"fmt"
	"net"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	"matchbook/engine/backend"
	"matchbook/engine/internal/session"
	"matchbook/engine/sqlerr"
	"matchbook/engine/test/sqltest"
)

func fakeCluster(t *testing.T, options ...kfake.Opt) *kfake.Cluster {
	loopback := func(network, _ string) (net.Listener, error) { return net.Listen(network, "127.0.0.1:0") }
	defaults := []kfake.Opt{kfake.NumBrokers(2), kfake.ListenFn(loopback), kfake.AllowAutoTopicCreation()}
	cluster, err := kfake.NewCluster(append(defaults, options...)...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(cluster.Close)
	return cluster
}

// user has a session, and a cluster on which the names of its topics start with its own prefix.
// In its statements, $BROKERS stands for the option that names the cluster, and @ for the prefix.
type user struct {
	*testing.T
	*session.Session
	warehouse, servers, prefix string

	client *kgo.Client
	admin  *kadm.Client
}

func newUser(t *testing.T) user {
	t.Parallel()
	return userOf(t, brokers(t))
}

func userOf(t *testing.T, servers string) user {
	u := user{T: t, warehouse: t.TempDir(), servers: servers, prefix: uuid.NewString()[:8] + "-"}
	u.client = u.connect()
	u.admin = kadm.NewClient(u.client)
	return u.again()
}

// again returns the user with a new session.
func (u user) again(settings ...string) user {
	condition := sqltest.Condition{Settings: map[string]string{
		"spark.sql.warehouse.dir": u.warehouse,
		"matchbook.threads":       "2",
	}}
	for pair := range slices.Chunk(settings, 2) {
		condition.Settings[pair[0]] = pair[1]
	}
	u.Session = sqltest.Open(u.T, condition)
	return u
}

func (u user) check(err error) {
	u.Helper()
	if err != nil {
		u.Fatal(err)
	}
}

func (u user) connect(options ...kgo.Opt) *kgo.Client {
	client, err := kgo.NewClient(append(options, kgo.SeedBrokers(u.servers),
		kgo.RecordPartitioner(kgo.ManualPartitioner()), kgo.MetadataMinAge(50*time.Millisecond))...)
	u.check(err)
	u.Cleanup(client.Close)
	return client
}

// create makes a topic, with settings that are written as key=value, and a table of the same name over it.
func (u user) create(name string, partitions int32, settings ...string) {
	config := map[string]*string{}
	for _, setting := range settings {
		key, value, _ := strings.Cut(setting, "=")
		config[key] = &value
	}
	_, err := u.admin.CreateTopic(u.Context(), partitions, 1, config, u.prefix+name)
	u.check(err)
	u.sql(fmt.Sprintf("CREATE TABLE IF NOT EXISTS %s USING kafka OPTIONS ($BROKERS, subscribe '@%[1]s')", name))
}

// send writes values to a partition. Each is its own key.
func (u user) send(name string, partition int32, values ...string) {
	u.Helper()
	u.produce(u.client, name, partition, values)
}

func (u user) produce(client *kgo.Client, name string, partition int32, values []string) {
	u.Helper()
	var records []*kgo.Record
	for _, value := range values {
		record := kgo.KeyStringRecord(value, value)
		record.Topic, record.Partition = u.prefix+name, partition
		records = append(records, record)
	}
	u.check(client.ProduceSync(u.Context(), records...).FirstErr())
}

// transaction sends values to the first partition of the topic t, and returns what ends their transaction.
func (u user) transaction(values ...string) (end func(kgo.TransactionEndTry)) {
	const name = "t"
	client := u.connect(kgo.TransactionalID(uuid.NewString()))
	u.check(client.BeginTransaction())
	u.produce(client, name, 0, values)
	return func(outcome kgo.TransactionEndTry) {
		before := u.end(name)
		u.check(client.EndTransaction(u.Context(), outcome))
		u.await("the transaction's marker", func() bool { return u.end(name) > before })
	}
}

// end returns that of a topic's first partition.
func (u user) end(name string) int64 {
	ends, err := u.admin.ListEndOffsets(u.Context(), u.prefix+name)
	u.check(err)
	return ends[u.prefix+name][0].Offset
}

func (u user) deleteBefore(name string, partition int32, offset int64) {
	var before kadm.Offsets
	before.AddOffset(u.prefix+name, partition, offset, -1)
	deleted, err := u.admin.DeleteRecords(u.Context(), before)
	u.check(err)
	u.check(deleted.Error())
}

func (u user) expand(sql string) string {
	return strings.NewReplacer("$BROKERS", "kafka.bootstrap.servers '"+u.servers+"'",
		"$SERVERS", u.servers, "@", u.prefix).Replace(sql)
}

func (u user) run(ctx context.Context, sql string) (*backend.Result, error) {
	if streaming, isStream := strings.CutPrefix(sql, "%stream "); isStream {
		name, rest, _ := strings.Cut(streaming, " ")
		rest, once := strings.CutPrefix(rest, "--once ")
		return u.Stream(ctx, name, u.expand(rest), once)
	}
	return u.Execute(ctx, backend.Request{SQL: u.expand(sql)})
}

// sql runs statements, and returns the sorted rows of the last, with spaces between columns and commas between rows.
func (u user) sql(statements ...string) string {
	u.Helper()
	var rows []string
	for _, sql := range statements {
		result, err := u.run(u.Context(), sql)
		if err != nil {
			u.Fatalf("%s: %v", sql, err)
		}
		rows = slices.Sorted(strings.SplitSeq(result.TSV(), "\n"))
	}
	return strings.NewReplacer("\t", " ", u.prefix, "@").Replace(strings.Join(rows, ","))
}

func (u user) gives(sql, want string) {
	u.Helper()
	if got := u.sql(sql); got != want {
		u.Errorf("%s\n got %s\nwant %s", sql, got, want)
	}
}

// holds checks the values that follow FROM.
func (u user) holds(from, want string) {
	u.Helper()
	u.gives("SELECT string(value) FROM "+from, want)
}

func (u user) fails(class, sql string) {
	u.Helper()
	if _, err := u.run(u.Context(), sql); err == nil || sqlerr.From(err).Class != class {
		u.Errorf("%s\n got %v\nwant %s", sql, err, class)
	}
}

func (u user) await(what string, holds func() bool) {
	u.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(30 * time.Millisecond) {
		if time.Now().After(deadline) {
			u.Fatalf("never saw %s:\n%s", what, u.streams())
		}
	}
}

func (u user) eventually(sql, want string) {
	u.Helper()
	u.await(want, func() bool { return u.sql(sql) == want })
}

func (u user) streams() string {
	listed, err := u.Streams(u.Context())
	u.check(err)
	return listed.TSV()
}
