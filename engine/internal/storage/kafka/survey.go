package kafka

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// The protocol's isolation levels.
const (
	readUncommitted int8 = iota
	readCommitted
)

// metadataAge is how long a consumer goes without looking for new topics and partitions.
const metadataAge = time.Second

// Survey is what the selected partitions hold at one moment.
type Survey struct {
	Cluster  string            // its id
	TopicIDs map[string]string // a topic that is made again gets another; there are none before Kafka 2.8
	Extents  map[Partition]Extent
}

// Extent is the offsets that a partition has. Not each of them is a record's.
type Extent struct {
	First int64
	// Visible is where the records end that may be read:
	// at the first open transaction, unless uncommitted ones count.
	Visible int64
	End     int64
}

// At returns an offset, in the place of Earliest or Latest too.
func (e Extent) At(offset int64) int64 {
	switch offset {
	case Earliest:
		return e.First
	case Latest:
		return e.Visible
	default:
		return offset
	}
}

// leader is the broker that serves a partition.
type leader struct {
	broker, epoch int32
	topicID       kadm.TopicID
}

// Survey asks which partitions there are, and where they start and end.
func (c *Consumer) Survey(ctx context.Context) (s Survey, err error) {
	// A topic that was just made, or whose leader has just changed, is soon known to all brokers.
	err = retry(ctx, time.Second, func() error {
		s, err = c.survey(ctx)
		if err != nil {
			c.located = time.Time{}
		}
		return err
	})
	return s, err
}

func (c *Consumer) survey(ctx context.Context) (Survey, error) {
	if time.Since(c.located) > metadataAge {
		if err := c.locate(ctx); err != nil {
			return Survey{}, err
		}
	}
	// All three only grow, so in this order none can overtake the next.
	firsts, err := c.listOffsets(ctx, c.inEach(Earliest), readUncommitted)
	if err != nil {
		return Survey{}, err
	}
	visibles, err := c.listOffsets(ctx, c.inEach(Latest), c.isolation())
	if err != nil {
		return Survey{}, err
	}
	ends, err := c.listOffsets(ctx, c.inEach(Latest), readUncommitted)
	if err != nil {
		return Survey{}, err
	}

	s := Survey{Cluster: c.cluster, TopicIDs: map[string]string{}, Extents: map[Partition]Extent{}}
	for p, l := range c.leaders {
		s.Extents[p] = Extent{First: firsts[p], Visible: visibles[p], End: ends[p]}
		if l.topicID != (kadm.TopicID{}) {
			s.TopicIDs[p.Topic] = l.topicID.String()
		}
	}
	return s, nil
}

// locate finds the selected partitions, and their leaders.
func (c *Consumer) locate(ctx context.Context) error {
	request := kmsg.NewPtrMetadataRequest()
	for _, topic := range c.source.topics { // without any, it asks about all
		request.Topics = append(request.Topics, kmsg.MetadataRequestTopic{Topic: &topic})
	}
	response, err := ask(ctx, c.client, request.RequestWith)
	if err != nil {
		return err
	}

	leaders := map[Partition]leader{}
	for _, topic := range response.Topics {
		if topic.Topic == nil || !c.source.hasTopic(*topic.Topic) || topic.IsInternal && c.source.pattern != nil {
			continue
		}
		if err := kerr.ErrorForCode(topic.ErrorCode); err != nil {
			return fmt.Errorf("%s: %w", *topic.Topic, err)
		}
		for _, partition := range topic.Partitions {
			if p := (Partition{*topic.Topic, partition.Partition}); c.source.hasNumber(p) {
				leaders[p] = leader{broker: partition.Leader, epoch: partition.LeaderEpoch, topicID: topic.TopicID}
			}
		}
	}
	if err := c.source.checkAssigned(leaders); err != nil {
		return err
	}

	c.leaders = leaders
	c.cluster = "at " + c.source.Servers
	if response.ClusterID != nil {
		c.cluster = cmp.Or(*response.ClusterID, c.cluster)
	}
	c.located = time.Now()
	return nil
}

func (s Selection) checkAssigned(found map[Partition]leader) error {
	for _, topic := range s.topics {
		for _, number := range s.assigned[topic] {
			if _, exists := found[Partition{topic, number}]; !exists {
				return invalid("The option assign names partition %d of %s, which has no such partition.",
					number, topic)
			}
		}
	}
	return nil
}

// inEach returns the same number for every partition.
func (c *Consumer) inEach(number int64) Offsets {
	numbers := Offsets{}
	for p := range c.leaders {
		numbers[p] = number
	}
	return numbers
}

// listOffsets returns the first offset at or after each time, or Latest if there is none. Negative times name the ends.
func (c *Consumer) listOffsets(ctx context.Context, times Offsets, isolation int8) (Offsets, error) {
	if len(times) == 0 {
		return nil, nil
	}
	request := kmsg.NewPtrListOffsetsRequest()
	request.IsolationLevel = isolation
	for _, p := range Sorted(times) {
		if n := len(request.Topics); n == 0 || request.Topics[n-1].Topic != p.Topic {
			request.Topics = append(request.Topics, kmsg.ListOffsetsRequestTopic{Topic: p.Topic})
		}
		wanted := kmsg.NewListOffsetsRequestTopicPartition()
		wanted.Partition = p.Number
		wanted.Timestamp = times[p]
		wanted.CurrentLeaderEpoch = c.leaders[p].epoch // or a deposed leader could give an end that has been passed
		topic := &request.Topics[len(request.Topics)-1]
		topic.Partitions = append(topic.Partitions, wanted)
	}
	response, err := ask(ctx, c.client, request.RequestWith)
	if err != nil {
		return nil, err
	}

	found := Offsets{}
	for _, topic := range response.Topics {
		for _, partition := range topic.Partitions {
			if err := kerr.ErrorForCode(partition.ErrorCode); err != nil {
				return nil, err
			}
			found[Partition{topic.Topic, partition.Partition}] = partition.Offset
		}
	}
	if len(found) < len(times) {
		return nil, errSilent
	}
	return found, nil
}
