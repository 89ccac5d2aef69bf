package avro

import (
	"crypto/rand"
	"encoding/binary"
	"io"
	"maps"
	"slices"
	"strings"

	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/codec"
	"matchbook/engine/internal/run/codec/datum"
	"matchbook/engine/internal/storage/format"
	"matchbook/engine/internal/storage/format/blockcodec"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// compressionOf returns the codec that the options name, as a header does.
func compressionOf(o *codec.Options) string {
	name := strings.ToLower(o.Text("snappy", "compression", "avro.output.codec"))
	if name == "uncompressed" || name == "none" {
		return "null"
	}
	if _, isKnown := codecs[name]; !isKnown {
		o.Fail(format.NoCodec(name, []string{"uncompressed", "snappy", "deflate", "bzip2", "xz", "zstandard"}))
	}
	return name
}

// Extension names the codec too, as Spark does.
func (a Format) Extension() string {
	if a.compression == "null" {
		return ".avro"
	}
	return "." + a.compression + ".avro"
}

type writer struct {
	to     io.Writer
	row    *types.Type
	encode datum.Writer
	codec  blockcodec.Codec
	sync   []byte
}

// NewWriter starts a file that Spark can read.
func (a Format) NewWriter(to io.Writer, columns []types.Field) (format.Writer, error) {
	w := &writer{to: to, row: types.Struct(columns...), codec: codecs[a.compression], sync: make([]byte, syncSize)}
	switch {
	case a.mapping != nil:
		return nil, sqlerr.NotImplemented("writing Avro files for a table that maps its columns")
	case w.codec.Compress == nil:
		return nil, sqlerr.NotImplemented("writing Avro files compressed with %s", a.compression)
	}
	schema, err := a.schemaFor(w.row)
	if err != nil {
		return nil, err
	}

	// With a version of Spark's, a reader takes the calendar from the file and not from its options.
	properties := map[string]string{schemaKey: schema.text, codecKey: a.compression, sparkVersionKey: "4.1.0"}
	options := a.options
	options.Calendar = datum.Corrected
	if a.style.OfHive {
		options.Calendar = datum.Legacy
		properties[sparkLegacyKey] = ""
		properties[sparkZoneKey] = options.Zone.String()
	}
	w.encode, err = options.Writer(w.row, schema.Schema)
	if err != nil {
		return nil, err
	}
	return w, w.writeHeader(properties)
}

func (a Format) schemaFor(row *types.Type) (*givenSchema, error) {
	if a.given != nil {
		return a.given, nil
	}
	text, err := a.style.Describe(row, false)
	if err != nil {
		return nil, err
	}
	schema, err := datum.Parse(text)
	return &givenSchema{schema, text}, err
}

func (w *writer) writeHeader(properties map[string]string) error {
	if _, err := rand.Read(w.sync); err != nil {
		return err
	}
	header := binary.AppendVarint([]byte(Magic), int64(len(properties)))
	for _, key := range slices.Sorted(maps.Keys(properties)) {
		header = datum.AppendText(datum.AppendText(header, key), properties[key])
	}
	header = binary.AppendVarint(header, 0)
	_, err := w.to.Write(append(header, w.sync...))
	return err
}

// BlockRows is what a worker encodes at once, as several of Avro's blocks.
func (*writer) BlockRows() int { return 8 * vec.BatchSize }

func (w *writer) Encode(rows *vec.Batch) (format.Block, error) {
	const blockBytes = 64 << 10
	columns := slice.Map(rows.Cols, func(v *vec.Vector) *vec.Vector { return new(vec.Vector).Flatten(v) })
	all := new(vec.Vector).ViewFields(w.row, columns, rows.Len)
	var blocks, content, packed []byte
	for row := 0; row < rows.Len; {
		first := row
		var err error
		for content = content[:0]; row < rows.Len && len(content) < blockBytes; row++ {
			content, err = w.encode(content, all, row)
			if err != nil {
				return nil, err
			}
		}
		packed, err = w.codec.Compress(packed[:0], content)
		if err != nil {
			return nil, err
		}
		blocks = binary.AppendVarint(blocks, int64(row-first))
		blocks = datum.AppendText(blocks, vec.Borrow(packed))
		blocks = append(blocks, w.sync...)
	}
	return format.BlockOf(blocks, w.to), nil
}

func (w *writer) Write(b *vec.Batch) error { return format.WriteBlock(w, b) }

func (*writer) Close() error { return nil }
