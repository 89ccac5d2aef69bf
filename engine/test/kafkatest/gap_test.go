package kafkatest

import (
	"hash/crc32"
	"testing"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// emptyBatch is what compaction leaves of the offsets 0 and 1, if they are the last.
func emptyBatch() []byte {
	const beforeLength, beforeChecked = 12, 21
	batch := kmsg.RecordBatch{Magic: 2, LastOffsetDelta: 1, ProducerID: -1}
	unchecked := batch.AppendTo(nil)
	batch.Length = int32(len(unchecked) - beforeLength)
	batch.CRC = int32(crc32.Checksum(unchecked[beforeChecked:], crc32.MakeTable(crc32.Castagnoli)))
	return batch.AppendTo(nil)
}

func TestAPartitionThatEndsInAGap(t *testing.T) {
	for name, batches := range map[string][]byte{"an empty batch": emptyBatch(), "no batch": nil} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			cluster := fakeCluster(t, kfake.NumBrokers(1))
			u := userOf(t, cluster.ListenAddrs()[0])
			u.create("t", 1)
			u.send("t", 0, "gone", "too")
			answerFetches(cluster, batches)

			u.sql("CREATE STREAM s USING kafka OPTIONS ($BROKERS, subscribe '@t')")
			u.gives("SELECT count(*) FROM t", "0")
			u.gives("%stream q --once SELECT count(*) FROM s", "0")
			u.gives("%stream q --once SELECT count(*) FROM s WITH (kafka.isolation.level 'read_uncommitted')", "0")
		})
	}
}

// answerFetches has a cluster serve some batches for a partition that ends at the offset 2.
func answerFetches(cluster *kfake.Cluster, batches []byte) {
	cluster.ControlKey(int16(kmsg.Fetch), func(request kmsg.Request) (kmsg.Response, error, bool) {
		cluster.KeepControl()
		partition := kmsg.NewFetchResponseTopicPartition()
		partition.HighWatermark, partition.LastStableOffset = 2, 2
		partition.RecordBatches = batches
		response := request.ResponseKind().(*kmsg.FetchResponse)
		response.Topics = []kmsg.FetchResponseTopic{{
			TopicID:    request.(*kmsg.FetchRequest).Topics[0].TopicID,
			Partitions: []kmsg.FetchResponseTopicPartition{partition},
		}}
		return response, nil, true
	})
}
