package column

import (
	"io"

	"matchbook/engine/internal/storage/format/orc/meta"
	"matchbook/engine/internal/storage/format/orc/stream"
	"matchbook/engine/internal/storage/store"
)

// MaxMessageBytes bounds what a footer or an index may be once it is decompressed.
const MaxMessageBytes = 1 << 30

// Layout is where the streams of a stripe lie, and how they are encoded.
type Layout struct {
	streams   [][meta.RowIndex + 1]store.Range // by column and kind
	encodings []meta.Encoding
	zone      string
}

// ReadLayout reads the footer of a stripe, in a file that has so many columns.
func ReadLayout(file io.ReaderAt, packing stream.Compression, stripe meta.Stripe, columns int) (*Layout, error) {
	at := store.Range{Start: stripe.FooterOffset(), End: stripe.End()}
	encoded, err := stream.ReadAll(stream.Location{File: file, Compression: packing, Range: at}, MaxMessageBytes)
	if err != nil {
		return nil, err
	}
	footer, err := meta.ParseStripeFooter(encoded)
	if err != nil || len(footer.Encodings) < columns {
		return nil, meta.ErrMalformed
	}

	l := &Layout{encodings: footer.Encodings, zone: footer.Zone}
	l.streams = make([][meta.RowIndex + 1]store.Range, columns)
	offset := stripe.Offset
	for _, s := range footer.Streams {
		if offset+s.Length > stripe.FooterOffset() || s.Column >= int64(columns) {
			return nil, meta.ErrMalformed
		}
		if s.Kind <= meta.RowIndex {
			l.streams[s.Column][s.Kind] = store.Range{Start: offset, End: offset + s.Length}
		}
		offset += s.Length
	}
	return l, nil
}

// Ranges appends the bytes of a node's streams.
func (l *Layout) Ranges(ranges []store.Range, n *Node) []store.Range {
	for _, r := range l.streams[n.ID] {
		if r.End > r.Start {
			ranges = append(ranges, r)
		}
	}
	return ranges
}

// Stripe is one that a worker is reading.
type Stripe struct {
	*Layout
	File        io.ReaderAt
	Compression stream.Compression
	Rows        int
	Stride      int // the rows in each row group but the last; zero if there is no index

	indexes map[int]meta.Index // of the nodes that have been asked about
}

// locate returns a stream. One that the stripe lacks is empty.
func (s *Stripe) locate(n *Node, kind meta.StreamKind) stream.Location {
	return stream.Location{File: s.File, Compression: s.Compression, Range: s.streams[n.ID][kind]}
}

// Groups returns how many row groups an index must describe.
func (s *Stripe) Groups() int {
	if s.Stride == 0 {
		return 0
	}
	return (s.Rows + s.Stride - 1) / s.Stride
}

// Index returns that of a node, or nil if it has none that describes each row group.
func (s *Stripe) Index(n *Node) (meta.Index, error) {
	if index, isKnown := s.indexes[n.ID]; isKnown {
		return index, nil
	}
	encoded, err := stream.ReadAll(s.locate(n, meta.RowIndex), MaxMessageBytes)
	if err != nil {
		return nil, err
	}
	index, err := meta.ParseIndex(encoded)
	if err != nil {
		return nil, err
	}
	if len(index) != s.Groups() {
		index = nil
	}
	if s.indexes == nil {
		s.indexes = map[int]meta.Index{}
	}
	s.indexes[n.ID] = index
	return index, nil
}

// openIntegers opens a stream in the version of the encoding that its node has.
func openIntegers[T stream.Integer](d *stream.Integers[T], s *Stripe, n *Node, kind meta.StreamKind, isSigned bool) {
	d.Open(s.locate(n, kind), isSigned, s.encodings[n.ID].IsVersion2)
}

// Whether integers have signs.
const signed, unsigned = true, false
