package kafka

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"matchbook/engine/internal/run/codec"
	"matchbook/engine/sqlerr"
)

// The offsets that stand for the ends of a partition, in Spark's options as in Kafka's protocol.
const (
	Latest   = -1
	Earliest = -2
)

// Bound is where reading starts or ends in each partition. The zero Bound was not given.
type Bound struct {
	Option string // that gave it
	IsTime bool   // its numbers are milliseconds since 1970, not offsets
	All    int64
	Each   Offsets // nil if All holds for every partition
	// mustMatch makes it an error that no record is as late as the time. Otherwise that stands for Latest.
	mustMatch bool
}

// StartOf reads the options that say where to start.
func StartOf(o *codec.Options, s Selection) Bound {
	start := boundOf(o, s, "starting")
	start.mustMatch = o.Choice("startingOffsetsByTimestampStrategy", "ERROR", "LATEST") == "ERROR"
	return start
}

// EndOf reads those that say where to end.
func EndOf(o *codec.Options, s Selection) Bound { return boundOf(o, s, "ending") }

// boundOf lets a time overrule the times of partitions, and those overrule offsets, as Spark does.
func boundOf(o *codec.Options, s Selection, side string) (b Bound) {
	var written string
	for _, key := range []string{side + "Offsets", side + "OffsetsByTimestamp", side + "Timestamp"} {
		if value, isGiven := o.Lookup(key); isGiven {
			b.Option = key
			written = strings.TrimSpace(value)
		}
	}
	b.IsTime = strings.HasSuffix(b.Option, "Timestamp")

	switch {
	case b.Option == "":
	case b.Option == side+"Timestamp":
		var err error
		b.All, err = strconv.ParseInt(written, 10, 64)
		if err != nil || b.All < 0 {
			o.Refuse(b.Option, written, "milliseconds since 1970, as unix_millis gives them")
		}
	case b.IsTime:
		if !b.parseEach(written, 0) {
			o.Refuse(b.Option, written, `JSON such as {"topic": {"0": 1735689600000}}`)
		}
	case strings.EqualFold(written, "earliest"):
		b.All = Earliest
	case strings.EqualFold(written, "latest"):
		b.All = Latest
	case !b.parseEach(written, Earliest):
		o.Refuse(b.Option, written, `earliest, latest or JSON such as {"topic": {"0": 42}}`)
	}
	for p := range b.Each {
		if !s.hasTopic(p.Topic) {
			o.Refuse(b.Option, written, "about the topics that are read, "+s.String())
		}
	}
	return b
}

func (b *Bound) parseEach(written string, least int64) bool {
	isTooLow := func(n int64) bool { return n < least }
	if !strings.HasPrefix(written, "{") || json.Unmarshal([]byte(written), &b.Each) != nil {
		return false
	}
	return !slices.ContainsFunc(slices.Collect(maps.Values(b.Each)), isTooLow)
}

// Names reports whether a bound has Earliest or Latest for any partition.
func (b Bound) Names(end int64) bool {
	return b.All == end || slices.Contains(slices.Collect(maps.Values(b.Each)), end)
}

// Resolve returns the offset that a bound stands for in each partition. It may be Earliest or Latest.
func (c *Consumer) Resolve(ctx context.Context, b Bound) (Offsets, error) {
	partitions := Sorted(c.leaders)
	numbers := b.Each
	if numbers == nil {
		numbers = c.inEach(b.All)
	}
	if named := Sorted(numbers); !slices.Equal(named, partitions) {
		class := "KAFKA_START_OFFSET_DOES_NOT_MATCH_ASSIGNED"
		if b.IsTime {
			class = "KAFKA_TIMESTAMP_OFFSET_DOES_NOT_MATCH_ASSIGNED"
		}
		return nil, sqlerr.New(class, "The option %s must name the partitions %v, not %v.", b.Option, partitions, named)
	}
	if !b.IsTime {
		return numbers, nil
	}

	found, err := c.listOffsets(ctx, numbers, readUncommitted)
	if err != nil {
		return nil, err
	}
	for _, p := range partitions {
		if found[p] == Latest && b.mustMatch {
			return nil, invalid("Partition %d of %s has no record as late as %s %d.",
				p.Number, p.Topic, b.Option, numbers[p]).
				WithHint("To start at its end, set the option startingOffsetsByTimestampStrategy to 'latest'.")
		}
	}
	return found, nil
}

// Or returns a bound that was given, and else Earliest or Latest.
func (b Bound) Or(end int64) Bound {
	if b.Option == "" {
		b.All = end
	}
	return b
}
