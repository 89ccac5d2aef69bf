package kafka

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
)

// Partition is one of a topic's logs.
type Partition struct {
	Topic  string
	Number int32
}

func (p Partition) String() string { return fmt.Sprintf("%s-%d", p.Topic, p.Number) }

// Sorted returns the keys of a map, by topic and then by number.
func Sorted[M ~map[Partition]V, V any](m M) []Partition {
	return slices.SortedFunc(maps.Keys(m), func(a, b Partition) int {
		return cmp.Or(cmp.Compare(a.Topic, b.Topic), cmp.Compare(a.Number, b.Number))
	})
}

// Offsets has a number for each partition. Its JSON is Spark's, as in {"topic": {"0": 42}}.
type Offsets map[Partition]int64

// MarshalJSON implements json.Marshaler.
func (o Offsets) MarshalJSON() ([]byte, error) {
	byTopic := map[string]map[int32]int64{}
	for p, offset := range o {
		if byTopic[p.Topic] == nil {
			byTopic[p.Topic] = map[int32]int64{}
		}
		byTopic[p.Topic][p.Number] = offset
	}
	return json.Marshal(byTopic)
}

// UnmarshalJSON implements json.Unmarshaler.
func (o *Offsets) UnmarshalJSON(text []byte) error {
	var byTopic map[string]map[int32]int64
	if err := json.Unmarshal(text, &byTopic); err != nil {
		return err
	}
	*o = Offsets{}
	for topic, offsets := range byTopic {
		for number, offset := range offsets {
			(*o)[Partition{topic, number}] = offset
		}
	}
	return nil
}

// Lost returns the error for an offset that a partition does not have.
func (p Partition) Lost(offset int64) error {
	return DataLoss("Partition %d of %s does not have the offset %d, which the query needs.", p.Number, p.Topic, offset)
}
