package hive

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/url"
	"slices"
	"strings"

	"matchbook/engine/internal/storage/catalog/hive/thrift"
	"matchbook/engine/internal/storage/store"
	"matchbook/engine/sqlerr"
)

// urisKey is the setting, or the option of a catalog, that lists a metastore's addresses.
const urisKey = "hive.metastore.uris"

// Addresses returns those among a catalog's options, between commas, or "".
func Addresses(options map[string]string) string {
	return store.Settings(options).First("uri", "hadoop."+urisKey, urisKey)
}

// lacking are the switches for ways of talking to a metastore that we do not have.
var lacking = []string{
	"hive.metastore.sasl.enabled", "hive.metastore.use.SSL", "hive.metastore.thrift.compact.protocol.enabled",
}

// client calls a metastore. It tries each of its addresses in turn.
type client struct{ servers []thrift.Server }

func newClient(name string, options map[string]string) (c client, _ error) {
	settings := store.Settings{}
	for key, value := range options {
		settings[strings.TrimPrefix(key, "hadoop.")] = value
	}
	for _, key := range lacking {
		if strings.EqualFold(settings[key], "true") {
			return c, sqlerr.NotImplemented("the setting %s", key)
		}
	}
	if err := settings.RefuseAny("hive.metastore.client.plain.", "hive.metastore.client.factory.class"); err != nil {
		return c, err
	}
	isFramed, err := settings.Flag("hive.metastore.thrift.framed.transport.enabled", false)
	if err != nil {
		return c, err
	}

	for written := range strings.SplitSeq(Addresses(options), ",") {
		address, err := url.Parse(strings.TrimSpace(written))
		if err != nil || address.Scheme != "thrift" || address.Hostname() == "" {
			return c, sqlerr.New("INVALID_CONF_VALUE.REQUIREMENT",
				"The catalog %s needs the addresses of its metastore, such as thrift://HOST:9083.", name).
				WithHint("SET %s, or spark.sql.catalog.%s.uri.", urisKey, name)
		}
		hostPort := net.JoinHostPort(address.Hostname(), cmp.Or(address.Port(), "9083"))
		c.servers = append(c.servers, thrift.Server{Address: hostPort, IsFramed: isFramed})
	}
	return c, nil
}

// exception is a metastore's own refusal of a call.
type exception struct {
	field   int16 // its number among those that the method may throw
	message string
}

func (e exception) Error() string { return e.message }

// call returns the result of a method, whose answer is field 0. All our calls only read, so any may be made again.
func (c client) call(ctx context.Context, method string, arguments thrift.Record) (result thrift.Record, err error) {
	const rounds = 2
	for range rounds {
		for _, server := range c.servers {
			result, err = server.Call(ctx, method, arguments)
			switch {
			case ctx.Err() != nil:
				return nil, ctx.Err()
			case errors.Is(err, thrift.ErrUnknownMethod):
				return nil, err
			case err == nil:
				return result, thrownIn(result)
			}
			err = sqlerr.New("CATALOG_UNAVAILABLE", "The metastore at %s did not answer: %v.", server.Address, err).
				WithHint("Check its address. One that wants Kerberos or TLS cannot be used.")
		}
	}
	return nil, err
}

func thrownIn(result thrift.Record) error {
	for field := range result {
		if field != 0 {
			return exception{field, result.Record(field).Text(1)}
		}
	}
	return nil
}

// isThrown reports whether err is the exception that a method declares under some number.
func isThrown(err error, field int16) bool {
	thrown, ok := errors.AsType[exception](err)
	return ok && thrown.field == field
}

// explain returns the error of a call as users see it.
func explain(err error) error {
	if _, ok := errors.AsType[exception](err); ok || errors.Is(err, thrift.ErrUnknownMethod) {
		return sqlerr.New("CATALOG_REQUEST_FAILED", "The metastore refused a request: %s.",
			strings.TrimSuffix(err.Error(), "."))
	}
	return err
}

// capabilities say that we can be told of insert-only tables. Without them, Hive 3 refuses to list any beside one.
var capabilities = thrift.Record{1: []int32{2}}

// table returns nil if there is none. Hive 4 has only the first of two methods, and Hive before 2.3 only the second.
func (c client) table(ctx context.Context, database, name string) (thrift.Record, error) {
	const noSuchObject = 2
	result, err := c.call(ctx, "get_table_req", thrift.Record{1: thrift.Record{1: database, 2: name, 3: capabilities}})
	found := result.Record(0).Record(1)
	if errors.Is(err, thrift.ErrUnknownMethod) {
		result, err = c.call(ctx, "get_table", thrift.Record{1: database, 2: name})
		found = result.Record(0)
	}
	if isThrown(err, noSuchObject) {
		return nil, nil
	}
	return found, explain(err)
}

// tables is table for several at once.
func (c client) tables(ctx context.Context, database string, names []string) ([]thrift.Record, error) {
	request := thrift.Record{1: database, 2: names, 3: capabilities}
	result, err := c.call(ctx, "get_table_objects_by_name_req", thrift.Record{1: request})
	if errors.Is(err, thrift.ErrUnknownMethod) {
		result, err = c.call(ctx, "get_table_objects_by_name", thrift.Record{1: database, 2: names})
		return result.Records(0), explain(err)
	}
	return result.Record(0).Records(1), explain(err)
}

// names makes a call whose answer is a list of them, and returns that in order.
func (c client) names(ctx context.Context, method string, arguments thrift.Record) ([]string, error) {
	result, err := c.call(ctx, method, arguments)
	return slices.Sorted(slices.Values(result.Texts(0))), explain(err)
}
