package parquet

import (
	"cmp"
	"encoding/json"
	"io"

	"github.com/apache/arrow-go/v18/arrow"
	format "github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"

	"matchbook/engine/internal/data/arrowvec"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/source/files"
	"matchbook/engine/types"
)

// rowGroupRows keeps row groups, which are the morsels of a scan, small enough to share out among workers.
const rowGroupRows = 64 * vec.BatchSize

// codecs is by the option compression. The format has given up its first framing of LZ4 for the raw one.
var codecs = map[string]struct {
	compress.Compression
	extension string
}{
	"SNAPPY": {compress.Codecs.Snappy, ".snappy"}, "ZSTD": {compress.Codecs.Zstd, ".zstd"},
	"GZIP": {compress.Codecs.Gzip, ".gz"}, "BROTLI": {compress.Codecs.Brotli, ".br"},
	"LZ4": {compress.Codecs.Lz4Raw, ".lz4raw"}, "LZ4_RAW": {compress.Codecs.Lz4Raw, ".lz4raw"},
	"NONE": {compress.Codecs.Uncompressed, ""}, "UNCOMPRESSED": {compress.Codecs.Uncompressed, ""},
}

type writer struct {
	schema *arrow.Schema
	file   *pqarrow.FileWriter
}

// NewWriter starts a file that Spark can read.
func (p Format) NewWriter(w io.Writer, columns []types.Field) (files.Writer, error) {
	schema := arrowvec.Schema(storageType(types.Struct(columns...)).Fields)
	properties := format.NewWriterProperties(
		format.WithCompression(codecs[p.compression].Compression),
		format.WithMaxRowGroupLength(rowGroupRows),
		format.WithStoreDecimalAsInteger(true),
		format.WithCreatedBy("matchbook"),
	)
	keptOpen := struct{ io.Writer }{w} // the library closes whatever has a Close
	file, err := pqarrow.NewFileWriter(schema, keptOpen, properties, pqarrow.DefaultWriterProps())
	if err != nil {
		return nil, err
	}
	described, err := json.Marshal(sparkSchema(types.Struct(columns...)))
	return &writer{schema: schema, file: file}, cmp.Or(err, file.AppendKeyValueMetadata(sparkSchemaKey, string(described)))
}

func (w *writer) Write(b *vec.Batch) error { return w.file.WriteBuffered(arrowvec.Export(w.schema, b)) }

func (w *writer) Close() error { return w.file.Close() }
