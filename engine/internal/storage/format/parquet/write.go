package parquet

import (
	"bytes"
	"encoding/json"
	"io"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	format "github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"

	"matchbook/engine/internal/data/arrowvec"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/storage/files"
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
	output *output
	hasNaN bool
}

// output hides the Close of a file from the library, which would call it.
type output struct{ io.Writer }

// NewWriter starts a file that Spark can read.
func (p Format) NewWriter(w io.Writer, columns []types.Field) (files.Writer, error) {
	schema := arrowvec.Schema(storageType(types.Struct(columns...)).Fields)
	properties := format.NewWriterProperties(
		format.WithCompression(codecs[p.compression].Compression),
		format.WithMaxRowGroupLength(rowGroupRows),
		format.WithStoreDecimalAsInteger(true),
		format.WithCreatedBy("matchbook"),
	)
	to := &output{w}
	file, err := pqarrow.NewFileWriter(schema, to, properties, pqarrow.DefaultWriterProps())
	if err != nil {
		return nil, err
	}
	described, err := json.Marshal(sparkSchema(types.Struct(columns...)))
	if err != nil {
		return nil, err
	}
	return &writer{schema: schema, file: file, output: to}, file.AppendKeyValueMetadata(sparkSchemaKey, string(described))
}

func (w *writer) Write(b *vec.Batch) error {
	w.hasNaN = w.hasNaN || slices.ContainsFunc(b.Cols, holdsNaN)
	return w.file.WriteBuffered(arrowvec.Export(w.schema, b))
}

func (w *writer) Close() error {
	if !w.hasNaN {
		return w.file.Close()
	}
	to, tail := w.output.Writer, new(bytes.Buffer)
	w.output.Writer = tail
	if err := w.file.Close(); err != nil {
		return err
	}
	amended, err := withoutFloatRanges(tail.Bytes())
	if err != nil {
		return err
	}
	_, err = to.Write(amended)
	return err
}
