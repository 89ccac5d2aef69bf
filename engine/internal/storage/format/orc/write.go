package orc

import (
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/codec"
	"matchbook/engine/internal/storage/format"
	"matchbook/engine/internal/storage/format/blockcodec"
	"matchbook/engine/internal/storage/format/orc/encode"
	"matchbook/engine/internal/storage/format/orc/meta"
	"matchbook/engine/internal/storage/format/orc/stream"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

const (
	defaultBlockSize = 256 << 10
	defaultStride    = 10_000
	// defaultStripeRows keeps stripes, which are the morsels of a scan, small enough to share out among workers.
	defaultStripeRows = 64 * vec.BatchSize
)

var codecs = map[meta.Compression]*blockcodec.Codec{
	meta.None: nil, meta.Zlib: &blockcodec.Deflate, meta.Snappy: &blockcodec.Snappy, meta.LZO: &blockcodec.LZO,
	meta.LZ4: &blockcodec.LZ4, meta.Zstd: &blockcodec.Zstd, meta.Brotli: &blockcodec.Brotli,
}

// compressions is by the option of that name.
var compressions = map[string]meta.Compression{
	"none": meta.None, "uncompressed": meta.None, "zlib": meta.Zlib, "snappy": meta.Snappy, "lzo": meta.LZO,
	"lz4": meta.LZ4, "zstd": meta.Zstd, "brotli": meta.Brotli,
}

// writing is what the options say of new files.
type writing struct {
	compression                   string
	blockSize, stride, stripeRows int
	lacking                       string // an option, if any, that new files would not be as it says
}

// onlyForWriting begin the options of ORC's that Matchbook lacks, and that do not hinder it from reading.
var onlyForWriting = []string{
	"orc.block.", "orc.bloom.", "orc.column.encoding.", "orc.compression.", "orc.dictionary.", "orc.encoding.",
	"orc.encrypt", "orc.key.", "orc.mask", "orc.stripe.", "orc.write.",
}

// writingOf reads the last of the options.
func writingOf(o *codec.Options) writing {
	count := func(key string, fallback, least, greatest int) int {
		written := o.Text(strconv.Itoa(fallback), key)
		n, err := strconv.Atoi(written)
		if err != nil || n < least || n > greatest {
			o.Refuse(key, written, "a whole number from "+strconv.Itoa(least)+" to "+strconv.Itoa(greatest))
		}
		return n
	}
	const most = 1<<31 - 1
	w := writing{
		compression: strings.ToLower(o.Text("zstd", "compression", "orc.compress")),
		blockSize:   count("orc.compress.size", defaultBlockSize, 1, stream.MaxBlockSize),
		stride:      count("orc.row.index.stride", defaultStride, 0, most),
		stripeRows:  count("orc.stripe.row.count", defaultStripeRows, 1, most),
	}
	if !o.Flag(true, "orc.create.index") {
		w.stride = 0
	}
	if _, isKnown := compressions[w.compression]; !isKnown {
		o.Fail(format.NoCodec(w.compression, slices.Collect(maps.Keys(compressions))))
	}
	for _, key := range o.Unread() {
		isAmong := func(prefix string) bool { return strings.HasPrefix(key, prefix) }
		if slices.ContainsFunc(onlyForWriting, isAmong) {
			o.Lookup(key)
			w.lacking = key
		} else if isAmong("orc.") {
			o.Fail(sqlerr.NotImplemented("the option %s", key))
		}
	}
	return w
}

// Extension names the codec too, as Spark does.
func (o Format) Extension() string {
	if compressions[o.writing.compression] == meta.None {
		return ".orc"
	}
	return "." + o.writing.compression + ".orc"
}

// writer makes a stripe of each block.
type writer struct {
	*encode.File
	stripeRows int
}

// NewWriter starts a file that Spark can read.
func (o Format) NewWriter(to io.Writer, columns []types.Field) (format.Writer, error) {
	if o.mapping != nil {
		return nil, sqlerr.NotImplemented("writing ORC files for a table that maps its columns")
	}
	if o.writing.lacking != "" {
		return nil, sqlerr.NotImplemented("writing with the option %s", o.writing.lacking)
	}
	kind := compressions[o.writing.compression]
	if kind != meta.None && codecs[kind].Compress == nil {
		return nil, sqlerr.NotImplemented("writing ORC files compressed with %s", o.writing.compression)
	}
	file, err := encode.NewFile(to, columns, encode.Settings{
		Kind:        kind,
		Compression: stream.Compression{Codec: codecs[kind], BlockSize: o.writing.blockSize},
		Stride:      o.writing.stride,
		Zone:        o.zone,
	})
	return writer{file, o.writing.stripeRows}, err
}

func (w writer) BlockRows() int { return w.stripeRows }

func (w writer) Encode(rows *vec.Batch) (format.Block, error) {
	stripe, err := w.File.Encode(rows)
	return func() error { return w.Append(stripe) }, err
}

func (w writer) Write(b *vec.Batch) error { return format.WriteBlock(w, b) }
