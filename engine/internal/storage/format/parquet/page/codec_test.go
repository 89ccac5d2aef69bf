package page

import (
	"encoding/binary"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/parquet/compress"
)

func TestPagesThatTheLibraryCannotDecompress(t *testing.T) {
	text := strings.Repeat("a page ", 20)
	raw, _ := compress.GetCodec(compress.Codecs.Lz4Raw)
	block := raw.Encode(make([]byte, raw.CompressBound(int64(len(text)))), []byte(text))
	sizes := binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(nil, uint32(len(text))), uint32(len(block)))
	for name, c := range map[string]struct {
		compression compress.Compression
		page        []byte
		want        string
	}{
		"no bytes":      {compress.Codecs.Snappy, nil, ""},
		"Hadoop blocks": {compress.Codecs.Lz4, slices.Concat(sizes, block, sizes, block), text + text},
		"a bare block":  {compress.Codecs.Lz4, block, text},
	} {
		got := make([]byte, len(c.want))
		if err := decompress(c.compression, got, c.page); err != nil || string(got) != c.want {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}
