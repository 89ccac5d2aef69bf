package kafka

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"matchbook/engine/sqlerr"
)

// abortTimeout is how long a failed write tries to abort. After that, the brokers do so when its time is up.
const abortTimeout = 3 * time.Second

// Transaction is records that consumers of committed ones see all at once, or never. It must be closed.
type Transaction struct {
	producer Producer
	id       string
	client   *kgo.Client

	ctx    context.Context // ends with the first record that fails
	fail   context.CancelCauseFunc
	parent context.Context

	producerID int64
	epoch      int16
	hasBegun   bool
	isOpen     bool // the brokers may have something of it
}

// NewTransaction returns one that has not begun.
func (p Producer) NewTransaction(ctx context.Context, id string) (*Transaction, error) {
	t := &Transaction{producer: p, id: p.IDPrefix + id, parent: ctx}
	t.ctx, t.fail = context.WithCancelCause(ctx)
	var err error
	t.client, err = p.connect(t.id, t.fail)
	if err != nil {
		t.fail(err)
		return nil, err
	}
	return t, nil
}

// Reach reports within seconds that the brokers are away, which the other calls take MaxOutage to do.
// It has them create the producer's topic, if they do so for any producer.
func (t *Transaction) Reach() error {
	request := kmsg.NewPtrMetadataRequest()
	request.AllowAutoTopicCreation = true
	request.Topics = []kmsg.MetadataRequestTopic{} // nil would ask about all
	if topic := t.producer.Topic; topic != "" {
		request.Topics = append(request.Topics, kmsg.MetadataRequestTopic{Topic: &topic})
	}
	return t.explain(retry(t.ctx, 2*time.Second, func() error {
		response, err := ask(t.ctx, t.client, request.RequestWith)
		if err != nil || len(response.Topics) == 0 {
			return err
		}
		if err := kerr.ErrorForCode(response.Topics[0].ErrorCode); err != nil {
			return fmt.Errorf("%s: %w", t.producer.Topic, err)
		}
		return nil
	}))
}

// Begin aborts any open transaction that has the same id, and fences its producer, which can then commit nothing.
func (t *Transaction) Begin() error {
	err := retry(t.ctx, MaxOutage, func() (err error) {
		t.producerID, t.epoch, err = t.client.ProducerID(t.ctx)
		return err
	})
	if err != nil {
		return t.explain(err)
	}
	t.hasBegun = true
	return t.explain(t.client.BeginTransaction())
}

// Send takes records, and waits only if too many are unsent.
func (t *Transaction) Send(records []*Record) error {
	defer t.watch().Stop()
	for _, r := range records {
		t.isOpen = true
		t.client.Produce(t.ctx, r, t.delivered)
	}
	return t.explain(context.Cause(t.ctx))
}

func (t *Transaction) delivered(r *Record, err error) {
	if err != nil {
		t.fail(fmt.Errorf("%s: %w", r.Topic, err))
	}
}

// watch fails the transaction unless it is stopped in time, since the library would wait for ever.
func (t *Transaction) watch() *time.Timer {
	return time.AfterFunc(MaxOutage, func() { t.fail(errSilent) })
}

// Flush waits until the brokers have every record.
func (t *Transaction) Flush() error {
	defer t.watch().Stop()
	_ = t.client.Flush(t.ctx) // it fails only with the context
	return t.explain(context.Cause(t.ctx))
}

// Commit follows Flush. An interrupt does not stop it, or the outcome would be unknown.
func (t *Transaction) Commit() error {
	if !t.isOpen {
		return nil
	}
	t.isOpen = false
	ctx := context.WithoutCancel(t.ctx)
	err := t.end(ctx, true, MaxOutage)
	if mayPass(err) {
		return sqlerr.New("KAFKA_COMMIT_STATE_UNKNOWN",
			"%s did not confirm the commit: %s.", t.producer.Servers, reason(err)).
			WithHint("The topic has all of the rows or none. A streaming query finds out when it is started again.")
	}
	if err != nil {
		return t.explain(err)
	}
	// The coordinator answers before it has told the partitions, and a second time only after that.
	// So the next statement sees the records.
	_ = t.end(ctx, true, requestTimeout)
	return nil
}

// Close aborts the transaction, unless it was committed.
func (t *Transaction) Close() {
	defer t.client.Close()
	t.fail(context.Canceled)
	if !t.isOpen {
		return
	}
	t.isOpen = false
	ctx, cancel := context.WithTimeout(context.WithoutCancel(t.ctx), abortTimeout)
	defer cancel()
	if t.client.AbortBufferedRecords(ctx) == nil && t.end(ctx, false, abortTimeout) == nil {
		_ = t.end(ctx, false, abortTimeout) // as for a commit
	}
}

func (t *Transaction) end(ctx context.Context, commits bool, patience time.Duration) error {
	request := kmsg.NewPtrEndTxnRequest()
	request.TransactionalID = t.id
	request.ProducerID = t.producerID
	request.ProducerEpoch = t.epoch
	request.Commit = commits
	return retry(ctx, patience, func() error {
		response, err := ask(ctx, t.client, request.RequestWith)
		if err != nil {
			return err
		}
		return kerr.ErrorForCode(response.ErrorCode)
	})
}

func (t *Transaction) explain(err error) error {
	switch {
	case !IsOutage(err):
		return err
	case t.parent.Err() != nil:
		return t.parent.Err()
	case errors.Is(err, kerr.ProducerFenced), errors.Is(err, kerr.InvalidProducerEpoch),
		errors.Is(err, kerr.InvalidTxnState):
		return sqlerr.New("KAFKA_TRANSACTION_ABORTED", "%s has aborted the transaction, so its rows are not written.",
			t.producer.Servers).
			WithHint("It took longer than kafka.transaction.timeout.ms, which is %d, "+
				"or another kernel has started the same streaming query.", t.producer.timeout.Milliseconds())
	case errors.Is(err, kerr.MessageTooLarge):
		return sqlerr.New("KAFKA_RECORD_TOO_LARGE", "A record is too large for %s.", reason(err)).
			WithHint("The option kafka.max.request.size and the topic's max.message.bytes must both allow it.")
	default:
		return sqlerr.New(ErrUnavailable.Class, "%s cannot be written to: %s.", t.producer.Servers, reason(err))
	}
}
