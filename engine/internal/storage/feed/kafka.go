package feed

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

const (
	pollWait = 250 * time.Millisecond
	// maxOutage is how long a run that is made once waits for brokers to come back.
	maxOutage = time.Minute
)

// kafka reads all partitions of some topics. It joins no group, since the query's checkpoint holds its offsets.
//
// It reads in rounds, each up to the ends that the partitions had when it began. Only
// at the end of a round have all partitions been read up to the same moment.
type kafka struct {
	*decoder
	servers       string
	topics        []string
	options       []kgo.Opt
	startAt       int64 // earliest, latest, or 0 if the options do not say
	given         offsets
	maxRecords    int64 // 0 if the options do not say
	failOnLoss    bool
	committedOnly bool

	kafkaPosition
	start      Start
	client     *kgo.Client
	ends       offsets
	progressed time.Time
}

func (k *kafka) schema() []types.Field { return k.columns }
func (k *kafka) origin() string        { return "Kafka " + strings.Join(k.topics, ",") }
func (k *kafka) Position() any         { return k.kafkaPosition }
func (k *kafka) Close()                { k.client.Close() }

func (k *kafka) open(ctx context.Context, start Start) (_ Feed, err error) {
	k.start = start
	k.ends = offsets{}
	k.progressed = start.Now()
	k.kafkaPosition = kafkaPosition{TopicIDs: map[string]string{}, Offsets: offsets{}}
	switch {
	case start.Position != nil:
		if err := k.resume(); err != nil {
			return nil, err
		}
	case k.startAt == 0 && start.Once:
		k.startAt = earliest
	case k.startAt == 0:
		k.startAt = latest
	}

	k.client, err = k.connect()
	if err != nil {
		return nil, invalid("The options do not describe a Kafka client: %v.", err)
	}
	if err := k.beginFirstRound(ctx); err != nil {
		k.Close()
		return nil, err
	}
	k.startAt = earliest // for partitions that are added later
	return k, nil
}

func (k *kafka) connect() (*kgo.Client, error) {
	onLoss := kgo.NewOffset().AtStart()
	if k.failOnLoss {
		onLoss = kgo.NoResetOffset()
	}
	isolation := kgo.ReadUncommitted()
	if k.committedOnly {
		isolation = kgo.ReadCommitted()
	}
	return kgo.NewClient(append(k.options,
		kgo.ConsumeResetOffset(onLoss),
		kgo.FetchIsolationLevel(isolation),
		kgo.KeepControlRecords(),
		kgo.FetchMaxWait(pollWait),
		kgo.FetchMaxBytes(maxBatchBytes/2),
		kgo.MetadataMinAge(time.Second),
		kgo.RetryTimeout(connectTimeout/5),
	)...)
}

func (k *kafka) beginFirstRound(ctx context.Context) error {
	err := k.beginRound(ctx)
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case isOutage(err):
		return unreachable("%s", k.describeOutage(err))
	case err != nil:
		return err
	default:
		return k.checkGiven()
	}
}

// isOutage tells a failure to reach the brokers, which may pass, from an error of ours.
func isOutage(err error) bool {
	_, isOurs := errors.AsType[*sqlerr.Error](err)
	return err != nil && !isOurs
}

// describeOutage says why the topics cannot be read.
func (k *kafka) describeOutage(cause error) string {
	reason := strings.TrimSuffix(cause.Error(), ".")
	return fmt.Sprintf("%s cannot be read from %s: %s.", strings.Join(k.topics, ", "), k.servers, reason)
}

// lag returns how many offsets of the round are still to be read.
func (k *kafka) lag() (lag int64) {
	for topic, ends := range k.ends {
		for partition, end := range ends {
			lag += max(0, end-k.Offsets[topic][partition])
		}
	}
	return lag
}

func (k *kafka) Next(ctx context.Context) (Batch, error) {
	if k.lag() == 0 && !k.start.Once {
		err := k.beginRound(ctx)
		if isOutage(err) {
			return Batch{Outage: k.describeOutage(err)}, ctx.Err()
		}
		if err != nil {
			return Batch{}, err
		}
		k.progressed = k.start.Now()
	}

	before := k.lag()
	outage, err := k.poll(ctx)
	if err != nil {
		return Batch{}, err
	}
	if k.committedOnly && outage == "" && before > 0 && k.lag() == before {
		if err := k.skipAborted(ctx); err != nil {
			outage = k.describeOutage(err)
		}
	}

	batch := k.take()
	batch.Lag = k.lag()
	batch.Outage = outage
	batch.Skewed = batch.Lag > 0
	batch.Ended = k.start.Once && batch.Lag == 0

	stalled := k.start.Now().Sub(k.progressed)
	if batch.Lag > 0 && stalled > connectTimeout {
		batch.Outage = cmp.Or(outage, k.describeOutage(errors.New("the brokers do not answer")))
	}
	if batch.Lag > 0 && k.start.Once && stalled > maxOutage {
		return Batch{}, unreachable("%s", batch.Outage)
	}
	return batch, ctx.Err()
}

// poll decodes records until the round is over, the batch is full or a short while has passed.
func (k *kafka) poll(ctx context.Context) (outage string, err error) {
	ctx, cancel := context.WithTimeout(ctx, pollWait)
	defer cancel()

	room := min(cmp.Or(k.maxRecords, maxBatchRecords), maxBatchRecords)
	size := 0
	for ctx.Err() == nil {
		fetches := k.client.PollRecords(ctx, int(room))
		for _, failure := range fetches.Errors() {
			if errors.Is(failure.Err, kerr.OffsetOutOfRange) {
				return "", offsetLost(failure.Topic, failure.Partition, k.Offsets[failure.Topic][failure.Partition])
			}
			if ctx.Err() == nil {
				outage = k.describeOutage(failure.Err)
			}
		}
		for r := range fetches.RecordsAll() {
			room--
			size += len(r.Key) + len(r.Value)
			k.progressed = k.start.Now()
			if err := k.receive(r); err != nil {
				return "", err
			}
		}
		if k.lag() == 0 || room <= 0 || size >= maxBatchBytes {
			break
		}
	}
	return outage, nil
}

func (k *kafka) receive(r *kgo.Record) error {
	if end := k.ends[r.Topic][r.Partition]; k.start.Once && r.Offset >= end {
		k.Offsets.set(r.Topic, r.Partition, max(end, k.Offsets[r.Topic][r.Partition]))
		return nil
	}
	k.Offsets.set(r.Topic, r.Partition, r.Offset+1)
	if r.Attrs.IsControl() {
		return nil
	}
	return k.add(r.Value,
		boxed(r.Key), boxed(r.Value), r.Topic, r.Partition, r.Offset,
		r.Timestamp.UnixMicro(), int32(r.Attrs.TimestampType()))
}

func boxed(content []byte) any {
	if content == nil {
		return nil
	}
	return string(content)
}
