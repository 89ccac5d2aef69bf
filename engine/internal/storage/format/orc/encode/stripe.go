package encode

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"matchbook/engine/internal/data/datetime"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/storage/format/orc/meta"
	"matchbook/engine/internal/storage/format/orc/stream"
)

// Stripe is some encoded rows.
type Stripe struct {
	place   meta.Stripe // but for its offset
	pieces  [][]byte
	tallies []tally // by column
}

// stripeEncoder keeps its first error.
type stripeEncoder struct {
	*File
	clock   datetime.LegacyZone // the one that the stripe names as its writer's
	columns []*column
	content []byte // of the stream that is being encoded
	err     error
}

// column is the encoding of a node.
type column struct {
	stored   meta.Type
	encoding meta.Encoding
	streams  []meta.Stream
	pieces   [][]byte // for each stream
	// cuts are where each row group begins among the values, and where the last one ends.
	cuts      []int
	positions [][]int64 // for each row group
	tallies   []tally   // likewise
}

// Encode returns rows as a stripe. Several goroutines may call it at once.
func (f *File) Encode(rows *vec.Batch) (*Stripe, error) {
	var cuts []int
	for row := 0; row < rows.Len; row += cmp.Or(f.Stride, rows.Len) {
		cuts = append(cuts, row)
	}
	cuts = append(cuts, rows.Len)
	row := new(vec.Vector).ViewFields(f.row, rows.Cols, rows.Len)

	for clock := range f.clocks() {
		e := &stripeEncoder{File: f, clock: clock}
		e.add(row, cuts)
		if !errors.Is(e.err, errWrongClock) {
			return e.assemble(rows.Len)
		}
	}
	return nil, errWrongClock
}

// add encodes a vector and its parts as the next columns.
func (e *stripeEncoder) add(v *vec.Vector, cuts []int) {
	groups := len(cuts) - 1
	c := &column{stored: e.footer.Types[len(e.columns)], cuts: cuts}
	c.positions = make([][]int64, groups)
	c.tallies = make([]tally, groups)
	e.columns = append(e.columns, c)

	v = e.dropNulls(c, new(vec.Vector).Flatten(v))
	for group := range c.tallies {
		values := c.cuts[group+1] - c.cuts[group]
		c.tallies[group].Values = int64(values)
		c.tallies[group].HasNull = values < cuts[group+1]-cuts[group]
	}
	e.addValues(c, v)
}

// dropNulls adds the stream that says where they are, if there are any, and returns the other values.
func (e *stripeEncoder) dropNulls(c *column, v *vec.Vector) *vec.Vector {
	if v.Nulls == nil {
		return v
	}
	kept := make([]int32, 0, v.Len())
	cuts := []int{0}
	for from, to := range c.groups() {
		for row := from; row < to; row++ {
			if !v.Nulls[row] {
				kept = append(kept, int32(row))
			}
		}
		cuts = append(cuts, len(kept))
	}
	if len(kept) == v.Len() {
		return v
	}
	present := make([]bool, v.Len())
	vec.Not(present, v.Nulls[:v.Len()])
	e.addBooleans(c, meta.Present, present)
	c.cuts = cuts
	return new(vec.Vector).Gather(v, kept)
}

// groups yields where the values of each row group begin and end.
func (c *column) groups() func(yield func(from, to int) bool) {
	return func(yield func(from, to int) bool) {
		for group := range len(c.cuts) - 1 {
			if !yield(c.cuts[group], c.cuts[group+1]) {
				return
			}
		}
	}
}

// appender encodes some of a column's values.
type appender func(dst []byte, from, to int) []byte

// addStream encodes each row group on its own, so that it begins a run. The index gets zeros for the places within one.
func (e *stripeEncoder) addStream(c *column, kind meta.StreamKind, zeros int, appendValues appender) {
	var offsets []int
	e.content = e.content[:0]
	for from, to := range c.groups() {
		offsets = append(offsets, len(e.content))
		e.content = appendValues(e.content, from, to)
	}
	chunks := e.store(c, kind, e.content)
	if e.err != nil {
		return
	}
	for group, offset := range offsets {
		c.positions[group] = append(c.positions[group], e.Compression.Position(offset, chunks)...)
		c.positions[group] = append(c.positions[group], make([]int64, zeros)...)
	}
}

// store compresses a stream, and returns where its chunks begin.
func (e *stripeEncoder) store(c *column, kind meta.StreamKind, content []byte) (chunks []int64) {
	stored, chunks, err := e.Compression.Pack(content, c.worthwhile(kind))
	e.err = cmp.Or(e.err, err)
	c.streams = append(c.streams, meta.Stream{Kind: kind, Length: int64(len(stored))})
	c.pieces = append(c.pieces, stored)
	return chunks
}

// worthwhile returns how far one of the column's streams must shrink to be compressed.
func (c *column) worthwhile(kind meta.StreamKind) stream.Share {
	isUnencoded := slices.Contains([]meta.Kind{meta.String, meta.Binary, meta.Float, meta.Double}, c.stored.Kind)
	isUnencoded = isUnencoded && kind == meta.Data && !c.encoding.IsDictionary
	if isUnencoded || kind == meta.DictionaryData || kind == meta.RowIndex {
		return stream.OfBytes
	}
	return stream.OfIntegers
}

func (e *stripeEncoder) addIntegers(c *column, kind meta.StreamKind, values []int64, isSigned bool) {
	c.encoding.IsVersion2 = true
	e.addStream(c, kind, 1, func(dst []byte, from, to int) []byte {
		return stream.AppendIntegers(dst, values[from:to], isSigned)
	})
}

// addBooleans begins each row group with the byte that holds its first bit.
func (e *stripeEncoder) addBooleans(c *column, kind meta.StreamKind, flags []bool) {
	packed := stream.PackBooleans(flags)
	left := len(c.positions)
	e.addStream(c, kind, 1, func(dst []byte, from, to int) []byte {
		left--
		if left == 0 {
			return stream.AppendBytes(dst, packed[from/8:])
		}
		return stream.AppendBytes(dst, packed[from/8:to/8])
	})
	for group := range c.positions {
		c.positions[group] = append(c.positions[group], int64(c.cuts[group]%8))
	}
}

// assemble puts the indexes first, then the data, and then the footer.
func (e *stripeEncoder) assemble(rows int) (*Stripe, error) {
	s := &Stripe{place: meta.Stripe{Rows: int64(rows)}, tallies: make([]tally, len(e.columns))}
	footer := meta.StripeFooter{Zone: javaName(e.clock)}
	place := func(id int, c *column) (length int64) {
		for _, described := range c.streams {
			described.Column = int64(id)
			footer.Streams = append(footer.Streams, described)
			length += described.Length
		}
		s.pieces = append(s.pieces, c.pieces...)
		return length
	}
	for id, c := range e.columns {
		s.place.IndexLength += place(id, e.indexOf(c))
	}
	for id, c := range e.columns {
		s.place.DataLength += place(id, c)
		footer.Encodings = append(footer.Encodings, c.encoding)
		for _, group := range c.tallies {
			s.tallies[id].add(group)
		}
	}

	stored, _, err := e.Compression.Pack(footer.Encode(), stream.OfBytes)
	s.place.FooterLength = int64(len(stored))
	s.pieces = append(s.pieces, stored)
	return s, cmp.Or(e.err, err)
}

// indexOf returns a column that has only the index of another, if the file has indexes.
func (e *stripeEncoder) indexOf(c *column) *column {
	indexed := new(column)
	if e.Stride == 0 {
		return indexed
	}
	index := make(meta.Index, len(c.tallies))
	for group, t := range c.tallies {
		index[group] = meta.IndexEntry{Positions: c.positions[group], Statistics: t.encode(c.stored)}
	}
	e.store(indexed, meta.RowIndex, index.Encode())
	return indexed
}

// javaName returns that of a zone. Java would take a bare offset for UTC.
func javaName(zone datetime.LegacyZone) string {
	if sign := strings.IndexAny(zone.String(), "+-"); sign >= 0 && !strings.Contains(zone.String(), "/") {
		return "GMT" + zone.String()[sign:]
	}
	return zone.String()
}
