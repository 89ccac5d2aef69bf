package format

import (
	"compress/bzip2"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"

	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// Compression is a way of packing a whole file, which the end of its name tells.
type Compression struct {
	Name       string
	extensions []string
	reader     func(io.Reader) (io.ReadCloser, error)
	writer     func(io.Writer) (io.WriteCloser, error)
}

// Compressions includes those that Matchbook lacks, so that such a file is refused and not read as text.
var Compressions = []*Compression{
	{
		Name:       "gzip",
		extensions: []string{".gz", ".gzip"},
		reader:     func(r io.Reader) (io.ReadCloser, error) { return gzip.NewReader(r) },
		writer:     func(w io.Writer) (io.WriteCloser, error) { return gzip.NewWriter(w), nil },
	},
	{
		Name:       "zstd",
		extensions: []string{".zst", ".zstd"},
		reader: func(r io.Reader) (io.ReadCloser, error) {
			decoder, err := zstd.NewReader(r)
			if err != nil {
				return nil, err
			}
			return decoder.IOReadCloser(), nil
		},
		writer: func(w io.Writer) (io.WriteCloser, error) { return zstd.NewWriter(w, zstd.WithEncoderConcurrency(1)) },
	},
	{
		Name:       "bzip2",
		extensions: []string{".bz2"},
		reader:     func(r io.Reader) (io.ReadCloser, error) { return io.NopCloser(bzip2.NewReader(r)), nil },
	},
	{
		Name:       "deflate",
		extensions: []string{".deflate"},
		reader:     zlib.NewReader,
		writer:     func(w io.Writer) (io.WriteCloser, error) { return zlib.NewWriter(w), nil },
	},
	{Name: "lzo", extensions: []string{".lzo", ".lzo_deflate"}},
	{Name: "lz4", extensions: []string{".lz4"}},
	{Name: "snappy", extensions: []string{".snappy"}},
	{Name: "xz", extensions: []string{".xz"}},
	{Name: "zip", extensions: []string{".zip"}},
}

// NoCodec is the error for the option compression of a format that has others.
func NoCodec(name string, others []string) error {
	return sqlerr.New("CODEC_NOT_AVAILABLE.WITH_AVAILABLE_CODECS_SUGGESTION",
		"The compression must be one of %s, not '%s'.", strings.Join(slices.Sorted(slices.Values(others)), ", "), name)
}

// Extensions returns what a path's name says of its content, in lower case: .csv and gzip for ORDERS.CSV.GZ.
func Extensions(path string) (format string, compression *Compression) {
	path = strings.ToLower(path)
	last := filepath.Ext(path)
	for _, c := range Compressions {
		if slices.Contains(c.extensions, last) {
			return filepath.Ext(strings.TrimSuffix(path, last)), c
		}
	}
	return last, nil
}

// Unpack returns the content of a packed file.
func (c *Compression) Unpack(packed io.Reader) (io.ReadCloser, error) {
	if c.reader == nil {
		return nil, sqlerr.NotImplemented("reading files compressed with %s", c.Name)
	}
	return c.reader(packed)
}

// Pack returns a format that packs the files that it writes.
func (c *Compression) Pack(format Format) Format { return packedFormat{format, c} }

type packedFormat struct {
	Format
	*Compression
}

func (p packedFormat) Extension() string { return p.Format.Extension() + p.extensions[0] }

func (p packedFormat) NewWriter(w io.Writer, schema []types.Field) (Writer, error) {
	if p.writer == nil {
		return nil, sqlerr.NotImplemented("writing files compressed with %s", p.Name)
	}
	packer, err := p.writer(w)
	if err != nil {
		return nil, err
	}
	inner, err := p.Format.NewWriter(packer, schema)
	if blocks, ok := inner.(BlockWriter); ok {
		return packedBlockWriter{blocks, packer}, err
	}
	return packedWriter{inner, packer}, err
}

type packedWriter struct {
	Writer
	packer io.Closer
}

func (w packedWriter) Close() error {
	if err := w.Writer.Close(); err != nil {
		return err
	}
	return w.packer.Close()
}

type packedBlockWriter struct {
	BlockWriter
	packer io.Closer
}

func (w packedBlockWriter) Close() error { return packedWriter{w.BlockWriter, w.packer}.Close() }
