// Package blockcodec compresses and decompresses blocks whose container does not say how large they will be,
// as those of ORC and Avro. Memory is taken as bytes are produced, never on the word of a header.
package blockcodec

import (
	"bytes"
	"compress/bzip2"
	"errors"
	"io"
	"sync"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/flate"
	snappylib "github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"
	"github.com/ulikunitz/xz"

	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/storage/format/parquet/snappy"
)

// Codec is a way to compress. Several goroutines may use it at once.
type Codec struct {
	// Decompress appends the content of src to dst. That it is longer than limit is an error.
	Decompress func(dst, src []byte, limit int) ([]byte, error)
	// Compress appends src to dst. It is nil for a codec that is only read.
	Compress func(dst, src []byte) ([]byte, error)
}

// The codecs. None has the framing of a file, except for Bzip2, XZ and Zstd, which have no other form.
var (
	Brotli  = Codec{decompressBrotli, compressBrotli}
	Bzip2   = Codec{Decompress: decompressBzip2}
	Deflate = Codec{inflate, deflate}
	LZ4     = Codec{decompressLZ4, compressLZ4}
	LZO     = Codec{Decompress: decompressLZO}
	Snappy  = Codec{decompressSnappy, compressSnappy}
	XZ      = Codec{decompressXZ, compressXZ}
	Zstd    = Codec{decompressZstd, compressZstd}
)

var errTooLong = errors.New("a compressed block is longer than it may be")

// room returns dst with capacity for n more bytes, and those bytes.
func room(dst []byte, n int) (grown, spare []byte) {
	grown = vec.Reserve(dst, n)
	return grown, grown[len(dst) : len(dst)+n]
}

// drain appends all that a decompressor gives.
func drain(dst []byte, from io.Reader, limit int) ([]byte, error) {
	const leastRoom = 4 << 10
	for start := len(dst); len(dst)-start <= limit; {
		dst = vec.Reserve(dst, leastRoom)
		n, err := from.Read(dst[len(dst):cap(dst)])
		dst = dst[:len(dst)+n]
		if errors.Is(err, io.EOF) && len(dst)-start <= limit {
			return dst, nil
		}
		if err != nil {
			return nil, err
		}
	}
	return nil, errTooLong
}

// pour has a compressor take all of src.
func pour(to io.WriteCloser, src []byte) error {
	if _, err := to.Write(src); err != nil {
		return err
	}
	return to.Close()
}

func decompressBrotli(dst, src []byte, limit int) ([]byte, error) {
	return drain(dst, brotli.NewReader(bytes.NewReader(src)), limit)
}

func compressBrotli(dst, src []byte) ([]byte, error) {
	out := bytes.NewBuffer(dst)
	err := pour(brotli.NewWriter(out), src)
	return out.Bytes(), err
}

func decompressBzip2(dst, src []byte, limit int) ([]byte, error) {
	return drain(dst, bzip2.NewReader(bytes.NewReader(src)), limit)
}

var (
	inflaters = sync.Pool{New: func() any { return flate.NewReader(nil) }}
	deflaters = sync.Pool{New: func() any {
		deflater, _ := flate.NewWriter(nil, flate.DefaultCompression) // fails only for a level that there is not
		return deflater
	}}
)

func inflate(dst, src []byte, limit int) ([]byte, error) {
	inflater := inflaters.Get().(io.Reader)
	defer inflaters.Put(inflater)
	if err := inflater.(flate.Resetter).Reset(bytes.NewReader(src), nil); err != nil {
		return nil, err
	}
	return drain(dst, inflater, limit)
}

func deflate(dst, src []byte) ([]byte, error) {
	deflater := deflaters.Get().(*flate.Writer)
	defer deflaters.Put(deflater)
	out := bytes.NewBuffer(dst)
	deflater.Reset(out)
	err := pour(deflater, src)
	return out.Bytes(), err
}

func decompressLZ4(dst, src []byte, limit int) ([]byte, error) {
	const bestRatio = 255
	dst, spare := room(dst, min(limit, bestRatio*len(src)))
	n, err := lz4.UncompressBlock(src, spare)
	return dst[:len(dst)+n], err
}

func compressLZ4(dst, src []byte) ([]byte, error) {
	dst, spare := room(dst, lz4.CompressBlockBound(len(src)))
	n, err := lz4.CompressBlock(src, spare, nil)
	return dst[:len(dst)+n], err
}

func decompressSnappy(dst, src []byte, limit int) ([]byte, error) {
	const bestRatio = 22 // a copy of 64 bytes takes three
	size, err := snappylib.DecodedLen(src)
	if err != nil {
		return nil, err
	}
	if size > min(limit, bestRatio*len(src)) {
		return nil, errTooLong
	}
	dst, spare := room(dst, size)
	return dst[:len(dst)+size], snappy.Decode(spare, src)
}

func compressSnappy(dst, src []byte) ([]byte, error) {
	dst, spare := room(dst, snappy.MaxEncodedLen(len(src)))
	return append(dst, snappy.Encode(spare, src)...), nil
}

func decompressXZ(dst, src []byte, limit int) ([]byte, error) {
	reader, err := xz.NewReader(bytes.NewReader(src))
	if err != nil {
		return nil, err
	}
	return drain(dst, reader, limit)
}

func compressXZ(dst, src []byte) ([]byte, error) {
	const dictionaryBytes = 1 << 20 // which every reader allocates for every block
	out := bytes.NewBuffer(dst)
	writer, err := xz.WriterConfig{DictCap: dictionaryBytes}.NewWriter(out)
	if err != nil {
		return nil, err
	}
	err = pour(writer, src)
	return out.Bytes(), err
}

// These fail only for options that make no sense.
var (
	zstdDecoders = sync.Pool{New: func() any {
		const maxWindow = 128 << 20 // that of the highest level
		decoder, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow),
			zstd.WithDecodeAllCapLimit(true))
		return decoder
	}}
	zstdEncoders = sync.Pool{New: func() any {
		encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithEncoderCRC(false),
			zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithAllLitEntropyCompression(true))
		return encoder
	}}
)

func decompressZstd(dst, src []byte, limit int) ([]byte, error) {
	const (
		believable = 8 << 20
		slack      = 64 // lets the library copy without looking for the end
	)
	decoder := zstdDecoders.Get().(*zstd.Decoder)
	defer zstdDecoders.Put(decoder)
	var header zstd.Header
	if header.Decode(src) == nil && header.HasFCS && header.FrameContentSize <= uint64(min(limit, believable)) {
		grown, spare := room(dst, int(header.FrameContentSize)+slack)
		if content, err := decoder.DecodeAll(src, spare[:0:len(spare)]); err == nil { // or more frames may follow
			return grown[:len(grown)+len(content)], nil
		}
	}
	if err := decoder.Reset(bytes.NewReader(src)); err != nil {
		return nil, err
	}
	return drain(dst, decoder, limit)
}

func compressZstd(dst, src []byte) ([]byte, error) {
	encoder := zstdEncoders.Get().(*zstd.Encoder)
	defer zstdEncoders.Put(encoder)
	return encoder.EncodeAll(src, dst), nil
}
