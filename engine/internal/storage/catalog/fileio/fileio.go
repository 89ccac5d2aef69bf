// Package fileio turns the properties by which Iceberg reaches a table's files into the settings of stores.
package fileio

import (
	"maps"
	"strings"

	"matchbook/engine/internal/storage/store"
	"matchbook/engine/sqlerr"
)

// renamed has the setting for each property that only needs another name.
var renamed = map[string]string{
	"s3.access-key-id":     "fs.s3a.access.key",
	"s3.secret-access-key": "fs.s3a.secret.key",
	"s3.session-token":     "fs.s3a.session.token",
	"s3.endpoint":          "fs.s3a.endpoint",
	"s3.path-style-access": "fs.s3a.path.style.access",
	"client.region":        "fs.s3a.endpoint.region",
	"gcs.oauth2.token":     "fs.gs.auth.access.token",
	"gcs.service.host":     "fs.gs.storage.root.url",
}

// lacking are the properties that decide who reads, or with which key. The others only tune Java's clients.
var lacking = []string{
	"client.assume-role.arn", "client.credentials-provider", "client.factory", "s3.client-factory-impl",
	"gcs.decryption-key", "gcs.impersonate.service-account", "adls.token", "adls.token-credential-provider",
}

const azureDomain = ".dfs.core.windows.net"

// Settings returns those that some properties stand for.
func Settings(properties map[string]string) (store.Settings, error) {
	if err := check(properties); err != nil {
		return nil, err
	}
	settings := store.Settings{}
	if HasKeys(properties) { // which are meant to be used as they are, whatever role the session assumes
		settings["fs.s3a.assumed.role.arn"] = ""
	}
	for key, value := range properties {
		if setting, ok := strings.CutPrefix(key, "hadoop."); ok {
			settings[setting] = value
		}
	}

	if region := properties["s3.region"]; region != "" { // as the catalogs that serve Python spell it
		settings[renamed["client.region"]] = region
	}
	if HasKeys(properties) { // which must not be paired with the token of other keys
		settings[renamed["s3.session-token"]] = ""
	}
	for key, value := range properties {
		if setting := renamed[key]; setting != "" {
			settings[setting] = value
		}
	}
	maps.Copy(settings, azureSettings(properties))
	return settings, nil
}

// HasKeys reports whether some properties have their own keys to S3.
func HasKeys(properties map[string]string) bool { return properties["s3.access-key-id"] != "" }

func check(properties map[string]string) error {
	for _, key := range lacking {
		if properties[key] != "" {
			return sqlerr.NotImplemented("Iceberg's property %s", key)
		}
	}
	switch {
	case strings.EqualFold(properties["s3.sse.type"], "custom"):
		return sqlerr.NotImplemented("files in S3 that are encrypted with a customer's key")
	case strings.EqualFold(properties["s3.remote-signing-enabled"], "true") && !HasKeys(properties):
		return sqlerr.NotImplemented("remote signing of requests to S3").
			WithHint("Have the catalog hand out credentials, or set its options s3.access-key-id and " +
				"s3.secret-access-key.")
	default:
		return nil
	}
}

func azureSettings(properties map[string]string) store.Settings {
	settings := store.Settings{}
	for key, value := range properties {
		if host, ok := strings.CutPrefix(key, "adls.sas-token."); ok {
			account, _, _ := strings.Cut(host, ".")
			settings["fs.azure.sas.fixed.token."+account+azureDomain] = value
		}
	}
	if account := properties["adls.auth.shared-key.account.name"]; account != "" {
		settings["fs.azure.account.key."+account+azureDomain] = properties["adls.auth.shared-key.account.key"]
	}
	return settings
}
