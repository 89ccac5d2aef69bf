package page

import (
	"encoding/binary"

	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/pierrec/lz4/v4"

	"matchbook/engine/internal/storage/format/parquet/snappy"
)

// decompress fills dst, which has the size that the page's header gives.
func decompress(compression compress.Compression, dst, src []byte) error {
	if len(dst) == 0 { // some writers store the values of a page of NULLs as no bytes at all
		return nil
	}
	decoded, err := decode(compression, dst, src)
	if err != nil {
		return err
	}
	if len(decoded) != len(dst) {
		return ErrCorrupt
	}
	if &decoded[0] != &dst[0] {
		copy(dst, decoded)
	}
	return nil
}

func decode(compression compress.Compression, dst, src []byte) ([]byte, error) {
	switch compression {
	case compress.Codecs.Snappy:
		return dst, snappy.Decode(dst, src)
	case compress.Codecs.Lz4:
		if decoded, ok := decodeHadoopLZ4(dst, src); ok {
			return decoded, nil
		}
		compression = compress.Codecs.Lz4Raw // other writers gave one bare block the same name
	}
	codec, err := compress.GetCodec(compression)
	if err != nil {
		return nil, err
	}
	return compress.Decode(codec, dst, src)
}

// decodeHadoopLZ4 reads blocks that each follow their two sizes.
func decodeHadoopLZ4(dst, src []byte) (decoded []byte, ok bool) {
	const headerSize = 8
	written := 0
	for len(src) > headerSize {
		size := int(binary.BigEndian.Uint32(src))
		end := headerSize + int(binary.BigEndian.Uint32(src[4:]))
		if end > len(src) {
			return nil, false
		}
		n, err := lz4.UncompressBlock(src[headerSize:end], dst[written:])
		if err != nil || n != size {
			return nil, false
		}
		written += size
		src = src[end:]
	}
	return dst[:written], len(src) == 0
}
