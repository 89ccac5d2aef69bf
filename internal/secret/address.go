package secret

import (
	"regexp"
	"strings"
)

// inAddress has patterns whose three groups are a secret and what stands around it.
var inAddress = []*regexp.Regexp{
	// The password in https://user:password@host. An AWS secret key has 40 characters, and may have slashes.
	regexp.MustCompile("(://[^/\\s:@'\"`]*:)([^/\\s@'\"`]+|[\\w/+]{40})(@)"),
	// A query that has a signature, a token or a key.
	regexp.MustCompile("(?i)(://[^\\s?'\"`]+\\?)((?:[^\\s'\"`]*&)?" +
		"(?:sig|key|auth|[\\w-]*(?:signature|token|credential|secret|password|api.?key|access.?key)[\\w-]*)" +
		"=[^\\s'\"`\\],)]*)()"),
}

// InAddresses returns text with Redacted for the password and the signed query of each address in it.
func InAddresses(text string) string {
	return inAddresses(text, func(string) string { return Redacted })
}

func inAddresses(text string, replace func(string) string) string {
	if !strings.Contains(text, "://") {
		return text
	}
	for _, pattern := range inAddress {
		text = pattern.ReplaceAllStringFunc(text, func(found string) string {
			parts := pattern.FindStringSubmatch(found)
			return parts[1] + replace(parts[2]) + parts[3]
		})
	}
	return text
}
