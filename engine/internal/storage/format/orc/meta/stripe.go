package meta

// StreamKind says what a stream holds of its column.
type StreamKind int64

// The kinds that Matchbook reads.
const (
	Present        StreamKind = 0 // a bit for each value, which is clear for NULL
	Data           StreamKind = 1
	Length         StreamKind = 2
	DictionaryData StreamKind = 3
	Secondary      StreamKind = 5 // nanoseconds, or scales
	RowIndex       StreamKind = 6
)

// Stream is a run of bytes. Those of a stripe follow one another without gaps.
type Stream struct {
	Kind           StreamKind
	Column, Length int64
}

// Encoding is how a column is stored in one stripe.
type Encoding struct {
	IsDictionary   bool
	IsVersion2     bool // of the run-length encoding of integers
	DictionarySize int64
}

// The bits of an encoding's kind.
const (
	dictionaryBit = 1
	version2Bit   = 2
)

// StripeFooter describes the streams of a stripe.
type StripeFooter struct {
	Streams   []Stream
	Encodings []Encoding // by column
	Zone      string     // the writer's; old ones did not say
}

// ParseStripeFooter is the inverse of Encode.
func ParseStripeFooter(encoded []byte) (ft StripeFooter, err error) {
	var p parser
	p.each(encoded, func(f field) {
		switch f.id {
		case 1:
			ft.Streams = append(ft.Streams, p.stream(f.bytes))
		case 2:
			ft.Encodings = append(ft.Encodings, p.encoding(f.bytes))
		case 3:
			ft.Zone = string(f.bytes)
		}
	})
	return ft, p.err
}

func (p *parser) stream(encoded []byte) (s Stream) {
	p.each(encoded, func(f field) {
		switch f.id {
		case 1:
			s.Kind = StreamKind(p.count(f))
		case 2:
			s.Column = p.count(f)
		case 3:
			s.Length = p.count(f)
		}
	})
	return s
}

func (p *parser) encoding(encoded []byte) (e Encoding) {
	p.each(encoded, func(f field) {
		switch {
		case f.id == 1 && f.number > dictionaryBit|version2Bit:
			p.err = ErrMalformed
		case f.id == 1:
			e.IsDictionary = f.number&dictionaryBit != 0
			e.IsVersion2 = f.number&version2Bit != 0
		case f.id == 2:
			e.DictionarySize = p.count(f)
		}
	})
	return e
}

// Encode returns the message.
func (ft StripeFooter) Encode() []byte {
	var m message
	for _, s := range ft.Streams {
		var stream message
		stream.number(1, int64(s.Kind))
		stream.number(2, s.Column)
		stream.number(3, s.Length)
		m.bytes(1, stream)
	}
	for _, e := range ft.Encodings {
		m.bytes(2, e.encode())
	}
	m.text(3, ft.Zone)
	return m
}

func (e Encoding) encode() (m message) {
	var kind int64
	if e.IsVersion2 {
		kind |= version2Bit
	}
	if e.IsDictionary {
		kind |= dictionaryBit
		m.number(2, e.DictionarySize)
	}
	m.number(1, kind)
	return m
}

// Epoch is the second, after 1970 began, from which timestamps are counted: 2015 begins then, on the writer's clock.
const Epoch = 1420070400

// Index is the content of a RowIndex stream: an entry for each row group of the stripe.
type Index []IndexEntry

// IndexEntry describes a column in one row group.
type IndexEntry struct {
	// Positions say where the group begins in each of the column's streams in turn, in a few numbers for each.
	Positions  []int64
	Statistics Statistics
}

// ParseIndex is the inverse of Encode.
func ParseIndex(encoded []byte) (index Index, err error) {
	var p parser
	var positions []int64 // of all the entries
	p.each(encoded, func(group field) {
		var entry IndexEntry
		first := len(positions)
		p.each(group.bytes, func(f field) {
			switch f.id {
			case 1:
				positions = p.appendCounts(positions, f)
			case 2:
				entry.Statistics = f.bytes
			}
		})
		entry.Positions = positions[first:]
		index = append(index, entry)
	})
	return index, p.err
}

// Encode returns the message.
func (index Index) Encode() []byte {
	var m message
	for _, entry := range index {
		var group message
		group.packed(1, entry.Positions)
		group.bytes(2, entry.Statistics)
		m.bytes(1, group)
	}
	return m
}
