package parquet

import (
	"encoding/json"
	"io"

	"github.com/apache/arrow-go/v18/parquet/compress"

	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/storage/format"
	"matchbook/engine/internal/storage/format/parquet/encode"
	"matchbook/engine/types"
)

// rowGroupRows keeps row groups, which are the morsels of a scan, small enough to share out among workers.
const rowGroupRows = 64 * vec.BatchSize

// codecs is by the option compression. The format has given up its first framing of LZ4 for the raw one.
var codecs = map[string]struct {
	compress.Compression
	extension string
}{
	"SNAPPY":       {compress.Codecs.Snappy, ".snappy"},
	"ZSTD":         {compress.Codecs.Zstd, ".zstd"},
	"GZIP":         {compress.Codecs.Gzip, ".gz"},
	"BROTLI":       {compress.Codecs.Brotli, ".br"},
	"LZ4":          {compress.Codecs.Lz4Raw, ".lz4raw"},
	"LZ4_RAW":      {compress.Codecs.Lz4Raw, ".lz4raw"},
	"NONE":         {compress.Codecs.Uncompressed, ""},
	"UNCOMPRESSED": {compress.Codecs.Uncompressed, ""},
}

// writer makes a row group of each block.
type writer struct{ *encode.File }

// NewWriter starts a file that Spark can read.
func (p Format) NewWriter(to io.Writer, columns []types.Field) (format.Writer, error) {
	columns, mapping := p.storedAs(columns)
	described, err := json.Marshal(sparkSchema(types.Struct(columns...)))
	if err != nil {
		return nil, err
	}
	codec := codecs[p.compression].Compression
	stored := encode.Schema{Columns: columns, IDs: mapping}
	file, err := encode.NewFile(to, stored, codec, sparkSchemaKey, string(described))
	return writer{file}, err
}

func (writer) BlockRows() int { return rowGroupRows }

func (w writer) Encode(rows *vec.Batch) (format.Block, error) {
	group, err := w.File.Encode(rows)
	return func() error { return w.Append(group) }, err
}

func (w writer) Write(b *vec.Batch) error { return format.WriteBlock(w, b) }
