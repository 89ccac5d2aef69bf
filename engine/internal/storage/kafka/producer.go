package kafka

import (
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kversion"

	"matchbook/engine/internal/run/codec"
)

// Producer is how records are written.
type Producer struct {
	Cluster
	Topic    string // empty if each record names its own
	IDPrefix string // of the ids of its transactions, and of the groups that hold batches' numbers

	timeout     time.Duration
	maxBytes    int
	compression kgo.CompressionCodec
}

// maxBufferedBytes is the most that waits to be sent.
const maxBufferedBytes = 16 << 20

var compressions = map[string]kgo.CompressionCodec{
	"NONE":   kgo.NoCompression(),
	"GZIP":   kgo.GzipCompression(),
	"SNAPPY": kgo.SnappyCompression(),
	"LZ4":    kgo.Lz4Compression(),
	"ZSTD":   kgo.ZstdCompression(),
}

// ProducerOf reads the options of writing. Its defaults are those of Kafka's own producer.
func ProducerOf(o *codec.Options, c Cluster) Producer {
	o.Choice("kafka.acks", "ALL", "-1") // a transaction allows no other
	o.Choice("kafka.enable.idempotence", "TRUE")
	return Producer{
		Cluster:     c,
		Topic:       strings.TrimSpace(o.Text("", "topic")),
		IDPrefix:    o.Text("matchbook-", "transactionalIdPrefix"),
		timeout:     time.Duration(Count(o, 60_000, "kafka.transaction.timeout.ms")) * time.Millisecond,
		maxBytes:    Count(o, 1<<20, "kafka.max.request.size"),
		compression: compressions[o.Choice("kafka.compression.type", "NONE", "GZIP", "SNAPPY", "LZ4", "ZSTD")],
	}
}

// Count returns the value of an option that is a positive INT.
func Count(o *codec.Options, fallback int, key string) int {
	written, isGiven := o.Lookup(key)
	if !isGiven {
		return fallback
	}
	n, err := strconv.Atoi(written)
	if err != nil || n <= 0 || n > math.MaxInt32 {
		o.Refuse(key, written, "a positive whole number")
		return fallback
	}
	return n
}

func (p Producer) connect(id string, fail func(error)) (*kgo.Client, error) {
	return p.Cluster.connect(
		// The library commits offsets only for a member of a group, so Transaction sends those requests itself.
		// These versions keep both to the first protocol of transactions, which all brokers speak.
		kgo.MaxVersions(kversion.V3_7_0()),
		kgo.TransactionalID(id),
		kgo.TransactionTimeout(p.timeout),
		kgo.AllowAutoTopicCreation(),
		kgo.RecordPartitioner(kgo.BasicConsistentPartitioner(partitioner(fail).forTopic)),
		kgo.ProducerBatchCompression(p.compression),
		kgo.ProducerBatchMaxBytes(int32(p.maxBytes)),
		kgo.MaxBufferedBytes(max(maxBufferedBytes, p.maxBytes)),
	)
}

// AnyPartition is that of a record which leaves the choice to its key.
const AnyPartition = -1

// keylessRun is how many records without a key go to one partition before the next has its turn.
const keylessRun = 1000

// partitioner puts a key where Kafka's own producer does. It reports a partition that is not there to its function.
type partitioner func(error)

func (fail partitioner) forTopic(topic string) func(r *Record, partitions int) int {
	byKey := kgo.StickyKeyPartitioner(nil).ForTopic(topic)
	keyless := rand.IntN(1<<16) * keylessRun
	return func(r *Record, partitions int) int {
		switch {
		case int(r.Partition) >= partitions:
			fail(invalid("%s has no partition %d.", topic, r.Partition))
			return int(r.Partition)
		case r.Partition != AnyPartition:
			return int(r.Partition)
		case r.Key != nil:
			return byKey.Partition(r, partitions)
		default:
			keyless++
			return keyless / keylessRun % partitions
		}
	}
}
