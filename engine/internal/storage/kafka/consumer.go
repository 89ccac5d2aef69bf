package kafka

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
)

// Consumer reads stretches of partitions. It joins no group.
//
// Offsets without a record are common: the markers of transactions, aborted records, and what compaction has removed.
// The library's consumer passes over those without a word, so it cannot tell when a stretch is read. This one fetches
// for itself, and knows.
type Consumer struct {
	// Offsets is the next to read in each partition, and Ends the first that is not wanted.
	// A caller may change them while Lag is 0, or after Discard.
	Offsets, Ends Offsets

	source Source
	client *kgo.Client

	cluster string
	leaders map[Partition]leader
	located time.Time // when those were learnt; zero if they are in doubt

	expected map[string]string // the ids of the topics that the offsets refer to

	fetched []fetched // still encoded
	current Partition
	records []*Record // of the current partition, still to be returned
	after   int64     // the offset that follows them
	empty   Offsets   // where the last fetch found nothing
}

// NewConsumer returns one that has nothing to read yet. It must be closed.
func (s Source) NewConsumer() (*Consumer, error) {
	client, err := s.connect()
	if err != nil {
		return nil, err
	}
	return &Consumer{Offsets: Offsets{}, Ends: Offsets{}, source: s, client: client}, nil
}

// Close ends its connections.
func (c *Consumer) Close() { c.client.Close() }

// Discard forgets what was fetched and not yet returned.
func (c *Consumer) Discard() {
	c.fetched = nil
	c.records = nil
	c.empty = nil
}

// Lag returns how many offsets are still to be read.
func (c *Consumer) Lag() (lag int64) {
	for p, end := range c.Ends {
		lag += max(0, end-c.Offsets[p])
	}
	return lag
}

func (c *Consumer) isolation() int8 {
	if c.source.CommittedOnly {
		return readCommitted
	}
	return readUncommitted
}

// Poll returns up to limit records of one partition, and moves its offset past them.
// It may return none while there is still a Lag. After an outage it can be called again.
func (c *Consumer) Poll(ctx context.Context, limit int) ([]*Record, error) {
	if len(c.records) == 0 {
		if err := c.refill(ctx); err != nil {
			c.located = time.Time{}
			return nil, err
		}
	}
	if len(c.records) == 0 {
		return nil, nil
	}
	n := min(limit, len(c.records))
	records := c.records[:n]
	c.records = c.records[n:]
	c.Offsets[c.current] = c.after
	if len(c.records) > 0 {
		c.Offsets[c.current] = c.records[0].Offset
	}
	return records, nil
}

// Read is Poll that waits out an outage, and returns no records only at the end.
func (c *Consumer) Read(ctx context.Context, limit int) (records []*Record, err error) {
	for len(records) == 0 && c.Lag() > 0 {
		err = retry(ctx, MaxOutage, func() error {
			records, err = c.Poll(ctx, limit)
			return err
		})
		if err != nil {
			return nil, c.source.Explain(ctx, err)
		}
	}
	return records, nil
}

// Explain returns an error as a statement reports it.
func (s Source) Explain(ctx context.Context, err error) error {
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case IsOutage(err):
		return s.Unavailable(err)
	default:
		return err
	}
}

// refill decodes what was fetched of the next partition.
func (c *Consumer) refill(ctx context.Context) error {
	if len(c.fetched) == 0 {
		if err := c.fetch(ctx); err != nil || len(c.fetched) == 0 {
			return err
		}
	}
	next := c.fetched[0]
	c.fetched = slices.Delete(c.fetched, 0, 1)
	p := next.partition

	records, after, err := next.decode(c.Offsets[p], c.source.CommittedOnly)
	if errors.Is(err, kerr.OffsetOutOfRange) {
		return c.passLoss(ctx, p)
	}
	if err != nil {
		return err
	}
	if after == c.Offsets[p] {
		return errSilent
	}
	c.current = p
	c.after = min(after, c.Ends[p])
	c.records = slices.DeleteFunc(records, func(r *Record) bool { return r.Offset >= c.after })
	if len(c.records) == 0 {
		c.Offsets[p] = c.after
	}
	return nil
}

// passLoss goes on after records that were deleted before they were read, if the options allow that.
func (c *Consumer) passLoss(ctx context.Context, p Partition) error {
	if c.source.FailOnLoss {
		return p.Lost(c.Offsets[p])
	}
	firsts, err := c.listOffsets(ctx, Offsets{p: Earliest}, readUncommitted)
	if err != nil {
		return err
	}
	if firsts[p] > c.Offsets[p] {
		c.Offsets[p] = firsts[p]
	} else { // the log has become shorter
		c.Ends[p] = c.Offsets[p]
	}
	return nil
}

// Expect has the consumer read only the topics that a survey has found, not others that have their names by now.
func (c *Consumer) Expect(s Survey) { c.expected = s.TopicIDs }
