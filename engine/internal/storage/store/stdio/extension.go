package stdio

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"compress/gzip"
	"io"
	"regexp"

	"github.com/klauspost/compress/zstd"
)

// signatures are how the files of each format begin.
var signatures = []struct{ start, extension string }{
	{"PAR1", ".parquet"},
	{"Obj\x01", ".avro"},
	{"ARROW1", ".arrow"},
	{"\xff\xff\xff\xff", ".arrows"},
	{"PK\x03\x04", ".xlsx"},
}

// jsonStart is an object, or an array of them. The header of CSV may begin with a bracket too.
var jsonStart = regexp.MustCompile(`^\x{FEFF}?\s*(\[\s*[{\]]|\{\s*["'}])`)

// orcStart has a byte that text has not, since a header may begin with ORCID.
var orcStart = regexp.MustCompile(`(?s)^ORC.*[\x00-\x08]`)

const headBytes = 1024

// packings are the compressions that input may have.
var packings = []struct {
	start, extension string
	unpack           func(io.Reader) (io.Reader, error)
}{
	{"\x1f\x8b", ".gz", func(r io.Reader) (io.Reader, error) { return gzip.NewReader(r) }},
	{"BZh", ".bz2", func(r io.Reader) (io.Reader, error) { return bzip2.NewReader(r), nil }},
	{"\x28\xb5\x2f\xfd", ".zst", func(r io.Reader) (io.Reader, error) {
		return zstd.NewReader(r, zstd.WithDecoderConcurrency(1))
	}},
}

// extensionOf returns the extension that a file with some content would have.
func extensionOf(content io.Reader) string {
	buffered := bufio.NewReader(content)
	for _, packing := range packings {
		if start, _ := buffered.Peek(len(packing.start)); string(start) != packing.start {
			continue
		}
		unpacked, err := packing.unpack(buffered)
		if err != nil { // which the format's reader will report
			return ".csv" + packing.extension
		}
		return plainExtensionOf(unpacked) + packing.extension
	}
	return plainExtensionOf(buffered)
}

func plainExtensionOf(content io.Reader) string {
	head, _ := io.ReadAll(io.LimitReader(content, headBytes)) // the format's reader will report a fault
	for _, signature := range signatures {
		if bytes.HasPrefix(head, []byte(signature.start)) {
			return signature.extension
		}
	}
	if orcStart.Match(head) {
		return ".orc"
	}
	if jsonStart.Match(head) {
		return ".json"
	}
	return ".csv"
}
