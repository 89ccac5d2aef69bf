package remote

import (
	"os"
	"strings"

	"matchbook/engine/sqlerr"
	"matchbook/internal/secret"
)

// withEnvironment takes ${env:NAME} from this machine, where the notebook's parameters are. Spark substitutes all else.
func withEnvironment(sql string) string {
	sql = strings.ToValidUTF8(sql, "\uFFFD")
	return secret.EnvironmentReference.ReplaceAllStringFunc(sql, func(reference string) string {
		if value, ok := os.LookupEnv(secret.EnvironmentReference.FindStringSubmatch(reference)[1]); ok {
			return value
		}
		return reference
	})
}

// AsWritten moves an error from the text that Spark was sent to the SQL that the user wrote, and takes the
// environment's values out of it.
func AsWritten(err error, written string) *sqlerr.Error {
	e := *sqlerr.From(err)
	sent := withEnvironment(written)
	if sent == written {
		return &e
	}
	e.Message = secret.AsReferences(e.Message, written)
	e.Hint = secret.AsReferences(e.Hint, written)

	// A magic may have put words before the statement, or EXPLAIN taken some off.
	shift := len(sent) - len(e.Span.Text)
	related := strings.HasSuffix(e.Span.Text, sent) || strings.HasSuffix(sent, e.Span.Text)
	if e.Span.IsZero() || !related || e.Span.Start+shift < 0 {
		e.Span = sqlerr.Span{}
		return &e
	}

	written = strings.ToValidUTF8(written, "\uFFFD")
	start, _ := origin(written, e.Span.Start+shift)
	_, end := origin(written, e.Span.End+shift-1)
	e.Span = sqlerr.Span{Text: written, Start: start, End: max(start, end)}
	return &e
}

// origin returns the bytes of written that became a byte of what was sent: a whole reference, or one byte.
func origin(written string, at int) (start, end int) {
	for _, found := range secret.EnvironmentReference.FindAllStringIndex(written, -1) {
		if at < found[0] {
			break
		}
		length := len(withEnvironment(written[found[0]:found[1]]))
		if at < found[0]+length {
			return found[0], found[1]
		}
		at += found[1] - found[0] - length
	}
	return at, at + 1
}
