package kafka

import (
	"errors"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// Mark is a number that is committed together with a transaction's records, or not at all.
// Kafka holds it as the offset, in a topic's first partition, of a group that is named by the transaction's id.
type Mark struct {
	Topic  string
	Number int64
}

// LastMark returns the latest that a transaction with this id has committed, or the zero Mark.
// After Begin it is final. Before that, an open transaction may yet change it.
func (t *Transaction) LastMark() (last Mark, err error) {
	request := kmsg.NewPtrOffsetFetchRequest()
	request.Group = t.id
	request.RequireStable = t.hasBegun // waits for a commit that is decided and not yet written
	err = retry(t.ctx, MaxOutage, func() error {
		response, err := ask(t.ctx, t.client, request.RequestWith)
		if err != nil {
			return err
		}
		last, err = latestMark(response)
		return err
	})
	return last, t.explain(err)
}

func latestMark(response *kmsg.OffsetFetchResponse) (last Mark, _ error) {
	for _, topic := range response.Topics {
		for _, partition := range topic.Partitions {
			if err := kerr.ErrorForCode(partition.ErrorCode); err != nil {
				return Mark{}, err
			}
			if partition.Offset > last.Number {
				last = Mark{topic.Topic, partition.Offset}
			}
		}
	}
	err := kerr.ErrorForCode(response.ErrorCode)
	if errors.Is(err, kerr.GroupIDNotFound) {
		return Mark{}, nil
	}
	return last, err
}

// SetMark adds a mark to the transaction.
func (t *Transaction) SetMark(m Mark) error {
	t.isOpen = true
	return t.explain(retry(t.ctx, MaxOutage, func() error {
		if err := t.addGroup(); err != nil {
			return err
		}
		return t.commitOffset(m)
	}))
}

func (t *Transaction) addGroup() error {
	request := kmsg.NewPtrAddOffsetsToTxnRequest()
	request.TransactionalID = t.id
	request.ProducerID = t.producerID
	request.ProducerEpoch = t.epoch
	request.Group = t.id
	response, err := ask(t.ctx, t.client, request.RequestWith)
	if err != nil {
		return err
	}
	return kerr.ErrorForCode(response.ErrorCode)
}

func (t *Transaction) commitOffset(m Mark) error {
	offset := kmsg.NewTxnOffsetCommitRequestTopicPartition()
	offset.Offset = m.Number
	request := kmsg.NewPtrTxnOffsetCommitRequest()
	request.TransactionalID = t.id
	request.ProducerID = t.producerID
	request.ProducerEpoch = t.epoch
	request.Group = t.id
	request.Topics = []kmsg.TxnOffsetCommitRequestTopic{
		{Topic: m.Topic, Partitions: []kmsg.TxnOffsetCommitRequestTopicPartition{offset}},
	}
	response, err := ask(t.ctx, t.client, request.RequestWith)
	if err != nil {
		return err
	}
	if len(response.Topics) == 0 || len(response.Topics[0].Partitions) == 0 {
		return errSilent
	}
	return kerr.ErrorForCode(response.Topics[0].Partitions[0].ErrorCode)
}
