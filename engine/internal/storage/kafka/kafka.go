// Package kafka reads and writes Kafka's records, for streams and tables alike. Its options are those of Spark.
package kafka

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"matchbook/engine/internal/run/codec"
	"matchbook/engine/sqlerr"
)

// Format is the word after USING.
const Format = "kafka"

const (
	// MaxOutage is how long a statement waits for brokers that were there to come back.
	MaxOutage = time.Minute
	// requestTimeout is how long the brokers have for one answer.
	requestTimeout = 10 * time.Second
)

// The classes of the errors about options, and about brokers that are away or refuse a request.
var (
	ErrInvalid     = &sqlerr.Error{Class: "ILLEGAL_ARGUMENT"}
	ErrUnavailable = &sqlerr.Error{Class: "KAFKA_UNAVAILABLE"}
)

// Cluster is how to reach some brokers.
type Cluster struct {
	Servers string
	options []kgo.Opt
}

// ClusterOf reads the options that say where the brokers are, and how to log in.
func ClusterOf(ctx context.Context, o *codec.Options) (Cluster, error) {
	servers := o.Text("", "kafka.bootstrap.servers", "bootstrapServers")
	brokers := commaSeparated(servers)
	if len(brokers) == 0 {
		return Cluster{}, invalid("Kafka needs the addresses of its brokers.").
			WithHint("Add the option kafka.bootstrap.servers, such as 'localhost:9092'.")
	}
	options, err := security(ctx, o)
	if err != nil {
		return Cluster{}, err
	}
	options = append(options,
		kgo.SeedBrokers(brokers...),
		kgo.ClientID(o.Text("matchbook", "kafka.client.id", "kafka.group.id")),
		kgo.MetadataMinAge(250*time.Millisecond),
		kgo.RetryTimeout(2*time.Second),
	)
	return Cluster{Servers: servers, options: options}, nil
}

func (c Cluster) connect(options ...kgo.Opt) (*kgo.Client, error) {
	client, err := kgo.NewClient(append(options, c.options...)...)
	if err != nil {
		return nil, invalid("The options do not describe a Kafka client: %v.", err)
	}
	return client, nil
}

func commaSeparated(list string) []string {
	return strings.Fields(strings.ReplaceAll(list, ",", " "))
}

func invalid(format string, args ...any) *sqlerr.Error {
	return sqlerr.New(ErrInvalid.Class, format, args...)
}

// DataLoss returns the error for records that are gone before they were read.
func DataLoss(format string, args ...any) error {
	return sqlerr.New("KAFKA_DATA_LOSS", format, args...).
		WithHint("To go on regardless, set the option failOnDataLoss to false.")
}

// IsOutage tells what the network or the brokers report, which may pass, from an error of ours.
func IsOutage(err error) bool {
	_, isOurs := errors.AsType[*sqlerr.Error](err)
	return err != nil && !isOurs
}

// mayPass reports whether the same request can succeed later, as it cannot after a wrong password.
func mayPass(err error) bool {
	if refusal, isRefusal := errors.AsType[*kerr.Error](err); isRefusal {
		return refusal.Retriable || errors.Is(refusal, kerr.ConcurrentTransactions)
	}
	return IsOutage(err)
}

// retry calls try until it succeeds, fails for good or has failed for as long as patience lasts.
func retry(ctx context.Context, patience time.Duration, try func() error) error {
	deadline := time.Now().Add(patience)
	for pause := 5 * time.Millisecond; ; pause = min(2*pause, time.Second) {
		err := try()
		if !mayPass(err) || time.Now().After(deadline) {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pause):
		}
	}
}

// ask sends one request, and gives up on it after requestTimeout.
func ask[R any](
	ctx context.Context, to kmsg.Requestor, send func(context.Context, kmsg.Requestor) (R, error),
) (R, error) {
	limited, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	response, err := send(limited, to)
	if err != nil && limited.Err() != nil && ctx.Err() == nil {
		err = errSilent
	}
	return response, err
}

var errSilent = errors.New("the brokers do not answer")

func reason(cause error) string { return strings.TrimSuffix(cause.Error(), ".") }
