package meta

import (
	"maps"
	"slices"
)

// Magic begins a file, and ends its PostScript.
const Magic = "ORC"

// Compression is the codec of all of a file but its PostScript.
type Compression int64

// The codecs.
const (
	None Compression = iota
	Zlib
	Snappy
	LZO
	LZ4
	Zstd
	Brotli
)

// PostScript ends a file, but for one byte that gives its length. The Footer precedes it, and Metadata that.
type PostScript struct {
	FooterLength, MetadataLength int64
	Compression                  Compression
	BlockSize                    int64   // the most that a compressed chunk holds
	Version                      []int64 // of the format
	WriterVersion                int64   // which says what faults of the writer have been mended
	Magic                        string
}

// ParsePostScript is the inverse of Encode.
func ParsePostScript(encoded []byte) (s PostScript, err error) {
	var p parser
	p.each(encoded, func(f field) {
		switch f.id {
		case 1:
			s.FooterLength = p.count(f)
		case 2:
			s.Compression = Compression(p.count(f))
		case 3:
			s.BlockSize = p.count(f)
		case 4:
			s.Version = p.appendCounts(s.Version, f)
		case 5:
			s.MetadataLength = p.count(f)
		case 6:
			s.WriterVersion = p.count(f)
		case 8000:
			s.Magic = string(f.bytes)
		}
	})
	return s, p.err
}

// Encode returns the message.
func (s PostScript) Encode() []byte {
	var m message
	m.number(1, s.FooterLength)
	m.number(2, int64(s.Compression))
	m.number(3, s.BlockSize)
	m.packed(4, s.Version)
	m.number(5, s.MetadataLength)
	m.number(6, s.WriterVersion)
	m.text(8000, s.Magic)
	return m
}

// Footer describes a whole file.
type Footer struct {
	ContentLength  int64 // up to the end of the last stripe
	Stripes        []Stripe
	Types          []Type // by column: each type before its parts, beginning with the STRUCT of a row
	Rows           int64
	Statistics     []Statistics // by column
	RowIndexStride int64        // the rows in a row group; zero if there is no index
	Writer         int64
	Software       string
	IsEncrypted    bool
	IsProleptic    bool // its calendar is Gregorian before 1582 too
}

// Some of the writers.
const (
	JavaWriter = 0 // of Hive and Spark
	cppWriter  = 1 // of Arrow
	cudfWriter = 5
)

const prolepticCalendar = 2

// ParseFooter is the inverse of Encode.
func ParseFooter(encoded []byte) (ft Footer, err error) {
	var p parser
	var calendar uint64
	p.each(encoded, func(f field) {
		switch f.id {
		case 3:
			ft.Stripes = append(ft.Stripes, p.stripe(f.bytes))
		case 4:
			ft.Types = append(ft.Types, p.columnType(f.bytes))
		case 6:
			ft.Rows = p.count(f)
		case 7:
			ft.Statistics = append(ft.Statistics, f.bytes)
		case 8:
			ft.RowIndexStride = p.count(f)
		case 9:
			ft.Writer = p.count(f)
		case 10:
			ft.IsEncrypted = len(f.bytes) > 0
		case 11:
			calendar = f.number
		case 12:
			ft.Software = string(f.bytes)
		}
	})
	knowsNoOther := ft.Writer == cppWriter || ft.Writer == cudfWriter
	ft.IsProleptic = calendar == prolepticCalendar || calendar == 0 && knowsNoOther
	return ft, p.err
}

// Encode returns the message.
func (ft Footer) Encode() []byte {
	var m message
	m.number(1, int64(len(Magic)))
	m.number(2, ft.ContentLength)
	for _, stripe := range ft.Stripes {
		m.bytes(3, stripe.encode())
	}
	for _, t := range ft.Types {
		m.bytes(4, t.encode())
	}
	m.number(6, ft.Rows)
	for _, statistics := range ft.Statistics {
		m.bytes(7, statistics)
	}
	m.number(8, ft.RowIndexStride)
	m.number(9, ft.Writer)
	if ft.IsProleptic {
		m.number(11, prolepticCalendar)
	}
	m.text(12, ft.Software)
	return m
}

// Stripe is where some rows lie: their indexes, then their data, and then a StripeFooter.
type Stripe struct{ Offset, IndexLength, DataLength, FooterLength, Rows int64 }

// FooterOffset returns where the data ends.
func (s Stripe) FooterOffset() int64 { return s.Offset + s.IndexLength + s.DataLength }

// End returns where the footer does.
func (s Stripe) End() int64 { return s.FooterOffset() + s.FooterLength }

func (p *parser) stripe(encoded []byte) (s Stripe) {
	p.each(encoded, func(f field) {
		switch f.id {
		case 1:
			s.Offset = p.count(f)
		case 2:
			s.IndexLength = p.count(f)
		case 3:
			s.DataLength = p.count(f)
		case 4:
			s.FooterLength = p.count(f)
		case 5:
			s.Rows = p.count(f)
		}
	})
	return s
}

func (s Stripe) encode() (m message) {
	m.number(1, s.Offset)
	m.number(2, s.IndexLength)
	m.number(3, s.DataLength)
	m.number(4, s.FooterLength)
	m.number(5, s.Rows)
	return m
}

// Kind is that of a Type.
type Kind int64

// The kinds.
const (
	Boolean Kind = iota
	Byte
	Short
	Int
	Long
	Float
	Double
	String
	Binary
	Timestamp // what the writer's clock showed
	List
	Map
	Struct
	Union
	Decimal
	Date
	Varchar
	Char
	Instant
)

// Type is that of a column. Each part of a nested type is a column too.
type Type struct {
	Kind             Kind
	Subtypes         []int64
	FieldNames       []string
	Precision, Scale int64 // both zero for Hive 0.11's DECIMAL, which had neither
	Attributes       map[string]string
}

// IcebergID is the one of the Attributes that holds the id of a field.
const IcebergID = "iceberg.id"

func (p *parser) columnType(encoded []byte) (t Type) {
	p.each(encoded, func(f field) {
		switch f.id {
		case 1:
			t.Kind = Kind(p.count(f))
		case 2:
			t.Subtypes = p.appendCounts(t.Subtypes, f)
		case 3:
			t.FieldNames = append(t.FieldNames, string(f.bytes))
		case 5:
			t.Precision = p.count(f)
		case 6:
			t.Scale = p.count(f)
		case 7:
			if t.Attributes == nil {
				t.Attributes = map[string]string{}
			}
			key, value := p.pair(f.bytes)
			t.Attributes[key] = value
		}
	})
	return t
}

func (p *parser) pair(encoded []byte) (key, value string) {
	p.each(encoded, func(f field) {
		switch f.id {
		case 1:
			key = string(f.bytes)
		case 2:
			value = string(f.bytes)
		}
	})
	return key, value
}

func (t Type) encode() (m message) {
	m.number(1, int64(t.Kind))
	m.packed(2, t.Subtypes)
	for _, name := range t.FieldNames {
		m.text(3, name)
	}
	if t.Kind == Decimal {
		m.number(5, t.Precision)
		m.number(6, t.Scale)
	}
	for _, key := range slices.Sorted(maps.Keys(t.Attributes)) {
		var pair message
		pair.text(1, key)
		pair.text(2, t.Attributes[key])
		m.bytes(7, pair)
	}
	return m
}

// Metadata is the statistics of each stripe, by column.
type Metadata [][]Statistics

// ParseMetadata is the inverse of Encode.
func ParseMetadata(encoded []byte) (stripes Metadata, err error) {
	var p parser
	p.each(encoded, func(stripe field) {
		var columns []Statistics
		p.each(stripe.bytes, func(column field) { columns = append(columns, column.bytes) })
		stripes = append(stripes, columns)
	})
	return stripes, p.err
}

// Encode returns the message.
func (stripes Metadata) Encode() []byte {
	var m message
	for _, columns := range stripes {
		var stripe message
		for _, statistics := range columns {
			stripe.bytes(1, statistics)
		}
		m.bytes(1, stripe)
	}
	return m
}
