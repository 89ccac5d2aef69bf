package page

import (
	"bufio"
	"io"

	"github.com/apache/arrow-go/v18/parquet/compress"

	"matchbook/engine/internal/storage/format/parquet/snappy"
)

// Some writers put a thousand values in a page however long they are. Such a page can be larger than memory.

// CanSpool reports whether the chunk's codec can decompress a page a little at a time.
func (r *Reader) CanSpool() bool {
	return r.chunk.Compression != compress.Codecs.Lz4 && r.chunk.Compression != compress.Codecs.Lz4Raw
}

// Spool is Body into an empty file.
func (r *Reader) Spool(to snappy.File) error {
	h := &r.header
	size := int64(h.storedSize)
	stored := bufio.NewReaderSize(io.NewSectionReader(r.chunk.File, r.next-size, size), 1<<20)
	levels := int64(h.repetitionBytes + h.definitionBytes)
	if _, err := io.CopyN(to, stored, levels); err != nil {
		return err
	}

	compression := r.chunk.Compression
	if h.isUncompressed {
		compression = compress.Codecs.Uncompressed
	}
	if compression == compress.Codecs.Snappy {
		return snappy.DecodeTo(offsetFile{to, levels}, stored)
	}
	codec, err := compress.GetCodec(compression)
	if err != nil {
		return err
	}
	body := codec.(compress.StreamingCodec).NewReader(stored)
	defer body.Close()
	_, err = io.CopyN(to, body, int64(h.Size)-levels)
	return err
}

// offsetFile is what is written to a file from some offset on.
type offsetFile struct {
	snappy.File
	start int64
}

func (f offsetFile) ReadAt(p []byte, offset int64) (int, error) {
	return f.File.ReadAt(p, f.start+offset)
}

// SpooledData is Data for a page in a file. It has no Values, and they start at the offset returned.
func (r *Reader) SpooledData(body io.ReaderAt, maxRepetition, maxDefinition byte) (Data, int64, error) {
	const mostPerValue, slack = 4, 1 << 10 // at worst each of its two levels is a run of its own
	r.body = buffers.resize(r.body, min(r.header.Size, mostPerValue*r.header.Values+slack))
	if _, err := body.ReadAt(r.body, 0); err != nil {
		return Data{}, 0, err
	}
	data, err := r.header.divide(r.body, maxRepetition, maxDefinition)
	start := len(r.body) - len(data.Values)
	data.Values = nil
	return data, int64(start), err
}
