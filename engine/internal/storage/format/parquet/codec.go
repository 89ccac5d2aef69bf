package parquet

import (
	"encoding/binary"

	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/pierrec/lz4/v4"

	"matchbook/engine/internal/storage/format/parquet/snappy"
)

// The library finds codecs only in its own registry.
func init() {
	stock, _ := compress.GetCodec(compress.Codecs.Snappy) // both are built in
	raw, _ := compress.GetCodec(compress.Codecs.Lz4Raw)
	compress.RegisterCodec(compress.Codecs.Snappy, snappyCodec{stock})
	compress.RegisterCodec(compress.Codecs.Lz4, hadoopLZ4{raw})
}

// snappyCodec is the library's codec with our decoder.
type snappyCodec struct{ compress.Codec }

func (snappyCodec) DecodeWithError(dst, src []byte) ([]byte, error) {
	if len(src) == 0 { // as some writers store the values of a page of NULLs
		return dst[:0], nil
	}
	return snappy.Decode(dst, src)
}

// hadoopLZ4 reads blocks that each follow their two sizes, or one bare block, which other writers gave the same name.
type hadoopLZ4 struct{ compress.Codec }

func (c hadoopLZ4) DecodeWithError(dst, src []byte) ([]byte, error) {
	const headerSize = 8
	written := 0
	for rest := src; len(rest) > headerSize; {
		size := int(binary.BigEndian.Uint32(rest))
		end := headerSize + int(binary.BigEndian.Uint32(rest[4:]))
		if end > len(rest) {
			break
		}
		if n, err := lz4.UncompressBlock(rest[headerSize:end], dst[written:]); err != nil || n != size {
			break
		}

		written += size
		rest = rest[end:]
		if len(rest) == 0 {
			return dst[:written], nil
		}
	}
	return compress.Decode(c.Codec, dst, src)
}
