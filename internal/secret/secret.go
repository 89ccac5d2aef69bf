// Package secret says which values must not be shown, and takes them out of text.
package secret

import (
	"slices"
	"strings"
)

// Redacted stands in for a secret, as it does in Spark.
const Redacted = "*********(redacted)"

// secretWords are the words of Spark's spark.redaction.regex, with those of Kafka's and the cloud stores' options.
var secretWords = []string{
	"secret", "password", "token", "accesskey", "access.key", "access_key", "access-key", "credential", "jaas",
	"account.key", "account-key", "private.key", "encryption.key", "azure.sas", "connection-string",
}

// IsKey reports whether the name of a setting, an option or a property says that its value is a secret.
func IsKey(key string) bool {
	key = strings.ToLower(key)
	return slices.ContainsFunc(secretWords, func(word string) bool { return strings.Contains(key, word) })
}
