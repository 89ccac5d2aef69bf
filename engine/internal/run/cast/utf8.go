package cast

import (
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
)

// ValidUTF8 puts U+FFFD for each malformed sequence, as Java does, where strings.ToValidUTF8 has one for a whole run.
func ValidUTF8(s string) string {
	if !utf8.ValidString(s) {
		s, _ = unicode.UTF8.NewDecoder().String(s) // it never fails
	}
	return s
}
