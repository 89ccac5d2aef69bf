package parquet

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"io"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	pq "github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/metadata"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"

	"matchbook/engine/internal/data/arrowvec"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/storage/format"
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

// writer has the library write each row group as a file of its own, so that several can be encoded at once.
// It joins their pages, and their footers.
type writer struct {
	schema      *arrow.Schema
	sparkSchema string
	properties  *pq.WriterProperties

	to      io.Writer
	written int64
	footer  *metadata.FileMetaData // nil until the first block
}

// NewWriter starts a file that Spark can read.
func (p Format) NewWriter(to io.Writer, columns []types.Field) (format.Writer, error) {
	row := types.Struct(columns...)
	described, err := json.Marshal(sparkSchema(row))
	if err != nil {
		return nil, err
	}
	w := &writer{
		schema:      arrowvec.Schema(storageType(row).Fields),
		sparkSchema: string(described),
		properties: pq.NewWriterProperties(
			pq.WithCompression(codecs[p.compression].Compression),
			pq.WithMaxRowGroupLength(rowGroupRows),
			pq.WithStoreDecimalAsInteger(true),
			pq.WithCreatedBy("matchbook"),
		),
		to: to,
	}
	return w, w.put([]byte(magic))
}

func (*writer) BlockRows() int { return rowGroupRows }

// Encode returns a whole file.
func (w *writer) Encode(rows *vec.Batch) ([]byte, error) {
	var encoded bytes.Buffer
	file, err := pqarrow.NewFileWriter(w.schema, &encoded, w.properties, pqarrow.DefaultWriterProps())
	if err != nil {
		return nil, err
	}
	if err := file.AppendKeyValueMetadata(sparkSchemaKey, w.sparkSchema); err != nil {
		return nil, err
	}
	var run vec.Batch
	for from := 0; from < rows.Len; from += vec.BatchSize { // which stays in the CPU's cache
		run.Slice(rows, from, min(from+vec.BatchSize, rows.Len))
		if err := file.WriteBuffered(arrowvec.Export(w.schema, &run)); err != nil {
			return nil, err
		}
	}
	if err := file.Close(); err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(rows.Cols, holdsNaN) {
		return encoded.Bytes(), nil
	}
	pages, footer, err := splitFile(encoded.Bytes())
	if err != nil {
		return nil, err
	}
	dropFloatRanges(footer)
	ending, err := endingOf(footer)
	return slices.Concat([]byte(magic), pages, ending), err
}

func (w *writer) Append(file []byte) error {
	pages, footer, err := splitFile(file)
	if err != nil {
		return err
	}
	dropHalfRanges(footer)
	shiftOffsets(footer, w.written-int64(len(magic)))
	if w.footer == nil {
		w.footer = footer
	} else if err := w.footer.AppendRowGroups(footer); err != nil {
		return err
	}
	return w.put(pages)
}

// Write makes a row group of each batch.
func (w *writer) Write(b *vec.Batch) error {
	file, err := w.Encode(b)
	if err != nil {
		return err
	}
	return w.Append(file)
}

func (w *writer) Close() error {
	if w.footer == nil {
		if err := w.Write(new(vec.Batch)); err != nil {
			return err
		}
	}
	ending, err := endingOf(w.footer)
	if err != nil {
		return err
	}
	return w.put(ending)
}

func (w *writer) put(content []byte) error {
	w.written += int64(len(content))
	_, err := w.to.Write(content)
	return err
}

// splitFile returns what lies between a file's first four bytes and its footer, and the footer.
func splitFile(file []byte) (pages []byte, footer *metadata.FileMetaData, err error) {
	end := len(file) - 4 - len(magic)
	start := end - int(binary.LittleEndian.Uint32(file[end:]))
	footer, err = metadata.NewFileMetaData(file[start:end], nil)
	return file[len(magic):start], footer, err
}

// endingOf returns the last bytes of a file: its footer, the footer's length and the magic.
func endingOf(footer *metadata.FileMetaData) ([]byte, error) {
	var encoded bytes.Buffer
	if _, err := footer.WriteTo(&encoded, nil); err != nil {
		return nil, err
	}
	length := binary.LittleEndian.AppendUint32(nil, uint32(encoded.Len()))
	return slices.Concat(encoded.Bytes(), length, []byte(magic)), nil
}

// dropHalfRanges mends the statistics in which the library has left out one bound for its length.
// Readers, the library's own among them, take that bound for an empty string, and so skip rows that they want.
func dropHalfRanges(footer *metadata.FileMetaData) {
	for _, group := range footer.RowGroups {
		for _, chunk := range group.Columns {
			stats := chunk.MetaData.Statistics
			if stats != nil && stats.IsSetMinValue() != stats.IsSetMaxValue() {
				stats.Min, stats.Max, stats.MinValue, stats.MaxValue = nil, nil, nil, nil
			}
		}
	}
}

// shiftOffsets has a footer point to pages that lie further on in another file.
func shiftOffsets(footer *metadata.FileMetaData, by int64) {
	shift := func(offset *int64) {
		if offset != nil && *offset > 0 { // zero stands for none
			*offset += by
		}
	}
	for _, group := range footer.RowGroups {
		group.Ordinal = nil // only encrypted files need it
		shift(group.FileOffset)
		for _, chunk := range group.Columns {
			shift(&chunk.FileOffset)
			shift(&chunk.MetaData.DataPageOffset)
			shift(chunk.MetaData.DictionaryPageOffset)
		}
	}
}
