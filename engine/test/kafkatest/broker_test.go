//go:build integration

package kafkatest

import (
	"context"
	"fmt"
	"log"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
)

// broker is Apache Kafka as a cluster of one node. All tests share it.
type broker struct {
	dir             string
	open, protected string // the second listener asks for a login
	process         *exec.Cmd
}

var shared broker

func brokers(*testing.T) string { return shared.open }

const (
	// asProgram makes the test binary run the cells that are its arguments, so that a test can kill it.
	asProgram = "KAFKATEST_RUN_CELLS"
	password  = `it's "hush" \ 1`
)

const settings = `
process.roles=broker,controller
node.id=1
listeners=OPEN://%[1]s,PROTECTED://%[2]s,CONTROLLER://%[3]s
listener.security.protocol.map=OPEN:PLAINTEXT,PROTECTED:SASL_PLAINTEXT,CONTROLLER:PLAINTEXT
inter.broker.listener.name=OPEN
controller.listener.names=CONTROLLER
controller.quorum.voters=1@%[3]s
log.dirs=%[4]s/logs
sasl.enabled.mechanisms=PLAIN,SCRAM-SHA-512
listener.name.protected.plain.sasl.jaas.config=org.apache.kafka.common.security.plain.PlainLoginModule \
  required user_ann="it's \\"hush\\" \\\\ 1";
listener.name.protected.scram-sha-512.sasl.jaas.config=org.apache.kafka.common.security.scram.ScramLoginModule required;
offsets.topic.replication.factor=1
offsets.topic.num.partitions=1
transaction.state.log.replication.factor=1
transaction.state.log.min.isr=1
transaction.state.log.num.partitions=1
transaction.abort.timed.out.transaction.cleanup.interval.ms=200
log.cleaner.backoff.ms=100
log.cleaner.dedupe.buffer.size=4000000
log.retention.ms=-1
log.retention.check.interval.ms=200
log.initial.task.delay.ms=0
log.index.size.max.bytes=100000
broker.heartbeat.interval.ms=250
broker.session.timeout.ms=3000
`

func TestMain(m *testing.M) {
	if os.Getenv(asProgram) != "" {
		runCells(os.Args[1], os.Args[2:])
		return
	}
	if os.Getenv("KAFKA_JARS") == "" {
		log.Fatal("KAFKA_JARS must name a folder with Kafka's jars. See testdata/pom.xml.")
	}
	err := shared.create()
	defer os.RemoveAll(shared.dir)
	if err == nil {
		err = shared.start()
	}
	defer shared.kill()
	if err != nil {
		log.Panic(err)
	}
	m.Run()
}

func java(ctx context.Context, args ...string) *exec.Cmd {
	options := []string{
		"-Xmx400m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Djava.net.preferIPv4Stack=true",
		"-cp", filepath.Join(os.Getenv("KAFKA_JARS"), "*"),
	}
	return exec.CommandContext(ctx, "java", append(options, args...)...)
}

func (b *broker) path(name string) string { return filepath.Join(b.dir, name) }

func (b *broker) create() (err error) {
	b.dir, err = os.MkdirTemp("", "kafkatest")
	if err != nil {
		return err
	}
	var endpoints []any
	for range 3 {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return err
		}
		defer listener.Close()
		endpoints = append(endpoints, listener.Addr().String())
	}
	b.open, b.protected = endpoints[0].(string), endpoints[1].(string)
	config := fmt.Appendf(nil, settings, append(endpoints, b.dir)...)
	if err := os.WriteFile(b.path("server.properties"), config, 0o600); err != nil {
		return err
	}
	said, err := java(context.Background(), "kafka.tools.StorageTool", "format",
		"--config", b.path("server.properties"), "--cluster-id", "bWF0Y2hib29rLXRlc3RzMQ").CombinedOutput()
	if err != nil {
		return fmt.Errorf("%w\n%s", err, said)
	}
	return nil
}

// start returns once the broker answers.
func (b *broker) start() error {
	output, err := os.Create(b.path("output"))
	if err != nil {
		return err
	}
	defer output.Close()
	b.process = java(context.Background(), "kafka.Kafka", b.path("server.properties"))
	b.process.Stdout, b.process.Stderr = output, output
	if err := b.process.Start(); err != nil {
		return err
	}

	client, err := kgo.NewClient(kgo.SeedBrokers(b.open))
	if err != nil {
		return err
	}
	defer client.Close()
	for deadline := time.Now().Add(2 * time.Minute); time.Now().Before(deadline); time.Sleep(100 * time.Millisecond) {
		if client.Ping(context.Background()) == nil {
			return nil
		}
	}
	said, _ := os.ReadFile(output.Name())
	return fmt.Errorf("the broker did not start:\n%s", said)
}

func (b *broker) kill() {
	if b.process != nil && b.process.Process != nil {
		_ = b.process.Process.Kill()
		_ = b.process.Wait()
	}
}
