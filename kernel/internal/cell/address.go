package cell

import (
	"regexp"
	"strings"
)

// connectMagic takes an address, in which semicolons come between the parameters.
const connectMagic = "connect"

const (
	parameterPattern = `\s*;\s*[\w.-]+=[^\s;]*`
	addressPattern   = `(?i:sc://)[^\s;]*(?:` + parameterPattern + `)*`
)

var (
	// connectArgument is an address or local. Nothing else can belong to the magic, so it needs no semicolon.
	connectArgument = regexp.MustCompile(
		`^(?:` + addressPattern + `|'sc://[^'\n]*'|"sc://[^"\n]*"|(?i:local)\b(?:\[[^\]\n]*\])?)`)

	// addressLines is from an address to the end of its line, and the parameters that go on below.
	addressLines = regexp.MustCompile(`(?i)(?:sc://|%connect\b).*(?:\n[\s;]*[\w.-]+=.*)*`)
	// secret is a token, or a header that is likely to hold one, even where the address around it is mistyped.
	secret = regexp.MustCompile(`(?i)((?:[;?&/]\s*[\w.-]*(?:auth|token|secret|password|key|cookie)[\w.-]*|\btoken)` +
		`[ \t]*=[ \t]*)((?:bearer |basic )?[^\s;]+)`)
)

// Conceal returns code with asterisks over the credentials in Spark's addresses. Every byte keeps its place.
func Conceal(code string) string {
	return addressLines.ReplaceAllStringFunc(code, func(line string) string {
		return secret.ReplaceAllStringFunc(line, func(parameter string) string {
			parts := secret.FindStringSubmatch(parameter)
			return parts[1] + strings.Repeat("*", len(parts[2]))
		})
	})
}
