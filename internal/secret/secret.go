// Package secret says which values must not be shown, and takes them out of text.
package secret

import (
	"slices"
	"strings"
)

// Redacted stands in for a secret, as it does in Spark.
const Redacted = "*********(redacted)"

// secretWords are the words of Spark's spark.redaction.regex, with those of Kafka, the cloud stores and REST catalogs.
var secretWords = []string{
	"secret", "password", "token", "accesskey", "access.key", "access_key", "access-key", "credential", "jaas",
	"account.key", "account-key", "private.key", "encryption.key", "azure.sas", "connection-string",
	"sse.key", "cryption-key",
}

// IsKey reports whether the name of a setting, an option or a property says that its value is a secret.
func IsKey(key string) bool {
	key = strings.ToLower(key)
	if strings.HasPrefix(key, "spark.sql.catalog.") && strings.Contains(key, ".header.") { // such as Authorization
		return true
	}
	return slices.ContainsFunc(secretWords, func(word string) bool { return strings.Contains(key, word) })
}
