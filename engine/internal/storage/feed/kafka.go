package feed

import (
	"context"
	"maps"
	"time"

	"matchbook/engine/internal/storage/kafka"
	"matchbook/engine/types"
)

// pollWait is how long a batch takes in records, and how long an idle feed waits before it asks for more.
const pollWait = 250 * time.Millisecond

// topics reads partitions of Kafka. It joins no group, since the query's checkpoint holds its offsets.
//
// It reads in rounds, each up to the ends that the partitions had when it began. Only
// at the end of a round have all partitions been read up to the same moment.
type topics struct {
	*decoder
	metadata   []any // of one record
	source     kafka.Source
	startAt    kafka.Bound
	maxRecords int

	start      Start
	consumer   *kafka.Consumer
	position   kafkaPosition // its offsets are the consumer's
	reported   kafka.Offsets // those of the last batch
	progressed time.Time
	hasFailed  bool // the last call met an outage
}

func (k *topics) schema() []types.Field { return k.columns }
func (k *topics) origin() string        { return "Kafka " + k.source.String() }
func (k *topics) Position() any         { return k.position }
func (k *topics) Close()                { k.consumer.Close() }

func (k *topics) open(ctx context.Context, start Start) (_ Feed, err error) {
	k.start = start
	k.progressed = start.Now()
	k.consumer, err = k.source.NewConsumer()
	if err != nil {
		return nil, ofStream(err)
	}
	k.position = kafkaPosition{TopicIDs: map[string]string{}, Offsets: k.consumer.Offsets}
	if err := k.beginFirstRound(ctx); err != nil {
		k.Close()
		return nil, ofStream(k.source.Explain(ctx, err))
	}
	return k, nil
}

func (k *topics) Next(ctx context.Context) (Batch, error) {
	before := k.consumer.Lag()
	err := k.read(ctx)
	if err != nil && !kafka.IsOutage(err) {
		return Batch{}, ofStream(err)
	}
	k.hasFailed = err != nil

	batch := k.take()
	batch.Moved = !maps.Equal(k.reported, k.consumer.Offsets)
	batch.Lag = k.consumer.Lag()
	batch.Skewed = batch.Lag > 0
	batch.Ended = k.start.Once && batch.Lag == 0
	k.reported = maps.Clone(k.consumer.Offsets)

	if batch.Lag != before {
		k.progressed = k.start.Now()
	}
	if err != nil && ctx.Err() == nil {
		batch.Outage = k.source.Unavailable(err).Message
		if k.start.Once && k.start.Now().Sub(k.progressed) > kafka.MaxOutage {
			return Batch{}, unreachable("%s", batch.Outage)
		}
	}
	return batch, ctx.Err()
}

// read decodes records until the round is over, the batch is full or a short while has passed.
func (k *topics) read(ctx context.Context) error {
	if k.hasFailed {
		pause(ctx)
	}
	// The first batch has the offsets at which the query starts, so that a restart does not look for the latest again.
	if k.consumer.Lag() == 0 && !k.start.Once && k.reported != nil {
		if err := k.beginRound(ctx); err != nil {
			return err
		}
		if k.consumer.Lag() == 0 {
			pause(ctx)
		}
	}

	room, size := k.maxRecords, 0
	for began := time.Now(); k.consumer.Lag() > 0 && room > 0 && size < maxBatchBytes; {
		records, err := k.consumer.Poll(ctx, room)
		if err != nil {
			return err
		}
		for _, r := range records {
			size += len(r.Key) + len(r.Value)
			if err := k.receive(r); err != nil {
				return err
			}
		}
		room -= len(records)
		if time.Since(began) > pollWait {
			break
		}
	}
	return nil
}

func pause(ctx context.Context) {
	select {
	case <-ctx.Done():
	case <-time.After(pollWait):
	}
}

func (k *topics) receive(r *kafka.Record) error {
	for _, from := range k.sources {
		if from >= 0 {
			k.metadata[from] = kafka.Column(from).Of(r)
		}
	}
	return k.add(r.Value, k.metadata...)
}
