package kafka

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"strings"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"

	"matchbook/engine/internal/run/codec"
	"matchbook/engine/internal/storage/store"
	"matchbook/engine/internal/storage/store/local"
)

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

	jaas, err := parseJAAS(o.Text("", "kafka.sasl.jaas.config"))
	if err != nil {
		return nil, err
	}
	login := scram.Auth{
		User:    o.Text(jaas["username"], "kafka.sasl.username"),
		Pass:    o.Text(jaas["password"], "kafka.sasl.password"),
		IsToken: strings.EqualFold(jaas["tokenauth"], "true"),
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
