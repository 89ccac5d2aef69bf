package feed

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"matchbook/engine/sqlerr"
)

// offsets are by topic and partition.
type offsets map[string]map[int32]int64

func (o offsets) set(topic string, partition int32, offset int64) {
	if o[topic] == nil {
		o[topic] = map[int32]int64{}
	}
	o[topic][partition] = offset
}

// kafkaPosition is offsets, with what they refer to: the same numbers mean other records in another cluster or topic.
type kafkaPosition struct {
	Cluster  string            `json:"cluster"`
	TopicIDs map[string]string `json:"topicIds"`
	Offsets  offsets           `json:"offsets"`
}

// resume takes up a checkpoint, whose offsets are then those to start at.
func (k *kafka) resume() error {
	saved := kafkaPosition{TopicIDs: map[string]string{}}
	var target any = &saved
	if k.start.Version == 1 { // it has offsets alone, which are taken to be those of the cluster in use
		target = &saved.Offsets
	}
	if err := k.start.resume(target); err != nil {
		return err
	}
	k.Cluster = saved.Cluster
	k.startAt = earliest
	k.given = saved.Offsets
	maps.Copy(k.TopicIDs, saved.TopicIDs)
	return nil
}

// identify learns the ids of the cluster and its topics, and checks that they are those which the offsets refer to.
func (k *kafka) identify(metadata kadm.Metadata) error {
	cluster := cmp.Or(metadata.Cluster, "at "+k.servers)
	if k.Cluster != "" && k.Cluster != cluster {
		return sqlerr.New("STREAM_CHECKPOINT_MISMATCH",
			"The query's offsets are those of the Kafka cluster %s, and %s is in the cluster %s.",
			k.Cluster, k.servers, cluster).
			WithHint("Point the stream at the first cluster, or start from the beginning under a new name.")
	}
	k.Cluster = cluster

	for name, topic := range metadata.Topics {
		if topic.ID == (kadm.TopicID{}) { // as before Kafka 2.8
			continue
		}
		if id, known := k.TopicIDs[name]; known && id != topic.ID.String() {
			if k.failOnLoss {
				return dataLoss("The topic %s at %s is not the one that the query has read, but another of that name.",
					name, k.servers)
			}
			k.client.PurgeTopicsFromClient(name)
			delete(k.Offsets, name)
			delete(k.given, name)
			delete(k.ends, name)
		}
		k.TopicIDs[name] = topic.ID.String()
	}
	return nil
}

func dataLoss(format string, args ...any) error {
	return sqlerr.New("KAFKA_DATA_LOSS", format, args...).
		WithHint("To go on regardless, set the option failOnDataLoss to false.")
}

func offsetLost(topic string, partition int32, offset int64) error {
	return dataLoss("Partition %d of %s does not have the offset %d, at which the query is to go on.",
		partition, topic, offset)
}

// offsetRange is the offsets that a partition has.
type offsetRange struct {
	first int64
	// visible is where the records end that may be read:
	// before the first open transaction, unless uncommitted ones count.
	visible int64
	end     int64
}

// beginRound asks where the partitions end, and starts to read those that are new.
func (k *kafka) beginRound(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()

	admin := kadm.NewClient(k.client)
	metadata, err := admin.Metadata(ctx, k.topics...)
	if err != nil {
		return err
	}
	if err := k.identify(metadata); err != nil {
		return err
	}

	listVisible := admin.ListEndOffsets
	if k.committedOnly {
		listVisible = admin.ListCommittedOffsets
	}
	firsts, err := k.listOffsets(ctx, admin.ListStartOffsets)
	if err != nil {
		return err
	}
	visibles, err := k.listOffsets(ctx, listVisible)
	if err != nil {
		return err
	}
	ends, err := k.listOffsets(ctx, admin.ListEndOffsets)
	if err != nil {
		return err
	}

	for topic, partitions := range firsts {
		for partition, first := range partitions {
			has := offsetRange{
				first:   first.Offset,
				visible: visibles[topic][partition].Offset,
				end:     ends[topic][partition].Offset,
			}
			if err := k.track(topic, partition, has); err != nil {
				return err
			}
		}
	}
	return nil
}

// offsetLister asks the brokers for one kind of offset of each partition.
type offsetLister func(ctx context.Context, topics ...string) (kadm.ListedOffsets, error)

func (k *kafka) listOffsets(ctx context.Context, list offsetLister) (kadm.ListedOffsets, error) {
	listed, err := list(ctx, k.topics...)
	if err != nil {
		return nil, err
	}
	return listed, listed.Error()
}

// track sets where a partition's round ends and, if the partition is new, where its reading starts.
func (k *kafka) track(topic string, partition int32, has offsetRange) error {
	k.ends.set(topic, partition, has.visible)
	if at, known := k.Offsets[topic][partition]; known {
		if !k.failOnLoss {
			k.Offsets.set(topic, partition, max(at, has.first))
		}
		return nil
	}

	at, given := k.given[topic][partition]
	if !given {
		at = k.startAt
	}
	switch {
	case at == latest:
		at = has.visible
	case at == earliest:
		at = has.first
	case has.first <= at && at <= has.end:
	case k.failOnLoss:
		return offsetLost(topic, partition, at)
	default:
		at = has.first
	}
	k.Offsets.set(topic, partition, at)
	k.client.AddConsumePartitions(map[string]map[int32]kgo.Offset{topic: {partition: kgo.NewOffset().At(at)}})
	return nil
}

// checkGiven reports an error if there is an offset to start at for a partition that is not there.
func (k *kafka) checkGiven() error {
	for _, topic := range k.topics {
		for _, partition := range slices.Sorted(maps.Keys(k.given[topic])) {
			switch _, exists := k.Offsets[topic][partition]; {
			case exists:
			case k.start.Position == nil:
				return invalid("The option startingOffsets names partition %d of %s, which has no such partition.",
					partition, topic)
			case k.failOnLoss:
				return offsetLost(topic, partition, k.given[topic][partition])
			}
		}
	}
	return nil
}
