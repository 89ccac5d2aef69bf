package store

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"matchbook/engine/sqlerr"
	"matchbook/internal/secret"
)

// Settings say how to reach a store, by the keys of Hadoop's connectors, such as fs.s3a.endpoint. They hold secrets.
type Settings map[string]string

// Configurable is a Store that takes Settings.
type Configurable interface {
	// With returns the store under further settings. It looks nothing up.
	With(Settings) Store
}

var ofConnector = regexp.MustCompile(`^fs\.(s3a|gs|azure)\.`)

// CutSettings divides a session's settings, or a table's options, into those for stores and the rest.
func CutSettings(all map[string]string) (settings Settings, rest map[string]string) {
	settings, rest = Settings{}, map[string]string{}
	for _, written := range slices.Sorted(maps.Keys(all)) {
		key := strings.TrimPrefix(written, "spark.hadoop.")
		if name, isGoogles := strings.CutPrefix(key, "google.cloud.auth."); isGoogles {
			key = "fs.gs.auth." + name
		}
		_, isTaken := settings[key] // by the key without Spark's prefix, which prevails
		switch {
		case !ofConnector.MatchString(key):
			rest[written] = all[written]
		case !isTaken:
			settings[key] = strings.TrimSpace(all[written])
		}
	}
	return settings, rest
}

// HasSecret reports whether any of the settings is one.
func (s Settings) HasSecret() bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(s)), secret.IsKey)
}

// First returns the value of the first of some keys that has one.
func (s Settings) First(keys ...string) string {
	for _, key := range keys {
		if s[key] != "" {
			return s[key]
		}
	}
	return ""
}

// Flag returns a setting that is true or false.
func (s Settings) Flag(key string, unset bool) (bool, error) {
	if s[key] == "" {
		return unset, nil
	}
	flag, err := strconv.ParseBool(strings.ToLower(s[key]))
	if err != nil {
		return false, sqlerr.New("INVALID_CONF_VALUE.TYPE_MISMATCH", "`%s` must be true or false.", key)
	}
	return flag, nil
}

// RefuseAny reports an error if a key that begins with one of some prefixes has a value.
func (s Settings) RefuseAny(prefixes ...string) error {
	for _, key := range slices.Sorted(maps.Keys(s)) {
		begins := func(prefix string) bool { return strings.HasPrefix(key, prefix) }
		if s[key] != "" && slices.ContainsFunc(prefixes, begins) {
			return sqlerr.NotImplemented("the setting %s", key)
		}
	}
	return nil
}
