package stdio

import (
	"bytes"
	"compress/gzip"
	"io"
	"regexp"
)

// signatures are how the files of each format begin.
var signatures = []struct{ start, extension string }{
	{"PAR1", ".parquet"},
	{"ARROW1", ".arrow"},
	{"\xff\xff\xff\xff", ".arrows"},
	{"PK\x03\x04", ".xlsx"},
}

// jsonStart is an object, or an array of them. The header of CSV may begin with a bracket too.
var jsonStart = regexp.MustCompile(`^\x{FEFF}?\s*(\[\s*[{\]]|\{\s*["'}])`)

const headBytes = 1024

// extensionOf returns the extension that a file with some content would have.
func extensionOf(content *io.SectionReader) string {
	if unpacked, err := gzip.NewReader(content); err == nil {
		return plainExtensionOf(unpacked) + ".gz"
	}
	return plainExtensionOf(io.NewSectionReader(content, 0, content.Size()))
}

func plainExtensionOf(content io.Reader) string {
	head, _ := io.ReadAll(io.LimitReader(content, headBytes)) // the format's reader will report a fault
	for _, signature := range signatures {
		if bytes.HasPrefix(head, []byte(signature.start)) {
			return signature.extension
		}
	}
	if jsonStart.Match(head) {
		return ".json"
	}
	return ".csv"
}
