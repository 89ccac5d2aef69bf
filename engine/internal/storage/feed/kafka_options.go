package feed

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"matchbook/engine/internal/run/codec"
	"matchbook/engine/internal/storage/kafka"
	"matchbook/engine/internal/storage/table"
	"matchbook/engine/sqlerr"
)

const kafkaScheme = "kafka://"

// IsKafkaAddress reports whether a LOCATION has the form kafka://HOST:PORT/topic=NAME/group=NAME.
func IsKafkaAddress(location string) bool { return strings.HasPrefix(location, kafkaScheme) }

// addressOptions are the options that the named parts of an address stand for.
var addressOptions = map[string]string{"topic": "subscribe", "group": "kafka.group.id"}

// AddressOptions returns the options that a Kafka address stands for.
func AddressOptions(address string) (map[string]string, error) {
	parts := strings.Split(strings.TrimSuffix(strings.TrimPrefix(address, kafkaScheme), "/"), "/")
	options := map[string]string{"kafka.bootstrap.servers": parts[0]}
	for _, part := range parts[1:] {
		key, value, _ := strings.Cut(part, "=")
		if addressOptions[key] == "" {
			return nil, invalid("A Kafka address has the form kafka://HOST:PORT/topic=NAME/group=NAME.")
		}
		options[addressOptions[key]] = value
	}
	return options, nil
}

// addAddress adds the options that an address stands for. Those that were written must agree.
func addAddress(o *codec.Options, address string) error {
	addressed, err := AddressOptions(address)
	if err != nil {
		return err
	}
	for key, inAddress := range addressed {
		if value := o.Text(inAddress, key); inAddress != "" && value != inAddress {
			o.Refuse(key, value, "left out, since the stream's LOCATION says '"+inAddress+"'")
		}
		o.Default(key, inAddress)
	}
	return nil
}

// ofTopics returns the stream of a Kafka table, without the options that serve only its INSERTs and other queries.
func ofTopics(host table.Host, t table.Definition) Definition {
	writing := codec.NewOptions(nil)
	kafka.ProducerOf(writing, kafka.Cluster{})
	unused := slices.DeleteFunc(writing.Asked(), func(key string) bool { return key == "topic" })
	options := withoutOptions(t.Options, append(unused, "minPartitions", "maxRecordsPerPartition", "includeHeaders")...)
	options["includeHeaders"] = "true" // the table's columns say whether they are wanted
	return Definition{Format: kafka.Format, Options: options, Schema: t.Schema, Host: host}
}

func newKafka(ctx context.Context, d Definition, o *codec.Options) (opener, error) {
	if d.Path != "" {
		if err := addAddress(o, d.Path); err != nil {
			return nil, err
		}
	}
	source, err := kafka.SourceOf(ctx, o)
	if err != nil {
		return nil, ofStream(err)
	}
	if err := source.CheckNotEmpty(); err != nil {
		return nil, ofStream(err)
	}
	o.Exclude("a query that is not a stream", "endingOffsets", "endingOffsetsByTimestamp", "endingTimestamp")

	k := &topics{
		source:     source,
		startAt:    kafka.StartOf(o, source.Selection),
		maxRecords: int(min(positiveOption(o, maxBatchRecords, "maxOffsetsPerTrigger"), maxBatchRecords)),
	}
	metadata := kafka.Schema(source.IncludesHeaders)
	k.metadata = make([]any, len(metadata))
	k.decoder, err = newDecoder(ctx, d, o, metadata)
	return k, err
}

// streamClasses are the classes that Kafka's errors have in a stream.
var streamClasses = map[string]string{
	kafka.ErrInvalid.Class:     "INVALID_STREAM_DEFINITION",
	kafka.ErrUnavailable.Class: "STREAM_SOURCE_UNAVAILABLE",
}

func ofStream(err error) error {
	ours, isOurs := errors.AsType[*sqlerr.Error](err)
	if !isOurs {
		return err
	}
	renamed := *ours
	renamed.Class = cmp.Or(streamClasses[ours.Class], ours.Class)
	return &renamed
}
