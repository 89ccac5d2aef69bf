package feed

import (
	"context"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// skipAborted moves each partition that lags past the aborted records at which it stands.
//
// The client drops such records without a word. The marker that ends their transaction usually
// shows how far it has come, but an open transaction can hide that, and then the round would never end.
func (k *kafka) skipAborted(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	topics, err := kadm.NewClient(k.client).ListTopics(ctx, k.topics...)
	if err != nil {
		return err
	}
	for name, topic := range topics {
		for number, partition := range topic.Partitions {
			if k.Offsets[name][number] >= k.ends[name][number] {
				continue
			}
			next, err := k.nextVisible(ctx, topic.ID, partition)
			if err != nil {
				return err
			}
			if next > k.Offsets[name][number] {
				k.Offsets.set(name, number, next)
				k.progressed = k.start.Now()
			}
		}
	}
	return nil
}

// nextVisible returns an offset of a partition before which nothing is left to read.
func (k *kafka) nextVisible(ctx context.Context, id kadm.TopicID, p kadm.PartitionDetail) (int64, error) {
	from := k.Offsets[p.Topic][p.Partition]
	wanted := kmsg.NewFetchRequestTopicPartition()
	wanted.Partition = p.Partition
	wanted.FetchOffset = from
	wanted.PartitionMaxBytes = 1 << 20
	request := kmsg.NewPtrFetchRequest()
	request.IsolationLevel = 1 // read_committed
	request.Topics = []kmsg.FetchRequestTopic{{
		Topic:      p.Topic,
		TopicID:    id,
		Partitions: []kmsg.FetchRequestTopicPartition{wanted},
	}}
	response, err := request.RequestWith(ctx, k.client.Broker(int(p.Leader)))
	if err != nil || len(response.Topics) == 0 || len(response.Topics[0].Partitions) == 0 {
		return from, err
	}

	options := kgo.ProcessFetchPartitionOpts{
		Topic:              p.Topic,
		Partition:          p.Partition,
		Offset:             from,
		IsolationLevel:     kgo.ReadCommitted(),
		KeepControlRecords: true,
	}
	partition := &response.Topics[0].Partitions[0]
	fetched, next := kgo.ProcessFetchPartition(options, partition, kgo.DefaultDecompressor(), nil)
	if len(fetched.Records) > 0 {
		return fetched.Records[0].Offset, nil
	}
	return next, fetched.Err
}
