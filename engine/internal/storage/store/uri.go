package store

import (
	"fmt"
	"path"
	"path/filepath"
	"regexp"
)

// unsafeInURI follows Java, which leaves the letters of all alphabets as they are. net/url does not.
var unsafeInURI = regexp.MustCompile(`[\p{Z}\p{Cc}"#%<>?\[\\\]^{|}` + "`]")

// EscapedURI returns the address of a file. Spark begins that of a local one in two ways.
func EscapedURI(file string, localPrefix string) string {
	uri := file
	if IsLocal(file) {
		uri = localPrefix + path.Join("/", filepath.ToSlash(file))
	}
	return unsafeInURI.ReplaceAllStringFunc(uri, func(character string) (escaped string) {
		for _, b := range []byte(character) {
			escaped += fmt.Sprintf("%%%02X", b)
		}
		return escaped
	})
}
