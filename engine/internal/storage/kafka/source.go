package kafka

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/run/codec"
	"matchbook/engine/internal/run/function/regex"
	"matchbook/engine/sqlerr"
)

// Source is which records are read, and how.
type Source struct {
	Cluster
	Selection
	IncludesHeaders bool
	FailOnLoss      bool
	CommittedOnly   bool
}

// SourceOf reads the options that streams and tables share.
func SourceOf(ctx context.Context, o *codec.Options) (s Source, err error) {
	s.IncludesHeaders = o.Flag(false, "includeHeaders")
	s.FailOnLoss = o.Flag(true, "failOnDataLoss")
	s.CommittedOnly = o.Choice("kafka.isolation.level", "READ_COMMITTED", "READ_UNCOMMITTED") == "READ_COMMITTED"
	s.Cluster, err = ClusterOf(ctx, o)
	if err != nil {
		return s, err
	}
	s.Selection, err = selectionOf(o)
	return s, err
}

// Unavailable returns the error that an outage comes to.
func (s Source) Unavailable(cause error) *sqlerr.Error {
	return sqlerr.New(ErrUnavailable.Class, "%s cannot be read from %s: %s.", s.Selection, s.Servers, reason(cause))
}

// Selection is some partitions. The zero Selection has none.
type Selection struct {
	topics   []string           // in order; nil with a pattern
	assigned map[string][]int32 // nil for all partitions
	written  string             // the pattern
	pattern  *regex.Pattern
}

// selectionOf takes the topic that is written to for the one to read, unless an option says otherwise.
func selectionOf(o *codec.Options) (s Selection, err error) {
	given := slice.Keep([]string{"subscribe", "subscribePattern", "assign"}, func(key string) bool {
		_, isGiven := o.Lookup(key)
		return isGiven
	})
	switch {
	case len(given) > 1:
		return s, invalid("The options %s exclude each other.", strings.Join(given, " and "))
	case slices.Contains(given, "subscribePattern"):
		s.written = strings.TrimSpace(o.Text("", "subscribePattern"))
		s.pattern, err = regex.Compile(`\A(?:` + s.written + `)\z`)
		if err != nil || s.written == "" {
			o.Refuse("subscribePattern", s.written, "a regular expression")
		}
	case slices.Contains(given, "assign"):
		written := o.Text("", "assign")
		if json.Unmarshal([]byte(written), &s.assigned) != nil || len(s.assigned) == 0 {
			o.Refuse("assign", written, `JSON such as {"topic": [0, 1]}`)
		}
		for topic, numbers := range s.assigned {
			s.assigned[topic] = slices.Compact(slices.Sorted(slices.Values(numbers)))
		}
		s.topics = slices.Sorted(maps.Keys(s.assigned))
	default:
		s.topics = slices.Compact(slices.Sorted(slices.Values(commaSeparated(o.Text("", "subscribe", "topic")))))
	}
	return s, o.Err()
}

// CheckNotEmpty reports an error unless the options have said what to read.
func (s Selection) CheckNotEmpty() error {
	if s.pattern == nil && len(s.topics) == 0 {
		return invalid("To read from Kafka, name a topic.").
			WithHint("Add one of the options subscribe, subscribePattern and assign.")
	}
	return nil
}

// OnlyTopic returns the topic of a selection that names just one, and else "".
func (s Selection) OnlyTopic() string {
	if len(s.topics) != 1 {
		return ""
	}
	return s.topics[0]
}

// String is equal for equal selections. Checkpoints hold it.
func (s Selection) String() string {
	switch {
	case s.pattern != nil:
		return "/" + s.written + "/"
	case s.assigned != nil:
		return strings.Join(slice.Map(s.topics, func(topic string) string {
			return fmt.Sprintf("%s%d", topic, s.assigned[topic])
		}), ",")
	default:
		return strings.Join(s.topics, ",")
	}
}

func (s Selection) hasTopic(topic string) bool {
	if s.pattern != nil {
		// A topic's name is short, so a match is soon found or given up.
		matches, _ := s.pattern.Matches(context.Background(), topic)
		return matches
	}
	return slices.Contains(s.topics, topic)
}

func (s Selection) hasNumber(p Partition) bool {
	return s.assigned == nil || slices.Contains(s.assigned[p.Topic], p.Number)
}
