package kafka

import (
	"slices"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"matchbook/engine/internal/data/slice"
	"matchbook/engine/types"
)

// Record is one message of a topic.
type Record = kgo.Record

// Column is a part of a record.
type Column int

// The parts, in Spark's order.
const (
	KeyColumn Column = iota
	ValueColumn
	TopicColumn
	PartitionColumn
	OffsetColumn
	TimestampColumn
	TimestampTypeColumn
	HeadersColumn
)

// Fields has the name and type that Spark gives each Column.
var Fields = []types.Field{
	KeyColumn:           field("key", types.Binary),
	ValueColumn:         field("value", types.Binary),
	TopicColumn:         field("topic", types.String),
	PartitionColumn:     field("partition", types.Int),
	OffsetColumn:        field("offset", types.Long),
	TimestampColumn:     field("timestamp", types.Timestamp),
	TimestampTypeColumn: field("timestampType", types.Int),
	HeadersColumn:       field("headers", HeadersOf(types.Binary)),
}

// HeadersOf returns the type of a record's headers, whose values have a given type.
func HeadersOf(value *types.Type) *types.Type {
	return types.Array(types.Struct(field("key", types.String), field("value", value)), true)
}

func field(name string, t *types.Type) types.Field {
	return types.Field{Name: name, Type: t, Nullable: true}
}

// Schema returns the columns of a topic.
func Schema(includesHeaders bool) []types.Field {
	if includesHeaders {
		return slices.Clone(Fields)
	}
	return slices.Clone(Fields[:HeadersColumn])
}

// Of returns a record's value in the column, boxed.
func (c Column) Of(r *Record) any {
	switch c {
	case KeyColumn:
		return boxed(r.Key)
	case ValueColumn:
		return boxed(r.Value)
	case TopicColumn:
		return r.Topic
	case PartitionColumn:
		return r.Partition
	case OffsetColumn:
		return r.Offset
	case TimestampColumn:
		return r.Timestamp.UnixMicro()
	case TimestampTypeColumn:
		return int32(r.Attrs.TimestampType())
	default:
		return boxedHeaders(r.Headers)
	}
}

func boxed(content []byte) any {
	if content == nil {
		return nil
	}
	return string(content)
}

// boxedHeaders gives NULL for none, as Spark does.
func boxedHeaders(headers []kgo.RecordHeader) any {
	if len(headers) == 0 {
		return nil
	}
	return slice.Map(headers, func(h kgo.RecordHeader) any {
		return []any{strings.ToValidUTF8(h.Key, "\uFFFD"), boxed(h.Value)}
	})
}

// Set gives a record a boxed value in the column, which is not NULL. The brokers set the offset and the time's type.
func (c Column) Set(r *Record, value any) error {
	switch c {
	case KeyColumn:
		r.Key = unboxed(value)
	case ValueColumn:
		r.Value = unboxed(value)
	case TopicColumn:
		r.Topic = strings.Clone(value.(string))
	case PartitionColumn:
		r.Partition = value.(int32)
		if r.Partition < 0 {
			return invalid("A record's partition cannot be %d.", r.Partition)
		}
	case TimestampColumn:
		r.Timestamp = time.UnixMicro(value.(int64))
		if value.(int64) < 0 {
			return invalid("A record's timestamp cannot be before 1970.")
		}
	case HeadersColumn:
		return setHeaders(r, value.([]any))
	}
	return nil
}

func unboxed(content any) []byte {
	if content == nil {
		return nil
	}
	return []byte(content.(string))
}

func setHeaders(r *Record, headers []any) error {
	for _, header := range headers {
		pair, _ := header.([]any)
		if pair == nil || pair[0] == nil {
			return invalid("A record's header needs a key.")
		}
		r.Headers = append(r.Headers, kgo.RecordHeader{Key: strings.Clone(pair[0].(string)), Value: unboxed(pair[1])})
	}
	return nil
}
