package encode

import (
	"encoding/binary"
	"math"
	"math/bits"

	pq "github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/metadata"

	"matchbook/engine/internal/data/vec"
	"matchbook/engine/sqlerr"
)

// chunk is what the footer records of one leaf in a row group.
type chunk struct {
	start, dataStart, end int // within the row group's pages. What precedes the data is the dictionary
	uncompressedSize      int
	entries, dataPages    int
	encoding              pq.Encoding
	statistics            metadata.EncodedStatistics
}

// chunk adds the pages of a leaf to the row group.
func (e *encoder) chunk(in entries, v values) error {
	c := chunk{start: len(e.group.pages), entries: in.count, encoding: pq.Encodings.Plain}
	distinct, stored := v, pageValues(v)
	if v, ok := v.(codable); ok {
		if entries, positions := e.coded(v); entries != nil {
			if err := e.dictionaryPage(&c, entries); err != nil {
				return err
			}
			c.encoding = pq.Encodings.RLEDict
			distinct = entries
			stored = codes{positions, max(1, bits.Len(uint(entries.len()-1)))}
		}
	}

	c.dataStart = len(e.group.pages)
	if err := e.dataPages(&c, in, stored); err != nil {
		return err
	}
	c.end = len(e.group.pages)

	if distinct.len() > 0 {
		c.statistics = distinct.bounds()
	}
	c.statistics.SetNullCount(int64(in.count - v.len()))
	e.group.chunks = append(e.group.chunks, c)
	return nil
}

func (e *encoder) dictionaryPage(c *chunk, entries values) error {
	e.body = entries.appendTo(e.body[:0], 0, entries.len())
	return e.page(c, entries, header{isDictionary: true, count: entries.len(), encoding: pq.Encodings.Plain})
}

func (e *encoder) dataPages(c *chunk, in entries, v pageValues) error {
	for entry, value := 0, 0; entry < in.count; {
		endEntry, endValue := in.count, v.len()
		if fitting := v.fitting(value); value+fitting < v.len() {
			endEntry, endValue = in.endOfPage(entry, value, fitting)
		}

		e.body = e.appendLevels(e.body[:0], in, entry, endEntry)
		e.body = v.appendTo(e.body, value, endValue)
		if err := e.page(c, v, header{count: endEntry - entry, encoding: c.encoding}); err != nil {
			return err
		}
		c.dataPages++
		entry, value = endEntry, endValue
	}
	return nil
}

// appendLevels appends the two kinds of level of the entries [from, to), each after its length.
func (e *encoder) appendLevels(dst []byte, in entries, from, to int) []byte {
	if in.repetition != nil {
		start := len(dst)
		dst = append(dst, make([]byte, lengthBytes)...)
		dst = appendRuns(dst, in.repetition[from:to], bits.Len16(in.maxRepetition))
		setLength(dst[start:])
	}

	start := len(dst)
	dst = append(dst, make([]byte, lengthBytes)...)
	width := bits.Len16(in.maxDefinition)
	if in.definition == nil {
		dst = appendRepeated(dst, uint32(in.maxDefinition), to-from, width)
	} else {
		levels := e.levels.take(to - from)
		for i, level := range in.definition[from:to] {
			levels[i] = min(level, in.maxDefinition)
		}
		dst = appendRuns(dst, levels, width)
	}
	setLength(dst[start:])
	return dst
}

func setLength(prefixed []byte) {
	binary.LittleEndian.PutUint32(prefixed, uint32(len(prefixed)-lengthBytes))
}

// maxPageBytes leaves a page's size within 32 bits, even if compression adds to it.
const maxPageBytes = math.MaxInt32 / 4 * 3

// page compresses the body, which was cut from source, and adds it to the row group after its header.
func (e *encoder) page(c *chunk, source pageValues, h header) error {
	if len(e.body) > maxPageBytes {
		return sqlerr.New("EXCEED_LIMIT_LENGTH", "One row of a column takes more than the 1.5 GiB of a Parquet page.")
	}
	stored, err := e.compressed(source)
	if err != nil {
		return err
	}
	h.size = len(e.body)
	h.storedSize = len(stored)
	encoded, err := e.headers.encode(h)
	if err != nil {
		return err
	}

	group := e.group
	group.pages = vec.Reserve(group.pages, len(encoded)+len(stored))
	group.pages = append(group.pages, encoded...)
	group.pages = append(group.pages, stored...)
	c.uncompressedSize += len(encoded) + len(e.body)
	return nil
}

// describe tells the footer of c, whose row group lies at an offset in the file.
func (c chunk) describe(to *metadata.ColumnChunkMetaDataBuilder, offset int64) error {
	info := metadata.ChunkMetaInfo{
		NumValues:        int64(c.entries),
		IndexPageOffset:  -1,
		DataPageOffset:   offset + int64(c.dataStart),
		CompressedSize:   int64(c.end - c.start),
		UncompressedSize: int64(c.uncompressedSize),
	}
	pages := metadata.EncodingStats{DataEncodingStats: map[pq.Encoding]int32{c.encoding: int32(c.dataPages)}}
	hasDictionary := c.dataStart > c.start
	if hasDictionary {
		info.DictPageOffset = offset + int64(c.start)
		pages.DictEncodingStats = map[pq.Encoding]int32{pq.Encodings.Plain: 1}
	}
	to.SetStats(c.statistics)
	return to.Finish(info, hasDictionary, false, pages)
}
