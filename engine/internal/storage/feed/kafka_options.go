package feed

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"

	"matchbook/engine/internal/run/codec"
	"matchbook/engine/internal/storage/store"
	"matchbook/engine/internal/storage/store/local"
	"matchbook/engine/types"
)

const kafkaScheme = "kafka://"

// IsKafkaAddress reports whether a LOCATION has the form kafka://HOST:PORT/topic=NAME/group=NAME.
func IsKafkaAddress(location string) bool { return strings.HasPrefix(location, kafkaScheme) }

// kafkaMetadata are the columns that Spark gives a record.
var kafkaMetadata = []types.Field{
	field("key", types.Binary),
	field("value", types.Binary),
	field("topic", types.String),
	field("partition", types.Int),
	field("offset", types.Long),
	field("timestamp", types.Timestamp),
	field("timestampType", types.Int),
}

// The offsets that stand for the ends of a partition, in Spark's startingOffsets.
const (
	latest   = -1
	earliest = -2
)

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

func newKafka(ctx context.Context, d Definition, o *codec.Options) (_ opener, err error) {
	var addressed map[string]string
	if d.Path != "" {
		addressed, err = AddressOptions(d.Path)
		if err != nil {
			return nil, err
		}
	}
	setting := func(fallback, key string) string {
		inAddress := addressed[key]
		value := o.Text(inAddress, key)
		if inAddress != "" && value != inAddress {
			o.Refuse(key, value, "left out, since the stream's LOCATION says '"+inAddress+"'")
		}
		return cmp.Or(value, fallback)
	}

	k := &kafka{
		servers:       setting("", "kafka.bootstrap.servers"),
		topics:        slices.Compact(slices.Sorted(slices.Values(commaSeparated(setting("", "subscribe"))))),
		maxRecords:    positiveOption(o, 0, "maxOffsetsPerTrigger"),
		failOnLoss:    o.Flag(true, "failOnDataLoss"),
		committedOnly: o.Choice("kafka.isolation.level", "READ_COMMITTED", "READ_UNCOMMITTED") == "READ_COMMITTED",
	}
	brokers := commaSeparated(k.servers)
	if len(brokers) == 0 || len(k.topics) == 0 {
		return nil, invalid("A Kafka stream needs brokers and a topic.").
			WithHint("Add OPTIONS (kafka.bootstrap.servers 'localhost:9092', subscribe 'topic').")
	}
	k.readStartingOffsets(o)

	k.options, err = security(ctx, o)
	if err != nil {
		return nil, err
	}
	k.options = append(k.options, kgo.SeedBrokers(brokers...), kgo.ClientID(setting("matchbook", "kafka.group.id")))

	k.decoder, err = newDecoder(ctx, d, o, kafkaMetadata)
	return k, err
}

func (k *kafka) readStartingOffsets(o *codec.Options) {
	written, given := o.Lookup("startingOffsets")
	switch {
	case !given:
	case strings.EqualFold(written, "earliest"):
		k.startAt = earliest
	case strings.EqualFold(written, "latest"):
		k.startAt = latest
	default:
		k.startAt = earliest
		if json.Unmarshal([]byte(written), &k.given) != nil {
			o.Refuse("startingOffsets", written, `earliest, latest or JSON such as {"topic": {"0": 42}}`)
		}
	}
	for topic := range k.given {
		if !slices.Contains(k.topics, topic) {
			o.Refuse("startingOffsets", written, "about the topics that are read, "+strings.Join(k.topics, ", "))
		}
	}
}

func commaSeparated(list string) []string {
	return strings.Fields(strings.ReplaceAll(list, ",", " "))
}

// security reads the TLS and SASL options, under the names that Kafka's own clients have for them.
func security(ctx context.Context, o *codec.Options) (options []kgo.Opt, err error) {
	protocol := o.Choice("kafka.security.protocol", "PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL")
	if strings.HasSuffix(protocol, "SSL") {
		config, err := tlsConfig(ctx, o)
		if err != nil {
			return nil, err
		}
		options = append(options, kgo.DialTLSConfig(config))
	}
	if !strings.HasPrefix(protocol, "SASL") {
		return options, nil
	}

	jaas := o.Text("", "kafka.sasl.jaas.config")
	login := scram.Auth{
		User: o.Text(jaasValue(jaas, "username"), "kafka.sasl.username"),
		Pass: o.Text(jaasValue(jaas, "password"), "kafka.sasl.password"),
	}
	if login.User == "" {
		return nil, invalid("SASL needs kafka.sasl.username and kafka.sasl.password, or kafka.sasl.jaas.config.")
	}
	mechanism := plain.Auth{User: login.User, Pass: login.Pass}.AsMechanism()
	switch o.Choice("kafka.sasl.mechanism", "PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512") {
	case "SCRAM-SHA-256":
		mechanism = login.AsSha256Mechanism()
	case "SCRAM-SHA-512":
		mechanism = login.AsSha512Mechanism()
	}
	return append(options, kgo.SASL(mechanism)), nil
}

// jaasValue returns the value of name="value" in a JAAS configuration, or "".
func jaasValue(config, name string) string {
	match := regexp.MustCompile(`\b` + name + `\s*=\s*"((?:[^"\\]|\\.)*)"`).FindStringSubmatch(config)
	if match == nil {
		return ""
	}
	return strings.NewReplacer(`\"`, `"`, `\\`, `\`).Replace(match[1])
}

func tlsConfig(ctx context.Context, o *codec.Options) (*tls.Config, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if path := o.Text("", "kafka.ssl.ca.location", "kafka.ssl.truststore.location"); path != "" {
		o.Choice("kafka.ssl.truststore.type", "PEM")
		certificates, err := store.ReadFile(ctx, local.Store{}, path)
		config.RootCAs = x509.NewCertPool()
		if err != nil || !config.RootCAs.AppendCertsFromPEM(certificates) {
			return nil, invalid("%s is not a readable file of PEM certificates.", path)
		}
	}
	if path := o.Text("", "kafka.ssl.certificate.location"); path != "" {
		keyPath := o.Text("", "kafka.ssl.key.location")
		identity, err := readKeyPair(ctx, path, cmp.Or(keyPath, path))
		if err != nil {
			return nil, invalid("The client's certificate cannot be read: %v.", err)
		}
		config.Certificates = []tls.Certificate{identity}
	}
	return config, nil
}

func readKeyPair(ctx context.Context, certificatePath, keyPath string) (tls.Certificate, error) {
	certificate, err := store.ReadFile(ctx, local.Store{}, certificatePath)
	if err != nil {
		return tls.Certificate{}, err
	}
	key, err := store.ReadFile(ctx, local.Store{}, keyPath)
	if err != nil {
		return tls.Certificate{}, err
	}
	return tls.X509KeyPair(certificate, key)
}
