package parquet

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"

	pq "github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"matchbook/engine/internal/data/vec"
	"matchbook/engine/types"
)

// isRare reports whether an encoding is left to the library.
func isRare(encoding pq.Encoding) bool {
	e := pq.Encodings
	return !slices.Contains([]pq.Encoding{e.Plain, e.PlainDict, e.RLEDict, e.RLE, e.BitPacked}, encoding)
}

// flatChunk decodes the pages of a column that is not nested.
type flatChunk struct {
	pages    file.PageReader
	t        *types.Type
	optional bool

	position int // of the next row in the chunk
	left     int // rows in the current page
	levels   hybrid
	values   valueDecoder

	plain      plainDecoder
	dictionary dictionaryDecoder
	booleans   booleanDecoder

	defined        definedBits
	picks          []int32
	nulls          []bool
	joined, picked vec.Vector
	allNull        vec.Vector
}

// valueDecoder decodes the values of a page, which leave out its NULLs.
type valueDecoder interface {
	// decode consumes n values and returns those that picks lists, or all for nil.
	decode(n int, picks []int32) (*vec.Vector, error)
}

func (c *flatChunk) begin(pages file.PageReader, leaf *schema.Column, t *types.Type) {
	c.pages = pages
	c.t = t
	c.optional = leaf.MaxDefinitionLevel() > 0
	c.position, c.left = 0, 0
	c.dictionary.entries = nil
	c.plain.prepare(leaf, t)
}

func (c *flatChunk) close() { _ = c.pages.Close() }

func (c *flatChunk) read(start, n int, rows []int32) (*vec.Vector, error) {
	if err := c.skipTo(start); err != nil {
		return nil, err
	}
	if n <= c.left {
		return c.decode(n, rows)
	}
	// The run spans pages, and each page overwrites the one before.
	c.joined.ResetAs(c.t, 0)
	for c.joined.Len() < n {
		if err := c.skipTo(c.position); err != nil {
			return nil, err
		}
		piece, err := c.decode(min(n-c.joined.Len(), c.left), nil)
		if err != nil {
			return nil, err
		}
		c.joined.Append(piece, nil)
	}
	if rows == nil {
		return &c.joined, nil
	}
	return c.picked.Gather(&c.joined, rows), nil
}

// skipTo moves forward to a row, and loads the page that holds it.
func (c *flatChunk) skipTo(row int) error {
	for c.position+c.left <= row {
		c.position += c.left
		c.left = 0
		if err := c.nextPage(); err != nil {
			return err
		}
	}
	for c.position < row {
		if _, err := c.decode(min(row-c.position, vec.BatchSize), []int32{}); err != nil {
			return err
		}
	}
	return nil
}

// decode consumes n rows of the current page.
func (c *flatChunk) decode(n int, rows []int32) (*vec.Vector, error) {
	c.position += n
	c.left -= n
	if !c.optional || c.levels.skipRepeats(1, n) {
		return c.values.decode(n, rows)
	}
	if err := c.defined.read(&c.levels, n); err != nil {
		return nil, err
	}
	present := c.defined.count()
	if present < n {
		c.picks, c.nulls = c.defined.locate(n, rows, c.picks, c.nulls)
	}
	switch present {
	case n:
		return c.values.decode(n, rows)
	case 0:
		return c.allNull.ResetAs(c.t, 0).Fill(nil, len(c.picks)), nil
	}
	v, err := c.values.decode(present, c.picks)
	if err == nil {
		v.Nulls = c.nulls
	}
	return v, err
}

func (c *flatChunk) nextPage() error {
	if !c.pages.Next() {
		return cmp.Or(c.pages.Err(), errCorruptPage)
	}
	page := c.pages.Page()
	data := page.Data()
	var levels []byte
	switch page := page.(type) {
	case *file.DictionaryPage:
		return c.readDictionary(page)
	case *file.DataPageV1:
		if c.optional && page.DefinitionLevelEncoding() != pq.Encodings.RLE {
			return fmt.Errorf("its levels have the obsolete encoding %s", page.DefinitionLevelEncoding())
		}
		if c.optional {
			levels, data = cutPrefixed(data)
		}
	case *file.DataPageV2:
		data = data[page.RepetitionLevelByteLen():]
		levels, data = data[:page.DefinitionLevelByteLen()], data[page.DefinitionLevelByteLen():]
	}
	c.left = int(page.NumValues())
	c.levels = newHybrid(levels, 1)
	return c.beginValues(pq.Encoding(page.Encoding()), data)
}

func (c *flatChunk) beginValues(encoding pq.Encoding, data []byte) error {
	switch {
	case len(data) == 0 || encoding == pq.Encodings.Plain: // a page of NULLs may have no data, whatever its encoding
		c.plain.begin(data)
		c.values = &c.plain
	case (encoding == pq.Encodings.RLEDict || encoding == pq.Encodings.PlainDict) && c.dictionary.entries != nil:
		c.dictionary.codes = newHybrid(data[1:], uint(data[0]))
		c.values = &c.dictionary
	case encoding == pq.Encodings.RLE && c.t.Kind == types.BooleanKind:
		runs, _ := cutPrefixed(data)
		c.booleans.bits = newHybrid(runs, 1)
		c.values = &c.booleans
	default:
		return fmt.Errorf("a page has the unexpected encoding %s", encoding)
	}
	return nil
}

func (c *flatChunk) readDictionary(page *file.DictionaryPage) error {
	c.plain.begin(page.Data())
	entries, err := c.plain.decode(int(page.NumValues()), nil)
	if err != nil {
		return err
	}
	if vec.IsText(c.t) {
		c.dictionary.entries = entries.Clone() // consumers know a dictionary by its address, and may keep it
	} else {
		c.dictionary.entries = c.dictionary.numbers.ResetAs(c.t, 0)
		c.dictionary.entries.Append(entries, nil)
	}
	return nil
}

// cutPrefixed divides data after a section that begins with its own length.
func cutPrefixed(data []byte) (section, rest []byte) {
	end := 4 + int(binary.LittleEndian.Uint32(data))
	return data[4:end:len(data)], data[end:]
}
