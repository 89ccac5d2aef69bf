package secret

import "regexp"

// The defaults of Spark's spark.redaction.regex and spark.sql.redaction.options.regex.
const (
	DefaultPattern        = `(?i)secret|password|token|access[.]?key`
	DefaultOptionsPattern = `(?i)url`
)

// Redactor hides the values of settings, options and properties. As in Spark, a pattern may match the key or the value.
type Redactor []*regexp.Regexp

// Value returns what may be shown of the value of a key.
func (r Redactor) Value(key, value string) string {
	if IsKey(key) {
		return Redacted
	}
	for _, pattern := range r {
		if pattern != nil && (pattern.MatchString(key) || pattern.MatchString(value)) {
			return Redacted
		}
	}
	return InAddresses(value)
}

// Map returns a copy of properties that may be shown.
func (r Redactor) Map(properties map[string]string) map[string]string {
	shown := make(map[string]string, len(properties))
	for key, value := range properties {
		shown[key] = r.Value(key, value)
	}
	return shown
}
