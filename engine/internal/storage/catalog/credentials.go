package catalog

import (
	"maps"
	"slices"
	"strings"

	"matchbook/engine/internal/storage/store"
	"matchbook/engine/sqlerr"
	"matchbook/internal/secret"
)

// HasCredentials reports whether a location is a signed address, or its options hold a store's or Kafka's secret.
func HasCredentials(location string, options map[string]string) bool {
	settings, _ := store.CutSettings(options)
	return store.IsPrivate(location) || settings.HasSecret() ||
		slices.ContainsFunc(slices.Collect(maps.Keys(options)), IsKafkaSecret)
}

// IsKafkaSecret reports whether the key of an option, which may be in quotes, is that of a password for Kafka.
func IsKafkaSecret(key string) bool {
	return secret.IsKey(key) && strings.HasPrefix(strings.ToLower(strings.TrimLeft(key, "'\"`")), "kafka.")
}

// reachesStore counts an endpoint too. The catalog creates and deletes files by the session's settings alone.
func reachesStore(location string, options map[string]string) bool {
	settings, _ := store.CutSettings(options)
	return store.IsPrivate(location) || len(settings) > 0
}

// CheckNoCredentials reports an error for a definition that would bring a store's credentials into a catalog.
func CheckNoCredentials(definition any) error {
	has := false
	switch d := definition.(type) {
	case *Table:
		has = d.Storage != nil && reachesStore(d.Storage.Location, d.Storage.Options) ||
			d.View != nil && d.View.HasCredentials
	case *Function:
		has = d.HasCredentials
	case *Database:
		has = HasCredentials(d.Location, nil)
	case *Stream:
		has = reachesStore(d.Location, d.Options)
	}
	if !has {
		return nil
	}
	return sqlerr.New("CREDENTIALS_IN_CATALOG",
		"A stored definition cannot have a store's settings, a web address with a query or a user, "+
			"or a password in a query.").
		WithHint("Give settings with SET, or in the environment. A TEMPORARY VIEW may have any of these.")
}
