package feed

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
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

// offsets are by topic and partition.
type offsets map[string]map[int32]int64

func (o offsets) set(topic string, partition int32, offset int64) {
	if o[topic] == nil {
		o[topic] = map[int32]int64{}
	}
	o[topic][partition] = offset
}

// kafka reads all partitions of some topics. It joins no group, since the query's checkpoint holds its offsets.
//
// It reads in rounds, each up to the ends that the partitions had when it began. Only
// at the end of a round have all partitions been read up to the same moment.
type kafka struct {
	*decoder
	ctx        context.Context
	servers    string
	topics     []string
	options    []kgo.Opt
	startAt    int64 // earliest, latest, or 0 if the options do not say
	given      offsets
	maxRecords int64 // 0 if the options do not say
	failOnLoss bool

	start      Start
	client     *kgo.Client
	next, ends offsets
	progressed time.Time
}

func (k *kafka) schema() []types.Field { return k.columns }
func (k *kafka) origin() string        { return "Kafka " + strings.Join(k.topics, ",") }
func (k *kafka) Position() any         { return k.next }
func (k *kafka) Close()                { k.client.Close() }

func (k *kafka) open(start Start) (_ Feed, err error) {
	k.start, k.next, k.ends, k.progressed = start, offsets{}, offsets{}, start.Now()
	switch {
	case start.Position != nil:
		k.startAt, k.given = earliest, nil
	case k.startAt == 0 && start.Once:
		k.startAt = earliest
	case k.startAt == 0:
		k.startAt = latest
	}
	if err := start.resume(&k.given); err != nil {
		return nil, err
	}
	onLoss := kgo.NewOffset().AtStart()
	if k.failOnLoss {
		onLoss = kgo.NoResetOffset()
	}
	k.client, err = kgo.NewClient(append(k.options, kgo.ConsumeResetOffset(onLoss), kgo.KeepControlRecords(), kgo.FetchMaxWait(pollWait),
		kgo.FetchMaxBytes(maxBatchBytes/2), kgo.MetadataMinAge(time.Second), kgo.RetryTimeout(connectTimeout/5))...)
	if err != nil {
		return nil, invalid("The options do not describe a Kafka client: %v.", err)
	}
	if err := k.beginRound(k.ctx); err != nil {
		k.Close()
		return nil, cmp.Or(k.ctx.Err(), error(unreachable("%s", k.trouble(err))))
	}
	k.startAt = earliest // for partitions that are added later
	return k, nil
}

func (k *kafka) trouble(cause error) string {
	return fmt.Sprintf("%s cannot be read from %s: %s.", strings.Join(k.topics, ", "), k.servers, strings.TrimSuffix(cause.Error(), "."))
}

// beginRound asks where the partitions end, and starts to read those that are new.
func (k *kafka) beginRound(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	admin := kadm.NewClient(k.client)
	ends, err := admin.ListEndOffsets(ctx, k.topics...)
	if err = cmp.Or(err, ends.Error()); err != nil {
		return err
	}
	starts, err := admin.ListStartOffsets(ctx, k.topics...)
	if err = cmp.Or(err, starts.Error()); err != nil {
		return err
	}
	ends.Each(func(end kadm.ListedOffset) {
		topic, partition := end.Topic, end.Partition
		k.ends.set(topic, partition, end.Offset)
		first := starts[topic][partition].Offset
		if at, known := k.next[topic][partition]; known {
			if !k.failOnLoss {
				k.next.set(topic, partition, max(at, first))
			}
			return
		}
		at, given := k.given[topic][partition]
		if !given {
			at = k.startAt
		}
		switch {
		case at == latest:
			at = end.Offset
		case at == earliest || !k.failOnLoss && (at < first || at > end.Offset):
			at = first
		}
		k.next.set(topic, partition, at)
		k.client.AddConsumePartitions(map[string]map[int32]kgo.Offset{topic: {partition: kgo.NewOffset().At(at)}})
	})
	return nil
}

// lag returns how many offsets of the round are still to be read.
func (k *kafka) lag() (lag int64) {
	for topic, ends := range k.ends {
		for partition, end := range ends {
			lag += max(0, end-k.next[topic][partition])
		}
	}
	return lag
}

func (k *kafka) Next(ctx context.Context) (Batch, error) {
	if k.lag() == 0 && !k.start.Once {
		if err := k.beginRound(ctx); err != nil {
			return Batch{Trouble: k.trouble(err)}, ctx.Err()
		}
		k.progressed = k.start.Now()
	}
	trouble, err := k.poll(ctx)
	batch := k.take()
	batch.Lag, batch.Trouble = k.lag(), trouble
	batch.Uneven, batch.Ended = batch.Lag > 0, k.start.Once && batch.Lag == 0
	stalled := k.start.Now().Sub(k.progressed)
	if batch.Lag > 0 && stalled > connectTimeout {
		batch.Trouble = cmp.Or(trouble, k.trouble(errors.New("the brokers do not answer")))
	}
	if err == nil && batch.Lag > 0 && k.start.Once && stalled > maxOutage {
		err = unreachable("%s", batch.Trouble)
	}
	return batch, cmp.Or(ctx.Err(), err)
}

// poll decodes records until the round is over, the batch is full or a short while has passed.
func (k *kafka) poll(ctx context.Context) (trouble string, err error) {
	ctx, cancel := context.WithTimeout(ctx, pollWait)
	defer cancel()
	room, size := min(cmp.Or(k.maxRecords, maxBatchRecords), maxBatchRecords), 0
	for first := true; (first || k.lag() > 0) && room > 0 && size < maxBatchBytes && ctx.Err() == nil; first = false {
		fetches := k.client.PollRecords(ctx, int(room))
		for _, failure := range fetches.Errors() {
			if errors.Is(failure.Err, kerr.OffsetOutOfRange) {
				return "", sqlerr.New("KAFKA_DATA_LOSS", "Partition %d of %s does not have the offset %d, at which the query is to go on.",
					failure.Partition, failure.Topic, k.next[failure.Topic][failure.Partition]).WithHint("To go on regardless, set the option failOnDataLoss to false.")
			} else if ctx.Err() == nil {
				trouble = k.trouble(failure.Err)
			}
		}
		for r := range fetches.RecordsAll() {
			room, size, k.progressed = room-1, size+len(r.Key)+len(r.Value), k.start.Now()
			if err := k.receive(r); err != nil {
				return "", err
			}
		}
	}
	return trouble, nil
}

func (k *kafka) receive(r *kgo.Record) error {
	if end := k.ends[r.Topic][r.Partition]; k.start.Once && r.Offset >= end {
		k.next.set(r.Topic, r.Partition, max(end, k.next[r.Topic][r.Partition]))
		return nil
	}
	if k.next.set(r.Topic, r.Partition, r.Offset+1); r.Attrs.IsControl() {
		return nil
	}
	return k.add(r.Value, boxed(r.Key), boxed(r.Value), r.Topic, r.Partition, r.Offset, r.Timestamp.UnixMicro(), int32(r.Attrs.TimestampType()))
}

func boxed(content []byte) any {
	if content == nil {
		return nil
	}
	return string(content)
}
