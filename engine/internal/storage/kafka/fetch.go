package kafka

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"golang.org/x/sync/errgroup"
)

// The most bytes of a fetch, from all brokers and from one partition, and the most that are unpacked at once.
// The first batch of records always comes whole.
const (
	maxFetchBytes     = 16 << 20
	maxPartitionBytes = 1 << 20
	maxUnpackedBytes  = 8 << 20
)

// fetchWaitMillis is how long a broker that has nothing waits before it says so.
const fetchWaitMillis = 250

// fetched is a broker's answer for one partition.
type fetched struct {
	partition Partition
	response  *kmsg.FetchResponseTopicPartition
}

func (f fetched) isEmpty() bool {
	return f.response.ErrorCode == 0 && len(f.response.RecordBatches) == 0
}

// fetch asks the leaders of the partitions that lag, side by side.
func (c *Consumer) fetch(ctx context.Context) error {
	if c.located.IsZero() {
		if err := c.locate(ctx); err != nil {
			return err
		}
	}
	byBroker, err := c.lagging()
	if err != nil {
		return err
	}
	brokers := slices.Sorted(maps.Keys(byBroker))
	answers := make([][]fetched, len(brokers))
	var group errgroup.Group
	for i, broker := range brokers {
		group.Go(func() (err error) {
			answers[i], err = c.fetchFrom(ctx, broker, byBroker[broker], maxFetchBytes/len(brokers))
			return err
		})
	}
	err = group.Wait()

	all := slices.Concat(answers...)
	c.fetched = slices.DeleteFunc(slices.Clone(all), fetched.isEmpty)
	switch {
	case len(c.fetched) > 0: // a broker that is away does not hold up the others
		c.empty = nil
		return nil
	case err != nil:
		return err
	default:
		return c.passGaps(ctx, all)
	}
}

// lagging returns the partitions that have more to read, by their leaders.
func (c *Consumer) lagging() (map[int32][]Partition, error) {
	byBroker := map[int32][]Partition{}
	for _, p := range Sorted(c.Ends) {
		l, exists := c.leaders[p]
		id, hasID := c.expected[p.Topic]
		isGone := !exists || hasID && id != l.topicID.String()
		switch {
		case c.Offsets[p] >= c.Ends[p]:
		case isGone && c.source.FailOnLoss:
			return nil, DataLoss("The topic %s was deleted while it was read.", p.Topic)
		case isGone:
			c.Ends[p] = c.Offsets[p]
		case l.broker < 0:
			return nil, kerr.LeaderNotAvailable
		default:
			byBroker[l.broker] = append(byBroker[l.broker], p)
		}
	}
	return byBroker, nil
}

func (c *Consumer) fetchFrom(ctx context.Context, broker int32, partitions []Partition, room int) ([]fetched, error) {
	request := kmsg.NewPtrFetchRequest()
	request.IsolationLevel = c.isolation()
	request.MinBytes = 1
	request.MaxBytes = int32(room)
	request.MaxWaitMillis = fetchWaitMillis
	names := map[[16]byte]string{} // newer brokers answer with ids alone
	for _, p := range partitions {
		l := c.leaders[p]
		if n := len(request.Topics); n == 0 || request.Topics[n-1].Topic != p.Topic {
			request.Topics = append(request.Topics, kmsg.FetchRequestTopic{Topic: p.Topic, TopicID: l.topicID})
			names[l.topicID] = p.Topic
		}
		wanted := kmsg.NewFetchRequestTopicPartition()
		wanted.Partition = p.Number
		wanted.CurrentLeaderEpoch = l.epoch
		wanted.FetchOffset = c.Offsets[p]
		wanted.PartitionMaxBytes = maxPartitionBytes
		topic := &request.Topics[len(request.Topics)-1]
		topic.Partitions = append(topic.Partitions, wanted)
	}
	response, err := ask(ctx, c.client.Broker(int(broker)), request.RequestWith)
	if err != nil {
		return nil, err
	}

	var answers []fetched
	for _, topic := range response.Topics {
		name := cmp.Or(topic.Topic, names[topic.TopicID])
		for i, partition := range topic.Partitions {
			answers = append(answers, fetched{Partition{name, partition.Partition}, &topic.Partitions[i]})
		}
	}
	return answers, kerr.ErrorForCode(response.ErrorCode)
}

// passGaps takes the answers to a fetch that brought nothing at all, and so cannot have lacked room.
// Where compaction has left no batch up to a partition's end, it moves there, once a second answer agrees.
func (c *Consumer) passGaps(ctx context.Context, answers []fetched) error {
	before := c.Lag()
	earlier := c.empty
	c.empty = Offsets{}
	for _, f := range answers {
		p := f.partition
		c.empty[p] = c.Offsets[p]
		if at, wasEmpty := earlier[p]; !wasEmpty || at != c.Offsets[p] || f.response.PreferredReadReplica >= 0 {
			continue
		}
		isRemote, err := c.isRemote(ctx, p)
		if err != nil {
			return err
		}
		visible := f.response.HighWatermark
		if c.source.CommittedOnly {
			visible = f.response.LastStableOffset
		}
		if !isRemote {
			c.Offsets[p] = max(c.Offsets[p], min(visible, c.Ends[p]))
		}
	}
	if earlier != nil && before > 0 && c.Lag() == before {
		return errSilent
	}
	return nil
}

// earliestLocal is the time that stands for the first offset on a broker's own disk.
const earliestLocal = -4

// isRemote reports whether a partition's offset lies in tiered storage, for which an empty answer may be a slow one.
func (c *Consumer) isRemote(ctx context.Context, p Partition) (bool, error) {
	firsts, err := c.listOffsets(ctx, Offsets{p: earliestLocal}, readUncommitted)
	if errors.Is(err, kerr.UnsupportedVersion) { // such a broker has no tiers
		return false, nil
	}
	return c.Offsets[p] < firsts[p], err
}

// decode returns the records from an offset on, and the offset that follows all it has passed.
func (f fetched) decode(from int64, committedOnly bool) (_ []*Record, after int64, _ error) {
	options := kgo.ProcessFetchPartitionOpts{Topic: f.partition.Topic, Partition: f.partition.Number, Offset: from}
	if committedOnly {
		options.IsolationLevel = kgo.ReadCommitted()
	}
	var u unpacker
	decoded, after := kgo.ProcessFetchPartition(options, f.response, &u, nil)
	if u.hasRefused {
		return decoded.Records, after, nil
	}
	return decoded.Records, after, decoded.Err
}

// unpacker decompresses batches until it has made maxUnpackedBytes. The others are fetched again.
type unpacker struct {
	made       int
	hasRefused bool
}

var decompressor = kgo.DefaultDecompressor()

func (u *unpacker) Decompress(packed []byte, codec kgo.CompressionCodecType) ([]byte, error) {
	if u.made >= maxUnpackedBytes {
		u.hasRefused = true
		return nil, errors.New("enough was unpacked")
	}
	unpacked, err := decompressor.Decompress(packed, codec)
	u.made += len(unpacked)
	return unpacked, err
}
